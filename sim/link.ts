import { remove } from "./collections.ts";
import { LazySet } from "./lazy-collections.ts";
import type { Random } from "./random.ts";
import type { Scheduler, Timer } from "./scheduler.ts";
import { MS, transferUs } from "./time.ts";

export interface NetworkOptions {
  /** The least one-way delay. */
  readonly latencyUs: number;
  /** Each message takes up to this much longer, at random. */
  readonly jitterUs: number;
  readonly bytesPerSecond: number;
  /** Whether that rate is also the most that a host can send, and receive, over all its links together. */
  readonly isShared?: boolean;
}

/** One direction of a host's network card. */
export interface Port {
  busyUntilUs: number;
}

/** A message that fits in one packet slips in between those of other links. */
const PACKET_BYTES = 1500;

/** A fault on one direction of the path between two hosts. */
export type LinkRule =
  | { readonly kind: "block" }
  | { readonly kind: "slow"; readonly extraLatencyUs: number; readonly bytesPerSecond: number | undefined }
  | {
      readonly kind: "hold";
      /** It may be asked about one packet several times. */
      readonly matches: (packet: { readonly message: unknown }, isRequest: boolean) => boolean;
      /** How long each matching message is held. Without it, until the rule is removed. */
      readonly forUs: number | undefined;
    };

/** TCP's least retransmission timeout: how long a stalled connection may take to notice a healed path. */
const RETRANSMIT_US = 200 * MS;

/** One direction of the path between two hosts, shared by all their connections. */
export class Link {
  readonly rules: LinkRule[] = [];
  private readonly stalled = new LazySet<Timer>();
  private latencyUs: number;
  private bytesPerSecond: number;
  private busyUntilUs = 0;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly options: NetworkOptions,
    private readonly random: Random,
    /** The sender's and the receiver's, if links share them. */
    private readonly ports: readonly Port[] | undefined,
  ) {
    this.latencyUs = options.latencyUs;
    this.bytesPerSecond = options.bytesPerSecond;
  }

  /** Puts a message on the wire and returns when it will arrive. */
  transmit(sizeBytes: number): number {
    const nowUs = this.scheduler.nowUs;
    const startUs = Math.max(this.busyUntilUs, nowUs);
    this.busyUntilUs = startUs + transferUs(sizeBytes, this.bytesPerSecond);
    const sentUs = this.ports === undefined ? this.busyUntilUs : this.passPorts(this.ports, sizeBytes);
    return sentUs + this.latencyUs + this.random.below(this.options.jitterUs);
  }

  /** Applies a rule, and returns the function that removes it. */
  add(rule: LinkRule): () => void {
    this.rules.push(rule);
    this.applySlowRules();
    return () => {
      remove(this.rules, rule);
      this.applySlowRules();
      this.retryStalled(rule.kind === "block");
    };
  }

  /** Parks a connection's delivery timer until something about this link changes. */
  stall(timer: Timer): void {
    this.stalled.add(timer);
  }

  retryStalled(packetsWereLost: boolean): void {
    for (const timer of this.stalled) {
      timer.setIn(this.random.below(packetsWereLost ? RETRANSMIT_US : this.options.jitterUs));
    }
    this.stalled.clear();
  }

  private passPorts(ports: readonly Port[], sizeBytes: number): number {
    let sentUs = this.busyUntilUs;
    for (const port of ports) {
      port.busyUntilUs =
        Math.max(port.busyUntilUs, this.scheduler.nowUs) + transferUs(sizeBytes, this.options.bytesPerSecond);
      if (sizeBytes > PACKET_BYTES) sentUs = Math.max(sentUs, port.busyUntilUs);
    }
    return sentUs;
  }

  private applySlowRules(): void {
    this.latencyUs = this.options.latencyUs;
    this.bytesPerSecond = this.options.bytesPerSecond;
    for (const rule of this.rules) {
      if (rule.kind !== "slow") continue;
      this.latencyUs += rule.extraLatencyUs;
      this.bytesPerSecond = Math.min(this.bytesPerSecond, rule.bytesPerSecond ?? this.bytesPerSecond);
    }
  }
}

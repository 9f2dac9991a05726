// KIP-73: the limit on what one broker sends as a leader, or takes as a follower, of its throttled replicas.
// Follows ReplicationQuotaManager, and the SimpleRate metric by which it measures.

import { SECOND } from "../../sim/time.ts";
import type { StoredConfig } from "../config/dynamic-config.ts";
import { MAX_LONG } from "../config/setting.ts";
import type { Log } from "../log/log.ts";
import { indexOf } from "../protocol/names.ts";
import type { BrokerEnvironment } from "./environment.ts";

interface Sample {
  readonly startUs: number;
  lastUs: number;
  bytes: number;
}

const emptySample = (nowUs: number): Sample => ({ startUs: nowUs, lastUs: nowUs, bytes: 0 });

export class ReplicationQuota {
  /** A ring, with one place more than there are windows. */
  private samples: Sample[] = [];
  private current = 0;
  /** When each follower of each partition was last reported as held back. */
  private readonly reportedUs = new Map<string, number>();

  constructor(
    private readonly environment: BrokerEnvironment,
    private readonly side: "leader" | "follower",
  ) {}

  get isSet(): boolean {
    return this.bytesPerSecond < MAX_LONG;
  }

  /** Whether a follower that is out of sync must wait. That is reported at most once in the time that the windows span. */
  holdsBack(log: Log, brokerId: number): boolean {
    if (!this.covers(log) || !this.isExceeded) return false;
    const { context } = this.environment;
    const key = `${log.partition} ${brokerId}`;
    if (context.nowUs >= (this.reportedUs.get(key) ?? Number.NEGATIVE_INFINITY) + this.windowCount * this.windowUs) {
      this.reportedUs.set(key, context.nowUs);
      context.emit({ kind: "replica-throttled", partition: log.partition, brokerId });
    }
    return true;
  }

  /** Replicas that are in sync count too, though they are never held back. No bytes at all still begin a sample. */
  record(bytes: number): void {
    const { nowUs } = this.environment.context;
    let sample = this.samples[this.current];
    if (sample === undefined || nowUs - sample.startUs >= this.windowUs) {
      if (sample !== undefined) this.current = (this.current + 1) % (this.windowCount + 1);
      sample = emptySample(nowUs);
      this.samples[this.current] = sample;
    }
    sample.bytes += bytes;
    sample.lastUs = nowUs;
  }

  covers({ config, partition }: Log): boolean {
    const replicas = this.side === "leader" ? config.leaderThrottledReplicas : config.followerThrottledReplicas;
    return replicas === "*" || replicas.includes(`${indexOf(partition)}:${this.environment.brokerId}`);
  }

  /** The rate is taken since the oldest sample began, or over one window if that is longer. An expired sample begins again. */
  private get isExceeded(): boolean {
    const { windowUs, windowCount } = this;
    const { nowUs } = this.environment.context;
    this.samples = this.samples.map((each) =>
      nowUs - each.lastUs < windowCount * windowUs ? each : emptySample(nowUs),
    );
    const spanUs = Math.max(windowUs, ...this.samples.map(({ startUs }) => nowUs - startUs));
    return this.samples.reduce((sum, { bytes }) => sum + bytes, 0) * SECOND > this.bytesPerSecond * spanUs;
  }

  /** Only what is stored counts, and not the broker's file. */
  private get bytesPerSecond(): number {
    const { dynamicConfig, switches } = this.environment;
    const shared = switches.clusterWideThrottle ? this.rateIn(dynamicConfig.clusterWide) : undefined;
    return this.rateIn(dynamicConfig.own) ?? shared ?? MAX_LONG;
  }

  private rateIn(stored: StoredConfig): number | null | undefined {
    return this.side === "leader"
      ? stored["leader.replication.throttled.rate"]
      : stored["follower.replication.throttled.rate"];
  }

  private get windowUs(): number {
    return this.environment.config["replication.quota.window.size.seconds"] * SECOND;
  }

  private get windowCount(): number {
    return this.environment.config["replication.quota.window.num"];
  }
}

import { appended, shorten } from "../../sim/collections.ts";
import type { FetchPartition, FetchRequest } from "./messages.ts";
import { NO_EPOCH, type TopicPartition } from "./names.ts";

export type FetchOptions = Pick<
  FetchRequest,
  "replicaId" | "readCommitted" | "rackId" | "maxWaitMs" | "minBytes" | "maxBytes"
>;

interface SessionPartition {
  readonly name: TopicPartition;
  wanted: FetchPartition | undefined;
  /** What the broker's session holds. */
  sent: FetchPartition | undefined;
  changed: boolean;
}

const NONE: readonly TopicPartition[] = [];

/** The reader's side of a fetch session: it turns the partitions wanted into requests that list only the changes. */
export class FetchSet {
  /** How many partitions are wanted. */
  size = 0;
  private readonly slots = new Map<TopicPartition, SessionPartition>();
  private readonly changed: SessionPartition[] = [];
  private sessionEpoch = 0;
  private connectionGeneration = 0;

  constructor(private readonly options: FetchOptions) {}

  want(wanted: FetchPartition): void {
    let slot = this.slots.get(wanted.partition);
    if (slot === undefined) {
      slot = { name: wanted.partition, wanted: undefined, sent: undefined, changed: false };
      this.slots.set(slot.name, slot);
    }
    if (slot.wanted === undefined) this.size++;
    slot.wanted = wanted;
    this.markChanged(slot);
  }

  drop(name: TopicPartition): void {
    const slot = this.slots.get(name);
    if (slot?.wanted === undefined) return;
    this.size--;
    slot.wanted = undefined;
    this.markChanged(slot);
  }

  /** What the latest request asked of the partition. */
  sent(name: TopicPartition): FetchPartition | undefined {
    return this.slots.get(name)?.sent;
  }

  /** A session goes with its connection, so the first request on a new one lists everything. */
  nextRequest(connectionGeneration: number, replicaEpoch: number = NO_EPOCH): FetchRequest {
    if (connectionGeneration !== this.connectionGeneration) this.restart();
    this.connectionGeneration = connectionGeneration;
    const partitions = new Array<FetchPartition>(this.changed.length);
    let count = 0;
    let forgottenPartitions: TopicPartition[] | undefined;
    for (const slot of this.changed) {
      if (slot.wanted !== undefined) partitions[count++] = slot.wanted;
      else if (slot.sent !== undefined) forgottenPartitions = appended(forgottenPartitions ?? [], slot.name);
      slot.sent = slot.wanted;
      slot.changed = false;
    }
    shorten(partitions, count);
    shorten(this.changed, 0);
    const { replicaId, readCommitted, rackId, maxWaitMs, minBytes, maxBytes } = this.options;
    const sessionEpoch = this.sessionEpoch++;
    return {
      api: "Fetch",
      version: undefined,
      replicaId,
      replicaEpoch,
      readCommitted,
      rackId,
      maxWaitMs,
      minBytes,
      maxBytes,
      sessionEpoch,
      partitions,
      forgottenPartitions: forgottenPartitions ?? NONE,
    };
  }

  private restart(): void {
    this.sessionEpoch = 0;
    for (const slot of this.slots.values()) {
      slot.sent = undefined;
      this.markChanged(slot);
    }
  }

  private markChanged(slot: SessionPartition): void {
    if (slot.changed) return;
    slot.changed = true;
    this.changed.push(slot);
  }
}

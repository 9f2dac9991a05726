import { isCoordinatorTopic, isInternal, topicOf } from "../../model/protocol/names.ts";
import type { KafkaRecord } from "../../model/protocol/records.ts";
import { number } from "../../report/words/phrases.ts";
import type { RunEvent } from "../../spec/history/events.ts";
import { History } from "../../spec/history/history.ts";
import type { PartitionHistory } from "../../spec/history/partition-history.ts";

export interface Limits {
  readonly records: number;
  /** Each send, answer, append, move of a high watermark, read and effect is one. */
  readonly events: number;
  /** Those that come with no record, such as commits and elections. Each takes about ten times the memory. */
  readonly otherEvents: number;
}

export const LIMITS: Limits = { records: 1_000_000, events: 5_000_000, otherEvents: 500_000 };

type Kinds = ReadonlySet<RunEvent["kind"]>;

const WITH_EACH_RECORD: Kinds = new Set(["send", "send-result", "append", "high-watermark", "read", "store"]);
/** An idle cluster has these for ever, and the history keeps nothing of them. */
const CHORES: Kinds = new Set(["hw-checkpoint", "segment-roll", "metadata-applied"]);
/** The history would remember something of every record or commit for these. */
const DETAILS: Kinds = new Set([
  ...WITH_EACH_RECORD,
  "log-start",
  "logs-loaded",
  "compact",
  "produce-refused",
  "offset-commit",
  "offsets-expired",
  "commit-answered",
  "commit-abandoned",
  "offsets-fetched",
]);
const KEPT_COUNT = 500;

/**
 * A whole history, until it passes one of its limits. From then on, and with no limits from the start, it is only enough
 * to aim faults and tell of elections, in memory that does not grow with time. Nothing can be judged by that.
 */
export class RecentHistory extends History {
  /** Which limit it has passed, in words. */
  excess: string | undefined = undefined;
  private readonly counts = { events: 0, otherEvents: 0 };
  /** What the cleaner removed after a final read, which counts only for the next verdict. */
  private readonly lateCompactions: (readonly [PartitionHistory, readonly KafkaRecord[]])[] = [];

  constructor(private readonly limits?: Limits) {
    super();
  }

  get isWhole(): boolean {
    return this.limits !== undefined && this.excess === undefined;
  }

  override add(event: RunEvent, node: string, timeUs: number): void {
    const { kind } = event;
    if (!this.isWhole) {
      if (kind === "truncate") this.milestones.push({ id: this.eventCount++, timeUs, node, event });
      else if (!DETAILS.has(kind)) super.add(event, node, timeUs);
    } else if (kind === "process-down") {
      // A fault on a client's host need not end the real program, whose transactions then go on.
      const senders = [...this.senders];
      super.add(event, node, timeUs);
      for (const [key, sender] of senders) this.senders.set(key, sender);
    } else if (kind === "compact") {
      // A record that is kept would keep its whole batch's bytes.
      const records = event.records.map(({ sendId, key, value }) => ({
        sendId,
        key,
        value: value && "",
        timestampMs: 0,
      }));
      super.add({ ...event, records }, node, timeUs);
      const partition = this.partitions.get(event.partition);
      if (partition?.finalLog !== undefined) this.lateCompactions.push([partition, records]);
    } else if (kind === "append" && isInternal(event.partition)) {
      const isOwn = isCoordinatorTopic(topicOf(event.partition));
      if (isOwn && event.asLeader) for (const { records } of event.batches) this.counts.otherEvents += records.length;
      super.add(isOwn ? event : { ...event, batches: [] }, node, timeUs);
    } else super.add(event, node, timeUs);
    if (WITH_EACH_RECORD.has(kind)) this.counts.events++;
    else if (!CHORES.has(kind)) this.counts.otherEvents++;
  }

  /** To be called between requests, since it may stop following them. */
  forgetOld(): void {
    const { milestones, limits, counts } = this;
    if (limits !== undefined) {
      if (this.sends.count > limits.records) this.excess ??= `${number(limits.records)} records`;
      if (counts.events > limits.events) this.excess ??= `${number(limits.events)} sends, appends and reads`;
      if (counts.otherEvents > limits.otherEvents)
        this.excess ??= `${number(limits.otherEvents)} commits and other events`;
    }
    if (this.isWhole || milestones.length < 2 * KEPT_COUNT) return;
    const old = milestones.splice(0, milestones.length - KEPT_COUNT);
    const lives = old.filter(({ event }) => event.kind === "process-start" || event.kind === "process-down");
    milestones.unshift(...new Map(lives.map((entry) => [entry.node, entry])).values());
    this.reindex();
    for (const { states, uncleanElections, leaderships } of this.allPartitions.values())
      for (const entries of [states, uncleanElections, leaderships]) entries.splice(0, entries.length - 1);
  }

  /** Lets the run go on after a verdict. */
  forgetFinalLogs(): void {
    for (const partition of this.lives) Object.assign(partition, { finalLog: undefined, lastLog: undefined });
    for (const [partition, records] of this.lateCompactions.splice(0)) partition.recordCompaction(records);
  }
}

// The instances of one kind of anomaly, put into words.

import type { AnomalyGroup } from "../spec/checkers/check.ts";
import type { AnomalyKind, Excuse, Violation } from "../spec/checkers/violation.ts";
import type { History } from "../spec/history/history.ts";
import { counted, listed, seconds } from "./words/phrases.ts";

export interface Anomaly {
  readonly kind: AnomalyKind;
  readonly count: number;
  /** True if Kafka's documentation rules out at least one instance, for this config and these faults: a Kafka bug. */
  readonly promised: boolean;
  /** How many instances it rules out. */
  readonly promisedCount: number;
  /** Why the other instances are allowed. */
  readonly excuses: readonly Excuse[];
  readonly summary: string;
}

/** Each completes "This is the price of …". */
export const EXCUSE_TEXT: Readonly<Record<Excuse, string>> = {
  "guest-code": "what a service, or the client library in it, does with Kafka's answers",
  "acks-0": "acks=0, which reports success without hearing from any broker",
  "acks-1": "acks=1, which reports success before any follower has the record",
  "unclean-election": "unclean leader election, which lets a replica that lacks committed records lead",
  "disk-loss": "losing data from as many replicas as were required to have it",
  retries: "retries without idempotence, which send a batch again that may already be in the log",
  "retries-in-flight": "retries with more than one request in flight",
  "unconfirmed-send": "a send that no broker confirmed, which can still arrive late",
  "offset-reset": "the consumer's offset reset, which jumps over records",
  retention: "retention, which deletes records whether or not they have been read",
  "no-reset-policy": "auto.offset.reset=none, under which the consumer throws instead of moving",
  "min-isr-above-replicas": "a min.insync.replicas above the number of replicas",
  "fetch-size": "a fetch size smaller than a record",
  "faults-in-force": "the faults in force, and the timeouts that it takes to detect them",
  "short-settle": "a settle time shorter than the configured timeouts",
  "slow-consumer": "the time that the application spends on each record",
  "rejected-records": "records that are too large or not valid for the topic, which Kafka rejects",
  "short-timeout": "a request.timeout.ms shorter than a request takes",
  settings: "the settings, since there was no fault",
  "application-resend": "the application's sending a record again after a restart, which idempotence cannot detect",
  "commit-after-processing": "committing offsets after processing and apart from it, which is at least once",
  "commit-before-processing": "committing offsets before processing has finished, which is at most once",
  "unfenced-commit": "a group in ZooKeeper, where a consumer that has lost its partitions can still commit",
  "no-commits": "keeping no offsets",
  "duplicate-input": "a record that was in the input twice, counting aborted copies under read_uncommitted",
  seek: "the application's own seek",
  "group-id-only": "passing only a group id to sendOffsetsToTransaction, which leaves a zombie unfenced",
  "offsets-expired": "offsets.retention.minutes, after which an empty group's offsets are dropped",
  "max-poll-interval": "taking longer than max.poll.interval.ms over the records of one poll",
  "transaction-timeout": "taking longer than transaction.timeout.ms over the records of one poll",
  "shared-id": "two clients with one transactional.id or group.instance.id, which fence each other",
  "refused-by-coordinator": "a timeout or an assignor that the coordinator refuses",
};

export function anomalyOf({ kind, violations, example }: AnomalyGroup, history: History): Anomaly {
  const promisedCount = violations.filter(({ excuse }) => excuse === undefined).length;
  const excuses = [...new Set(violations.flatMap(({ excuse }) => excuse ?? []))];
  const summary = summarize(example, violations, history);
  return { kind, count: violations.length, promised: promisedCount > 0, promisedCount, excuses, summary };
}

function summarize(example: Violation, violations: readonly Violation[], history: History): string {
  const { length: count } = violations;
  const where = listed([...new Set(violations.map(({ partition }) => partition))]);
  const [is, was] = count === 1 ? ["is", "was"] : ["are", "were"];
  switch (example.kind) {
    case "lost-write":
      return `${counted(count, "acknowledged record")} ${is} missing from ${where}`;
    case "diverged-replicas":
      return `in-sync replicas of ${where} disagree at ${counted(count, "committed offset")}`;
    case "watermark-regression":
      return `the end offset of ${where} went backwards ${count === 1 ? "" : `${count} times, first `}from ${example.before.event.offset} to ${example.after.event.offset}`;
    case "duplicate-write":
      return `${counted(count, "record")} ${was} written to ${where} again`;
    case "reordered-write":
      return `${counted(count, "record")} ${is} in ${where} after one that was sent later`;
    case "vanished-read":
      return `${counted(count, "record")} read from ${where} ${is} no longer at that offset`;
    case "skipped-record":
      return `${counted(count, "record")} of ${where} ${was} passed over unprocessed`;
    case "duplicate-processing":
      return `records of ${where} took effect again, ${counted(count, "time")}`;
    case "aborted-read":
      return `${counted(count, "record")} of ${where} reached a read_committed consumer without being committed`;
    case "torn-transaction":
      return `${counted(count, "transaction")} ${is} visible only in part`;
    case "hanging-transaction":
      return `the last stable offset of ${where} is stuck${count === 1 ? ` at ${example.offset}, below a high watermark of ${example.highWatermark}` : ""}`;
    case "outage": {
      const longestUs = Math.max(
        ...violations.map((each) => (each.kind === "outage" ? each.timeUs - each.startUs : 0)),
      );
      return `${example.activity} stopped on ${where}, for ${count === 1 ? "" : "up to "}${seconds(longestUs)}`;
    }
    case "no-progress": {
      const activities = listed([...new Set(violations.flatMap((each) => ("activity" in each ? each.activity : [])))]);
      return `${activities} on ${where} had not resumed ${seconds(history.endUs - history.healedUs)} after healing`;
    }
  }
}

import type { EndOffsetEvent } from "../../model/protocol/events.ts";
import type { TopicPartition } from "../../model/protocol/names.ts";
import type { Entry } from "../history/events.ts";
import type { Send } from "../history/send.ts";
import type { Transaction } from "../history/transaction.ts";

export const ANOMALY_KINDS = [
  "lost-write",
  "diverged-replicas",
  "watermark-regression",
  "duplicate-write",
  "reordered-write",
  "vanished-read",
  "skipped-record",
  "duplicate-processing",
  "aborted-read",
  "torn-transaction",
  "hanging-transaction",
  "outage",
  "no-progress",
] as const;

export type AnomalyKind = (typeof ANOMALY_KINDS)[number];

/** Why Kafka's documentation allows an anomaly: it is the price of the config, or of more faults than Kafka claims to survive. */
export type Excuse =
  | "guest-code"
  | "acks-0"
  | "acks-1"
  | "unclean-election"
  | "disk-loss"
  | "retries"
  | "retries-in-flight"
  | "unconfirmed-send"
  | "offset-reset"
  | "retention"
  | "no-reset-policy"
  | "min-isr-above-replicas"
  | "fetch-size"
  | "faults-in-force"
  | "short-settle"
  | "slow-consumer"
  | "rejected-records"
  | "short-timeout"
  | "settings"
  | "application-resend"
  | "commit-after-processing"
  | "commit-before-processing"
  | "no-commits"
  | "unfenced-commit"
  | "duplicate-input"
  | "seek"
  | "group-id-only"
  | "offsets-expired"
  | "max-poll-interval"
  | "transaction-timeout"
  | "shared-id"
  | "refused-by-coordinator";

interface Base<Kind extends AnomalyKind> {
  readonly kind: Kind;
  readonly partition: TopicPartition;
  /** When it came about, or when it was found if that cannot be told. */
  readonly timeUs: number;
  /** Undefined if Kafka's documentation rules it out. */
  readonly excuse: Excuse | undefined;
}

export interface LostWrite extends Base<"lost-write"> {
  readonly send: Send;
}

export interface Divergence extends Base<"diverged-replicas"> {
  readonly offset: number;
  readonly highWatermark: number;
  readonly leader: { readonly node: string; readonly sendId: number };
  readonly follower: { readonly node: string; readonly sendId: number };
}

export interface WatermarkRegression extends Base<"watermark-regression"> {
  readonly before: Entry<EndOffsetEvent>;
  readonly after: Entry<EndOffsetEvent>;
}

/** A record in a log. It is on the partition that its send names. */
export interface Copy {
  readonly send: Send;
  readonly offset: number;
}

export interface DuplicateWrite extends Base<"duplicate-write"> {
  readonly first: Copy;
  readonly again: Copy;
}

export interface ReorderedWrite extends Base<"reordered-write"> {
  /** The record sent first, which is further on in the log. */
  readonly send: Send;
  readonly offset: number;
  readonly overtakenBy: Send;
  readonly overtakingOffset: number;
}

export interface VanishedRead extends Base<"vanished-read"> {
  readonly consumer: string;
  readonly send: Send;
  readonly offset: number;
  readonly readUs: number;
}

export interface SkippedRecord extends Base<"skipped-record"> {
  readonly reader: string;
  readonly send: Send;
  readonly offset: number;
}

/** A record's taking effect: in the database, or as a worker's output. */
export interface Effect {
  readonly timeUs: number;
  readonly consumer: string;
  readonly input: Send;
  readonly output: Send | undefined;
}

export interface DuplicateProcessing extends Base<"duplicate-processing"> {
  readonly reader: string;
  readonly first: Effect;
  readonly again: Effect;
}

export interface AbortedRead extends Base<"aborted-read">, Copy {
  readonly consumer: string;
}

export interface TornTransaction extends Base<"torn-transaction"> {
  readonly transaction: Transaction;
  readonly visible: Send;
  /** Undefined if all that it sent is visible, though it was never committed. */
  readonly hidden: Send | undefined;
}

/** The record is the first that no marker follows. */
export interface HangingTransaction extends Base<"hanging-transaction">, Copy {
  readonly highWatermark: number;
}

export interface Outage extends Base<"outage"> {
  readonly client: string;
  readonly activity: "writes" | "reads";
  /** It lasted from here until `timeUs`. */
  readonly startUs: number;
}

export interface NoProgress extends Base<"no-progress"> {
  /** Undefined if the partition itself cannot be read. */
  readonly client: string | undefined;
  readonly activity: "writes" | "reads" | "commits";
}

/** One instance of an anomaly, with the evidence for it. */
export type Violation =
  | LostWrite
  | Divergence
  | WatermarkRegression
  | DuplicateWrite
  | ReorderedWrite
  | VanishedRead
  | SkippedRecord
  | DuplicateProcessing
  | AbortedRead
  | TornTransaction
  | HangingTransaction
  | Outage
  | NoProgress;

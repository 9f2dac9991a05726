import type { RetryEvent } from "../../model/events.ts";
import type { SendError } from "../../model/producer/records.ts";
import type { TopicPartition } from "../../model/protocol/names.ts";
import type { Entry } from "./events.ts";

/** One leader's writing of a record. */
export interface LeaderAppend {
  readonly timeUs: number;
  readonly node: string;
  readonly offset: number;
  readonly leaderEpoch: number;
}

/** The life of one call to `send`. A time of -1 means that it has not happened. */
export class Send {
  /** Undefined until the callback runs. If its producer crashes first, it never does. */
  result: SendError | undefined = undefined;
  resultUs = -1;
  partition: TopicPartition | undefined;
  /** The offset that the producer was told, or -1. */
  offset = -1;
  /** When a leader's high watermark first passed the record. */
  committedUs = -1;
  /** The offset at which retention deleted the record from some replica, or -1. */
  expiredOffset = -1;
  firstAppend: LeaderAppend | undefined = undefined;
  laterAppends: LeaderAppend[] | undefined = undefined;
  firstRetry: Entry<RetryEvent> | undefined = undefined;
  readonly isProbe: boolean;

  constructor(
    readonly id: number,
    /** The producer's process: each restart is a new one. */
    readonly sender: Sender,
    readonly sentUs: number,
    probeOf: TopicPartition | undefined,
  ) {
    this.partition = probeOf;
    this.isProbe = probeOf !== undefined;
  }

  get isAcked(): boolean {
    return this.result === "NONE";
  }
}

export interface Sender {
  readonly name: string;
  readonly topic: string;
  /** How many of its sends have no result yet. */
  pendingCount: number;
  /** When the process ended, or -1. */
  endedUs: number;
}

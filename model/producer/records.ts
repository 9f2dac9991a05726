// What an application hands to a producer, and what it gets back.

import type { SendError } from "../protocol/errors.ts";
import type { TopicPartition } from "../protocol/names.ts";

export interface ProducerRecord {
  /** Identifies this call in the history. An interceptor must pass it on. */
  readonly sendId: number;
  readonly topic: string;
  /** If given, the partitioner is not asked. */
  readonly partition: number | undefined;
  readonly key: string | null;
  readonly value: string | null;
}

/** A failed send may still be in the log. */
export interface SendResult {
  readonly sendId: number;
  readonly error: SendError;
  /** Undefined if the send failed before a partition was chosen. */
  readonly partition: TopicPartition | undefined;
  /** NO_OFFSET after a failure, and with acks=0. */
  readonly offset: number;
}

export type SendCallback = (result: SendResult) => void;

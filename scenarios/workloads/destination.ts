import type { ConsumedRecord } from "../../model/consumer/fetcher.ts";
import type { TopicPartition } from "../../model/protocol/names.ts";
import type { KafkaRecord } from "../../model/protocol/records.ts";
import type { Task } from "../../sim/task.ts";

/** Where a consuming application puts what it makes of each record. */
export interface Destination {
  /** Runs once, before the first poll. */
  open?(): Task;
  onAssigned?(partitions: readonly TopicPartition[]): Task;
  write(partition: TopicPartition, offset: number, record: KafkaRecord): Task;
  /** Waits until these records have taken effect. Returns false if they must be read again. */
  finish?(records: readonly ConsumedRecord[]): Task<boolean>;
}

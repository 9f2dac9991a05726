// The write half of a read-process-write worker: one output record for each input, with the same key and value.

import type { ConsumedRecord } from "../../model/consumer/fetcher.ts";
import type { GroupMembership } from "../../model/consumer/group.ts";
import { javaHashCode } from "../../model/protocol/hashes.ts";
import { NO_EPOCH, type TopicPartition } from "../../model/protocol/names.ts";
import type { KafkaRecord } from "../../model/protocol/records.ts";
import type { Task } from "../../sim/task.ts";
import { SECOND } from "../../sim/time.ts";
import type { OutputPlan } from "../plan/consumer-plan.ts";
import type { Destination } from "./destination.ts";
import { type ApplicationEnvironment, crash } from "./environment.ts";
import { isNumeric } from "./messages.ts";
import { Writer } from "./writer.ts";

const PAUSE_AFTER_ABORT_US = 1 * SECOND;

export class TopicOutput implements Destination {
  private readonly writer: Writer;
  private error: string | undefined = undefined;

  constructor(
    private readonly environment: ApplicationEnvironment,
    private readonly plan: OutputPlan,
    private readonly group: GroupMembership,
  ) {
    this.writer = new Writer(environment, plan.config, plan.topic, ({ error }) => {
      if (error !== "NONE") this.error ??= error;
    });
  }

  open(): Task {
    return this.writer.init();
  }

  *write(_partition: TopicPartition, _offset: number, { sendId, key, value }: KafkaRecord): Task {
    const { config } = this.plan;
    const encodable = (data: string | null, serializer: string): string | null =>
      data !== null && isNumeric(serializer) ? String(javaHashCode(data)) : data;
    this.writer.send(
      {
        partition: undefined,
        key: encodable(key, config["key.serializer"]),
        value: encodable(value, config["value.serializer"]),
      },
      sendId,
    );
    const { producer } = this.writer;
    const { context } = this.environment;
    yield* producer.untilUnblocked();
    if (producer.freeAtUs > context.nowUs) yield* context.sleep(producer.freeAtUs - context.nowUs);
  }

  /** Without a transaction it exits after a failed send, since any later commit would pass the record. */
  *finish(records: readonly ConsumedRecord[]): Task<boolean> {
    const { writer, group } = this;
    if (!writer.isTransactional) {
      yield* writer.producer.flush();
      return this.error === undefined || (yield* crash(this.environment.context, `a send failed with ${this.error}`));
    }
    if (!writer.isInTransaction) return true;
    const ends = new Map(records.map(({ partition, offset }) => [partition, offset + 1]));
    const offsets = Array.from(ends, ([partition, offset]) => ({ partition, offset, leaderEpoch: NO_EPOCH }));
    if (yield* writer.commitWithOffsets(offsets, this.plan.sendsGroupIdOnly ? group.metadata.groupId : group.metadata))
      return true;
    yield* this.environment.context.sleep(PAUSE_AFTER_ABORT_US);
    return false;
  }
}

// Lets a coordinator append to partitions that its own broker leads, by the ordinary produce path.

import { getOrCreate } from "../../sim/collections.ts";
import { MS } from "../../sim/time.ts";
import type { ProducePartitionResponse } from "../protocol/messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import {
  magicOf,
  NO_SEND,
  type ProducerStamp,
  type StateRecord,
  sizeOfBatch,
  unstampedBatch,
} from "../protocol/records.ts";
import type { HostedPartitions } from "../replica/hosted-partitions.ts";
import { ProduceHandler } from "../replica/produce.ts";

export interface LocalWrite {
  readonly partitions: readonly TopicPartition[];
  readonly records: readonly StateRecord[];
  readonly producer?: ProducerStamp | undefined;
  readonly acks: number;
  readonly timeoutMs: number;
}

type Done = (results: readonly ProducePartitionResponse[]) => void;

export class LocalWriter {
  /** Handlers that are free, each with the slot for its next caller. */
  private readonly idle: { readonly handler: ProduceHandler; done: Done }[] = [];

  /** One copy of each key, which every commit writes again. */
  private readonly keys = new Map<string, string>();

  constructor(private readonly hosted: HostedPartitions) {}

  /** Appends the same records to each partition. `done` may be called at once. */
  write({ partitions, records, producer, acks, timeoutMs }: LocalWrite, done: Done): void {
    const { context, switches } = this.hosted.environment;
    const timestampMs = Math.floor(context.nowUs / MS);
    const encoded = records.map(([key, value]) => ({
      sendId: NO_SEND,
      key: getOrCreate(this.keys, JSON.stringify(key), (text) => text),
      value: value === null ? null : JSON.stringify(value),
      timestampMs,
    }));
    const batch = unstampedBatch(encoded, sizeOfBatch(magicOf(switches), encoded), producer);
    const writer = this.idle.pop() ?? {
      done,
      handler: new ProduceHandler(
        this.hosted,
        (results): void => {
          this.idle.push(writer);
          writer.done(results);
        },
        true,
      ),
    };
    writer.done = done;
    writer.handler.handle({
      api: "Produce",
      transactionalId: null,
      acks,
      timeoutMs,
      partitions: partitions.map((partition) => ({ partition, batch })),
    });
  }
}

// Stores each record in the database, and waits for it. An application that loses its connection
// cannot tell whether the record was stored, so it exits, and starts again from its offsets.

import type { Subscription } from "../../model/consumer/subscription.ts";
import type { TopicPartition } from "../../model/protocol/names.ts";
import type { KafkaRecord } from "../../model/protocol/records.ts";
import type { Timer } from "../../sim/scheduler.ts";
import type { Socket } from "../../sim/socket.ts";
import { type Task, wait } from "../../sim/task.ts";
import { SECOND } from "../../sim/time.ts";
import { DATABASE_HOST } from "../../spec/history/faults.ts";
import type { Sink } from "../schema/scenario.ts";
import { DATABASE_MESSAGE_BYTES, type DatabaseRequest, type DatabaseResponse } from "./database.ts";
import type { Destination } from "./destination.ts";
import type { ApplicationEnvironment } from "./environment.ts";

export const DATABASE_TIMEOUT_US = 60 * SECOND;

export class DatabaseSink implements Destination {
  private socket: Socket | undefined = undefined;
  private readonly waiting: ((response: DatabaseResponse | undefined) => void)[] = [];
  private readonly timeout: Timer;

  constructor(
    private readonly environment: ApplicationEnvironment,
    private readonly sink: Sink,
    private readonly table: string,
    private readonly subscription: Subscription,
  ) {
    this.timeout = environment.context.timer(() => environment.context.exit("the database did not answer"));
  }

  *open(): Task {
    const { context } = this.environment;
    yield* this.answerTo(() => {
      this.socket = context.connect(DATABASE_HOST, {
        opened: () => this.waiting.shift()?.(undefined),
        received: (response) => this.waiting.shift()?.(response as DatabaseResponse),
        closed: () => context.exit("it lost its connection to the database"),
      });
    });
  }

  *onAssigned(partitions: readonly TopicPartition[]): Task {
    if (this.sink !== "with-offsets") return;
    const response = yield* this.ask({ api: "SelectOffsets", table: this.table });
    for (const [partition, offset] of response?.offsets ?? [])
      if (partitions.includes(partition)) this.subscription.seek([partition], offset, "committed");
  }

  *write(partition: TopicPartition, offset: number, { sendId }: KafkaRecord): Task {
    const { table, sink, environment } = this;
    const consumer = environment.context.name;
    yield* this.ask({
      api: "Insert",
      table,
      sink,
      consumer,
      partition,
      offset,
      sendId,
      key: environment.originOf(sendId),
    });
  }

  /** In 0.8.2 a rebalance has its own thread, so two requests can be outstanding. They are answered in order. */
  private ask(request: DatabaseRequest): Task<DatabaseResponse | undefined> {
    return this.answerTo(() => this.socket?.send(request, DATABASE_MESSAGE_BYTES));
  }

  private *answerTo(start: () => void): Task<DatabaseResponse | undefined> {
    this.timeout.setIn(DATABASE_TIMEOUT_US);
    const response = yield* wait<DatabaseResponse | undefined>((resume) => {
      this.waiting.push(resume);
      start();
    });
    if (this.waiting.length === 0) this.timeout.cancel();
    return response;
  }
}

// An application that sends numbered records at a steady rate, from one thread. It makes up for a
// short delay; after a long block or pause, or a restart, it skips the records that it missed.
// It does not send a record again after a failure.

import type { ClientEnvironment } from "../../model/client/environment.ts";
import type { ProducerConfig } from "../../model/config/settings.ts";
import { Producer } from "../../model/producer/producer.ts";
import type { SendResult } from "../../model/producer/records.ts";
import { indexOf, type TopicPartition } from "../../model/protocol/names.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { spawn } from "../../sim/task.ts";
import { SECOND } from "../../sim/time.ts";
import type { RunContext } from "../history/events.ts";
import type { ProducerPlan } from "../plan/client-plan.ts";
import type { Plan } from "../plan/plan.ts";

const CATCH_UP_US = 5 * SECOND;
/** Values repeat, so that a long run shares them. The history tells records apart by their send ids. */
const DISTINCT_VALUE_BYTES = 10_000;

export class ProducingApplication {
  private readonly producer: Producer;
  private readonly tick: Timer;
  private readonly isNumeric: boolean;
  /** The number of the next record, which fixes its time, key and value. */
  private slot = 0;
  private readonly values: string[] = [];
  private readonly keys: string[] = [];
  private isClosing = false;

  constructor(
    private readonly context: RunContext,
    environment: ClientEnvironment<ProducerConfig>,
    private readonly plan: ProducerPlan,
    { plugins }: Plan,
    private readonly nextSendId: () => number,
  ) {
    this.producer = new Producer(environment, plugins);
    this.isNumeric = /^(Integer|Long)Serializer$/.test(plan.config["value.serializer"]);
    this.tick = context.timer(() => this.sendDue());
    context.onTerminate(() => {
      this.isClosing = true;
      this.tick.cancel();
      spawn(this.producer.flush(), () => context.exit("stopped"));
    });
    if (context.incarnation > 1) this.skipToNow();
    this.scheduleNext();
  }

  /** Sends one record to see whether the partition takes writes. */
  probe(partition: TopicPartition): void {
    this.context.after(0, () => {
      if (!this.isClosing && !this.producer.isBlocked) this.send(indexOf(partition), null, "0", partition);
    });
  }

  private dueUs(slot: number): number {
    return this.plan.startUs + Math.floor((slot * SECOND) / this.plan.recordsPerSecond);
  }

  private skipToNow(): void {
    this.slot = Math.max(
      this.slot,
      Math.ceil(((this.context.nowUs - this.plan.startUs) * this.plan.recordsPerSecond) / SECOND),
    );
  }

  private scheduleNext(): void {
    if (this.context.nowUs - this.dueUs(this.slot) > CATCH_UP_US) this.skipToNow();
    if (this.slot < this.plan.recordCount && !this.isClosing) this.tick.setAt(this.dueUs(this.slot));
  }

  private sendDue(): void {
    const { plan, producer } = this;
    const slot = this.slot++;
    const value = this.value(slot % Math.ceil(DISTINCT_VALUE_BYTES / plan.valueBytes));
    const key = this.key(slot);
    this.send(plan.partition, key, value, undefined);
    if (producer.isBlocked) spawn(producer.untilUnblocked(), () => this.scheduleNext());
    else this.scheduleNext();
  }

  private key(slot: number): string | null {
    const { keys } = this.plan;
    if (typeof keys !== "number") return keys?.[slot % keys.length] ?? null;
    this.keys[slot % keys] ??= String(slot % keys);
    return this.keys[slot % keys] as string;
  }

  private value(number: number): string {
    const { name, valueBytes } = this.plan;
    this.values[number] ??= this.isNumeric
      ? String(number)
      : `${name} ${number}`.padEnd(valueBytes).slice(0, valueBytes);
    return this.values[number];
  }

  private send(
    partition: number | undefined,
    key: string | null,
    value: string,
    probeOf: TopicPartition | undefined,
  ): void {
    const { topic } = this.plan;
    const sendId = this.nextSendId();
    this.context.emit({ kind: "send", sendId, topic, probeOf });
    this.producer.send({ sendId, topic, partition, key, value }, this.onResult);
  }

  private readonly onResult = ({ sendId, error, partition, offset }: SendResult): void => {
    this.context.emit({ kind: "send-result", sendId, error, partition, offset });
  };
}

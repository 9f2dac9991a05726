// An application that polls in a loop, spends a fixed time on each record, and writes the result
// to its destination if it has one.

import { Consumer, type PollResult } from "../../model/consumer/consumer.ts";
import type { ConsumedRecord } from "../../model/consumer/fetcher.ts";
import type { RebalanceListener } from "../../model/consumer/group.ts";
import type { ConsumerError, Subscription } from "../../model/consumer/subscription.ts";
import type { TopicPartition } from "../../model/protocol/names.ts";
import { spawn, type Task, wait } from "../../sim/task.ts";
import { NEVER_US, SECOND } from "../../sim/time.ts";
import type { RunContext } from "../history/events.ts";
import { readerName } from "../history/reader-history.ts";
import type { ConsumerPlan } from "../plan/consumer-plan.ts";
import { Committer } from "./committer.ts";
import { DatabaseSink } from "./database-sink.ts";
import type { Destination } from "./destination.ts";
import { type ApplicationEnvironment, clientEnvironment, crash, endStep } from "./environment.ts";
import { TopicOutput } from "./topic-output.ts";

/** How long it has to close, after being asked to stop, before it is killed. */
const GRACE_US = 30 * SECOND;

/** A restart can get past these. After any other exception it would only fail again, so the application stays stopped. */
const CURED_BY_RESTART: readonly ConsumerError["exception"][] = [
  "FencedInstanceIdException",
  "UnreleasedInstanceIdException",
  "GroupIdNotFoundException",
  "ConsumerRebalanceFailedException",
];

export class ConsumingApplication implements RebalanceListener {
  private readonly context: RunContext;
  private readonly consumer: Consumer;
  private readonly committer: Committer;
  private readonly destination: Destination | undefined;
  /** Calls for its thread to make between polls. */
  private readonly errands: ((subscription: Subscription) => void)[] = [];
  private isClosing = false;

  constructor(
    environment: ApplicationEnvironment,
    private readonly plan: ConsumerPlan,
  ) {
    const { context } = environment;
    const { config, sink, output } = plan;
    this.context = context;
    context.emit({ kind: "subscribe", group: config["group.id"] });
    const consumer = new Consumer(clientEnvironment(environment, config), plan.topics, this);
    this.consumer = consumer;
    this.committer = new Committer(context, consumer, plan.commit);
    this.destination =
      output && consumer.group
        ? new TopicOutput(environment, output, consumer.group)
        : sink && new DatabaseSink(environment, sink, readerName(plan.name, config["group.id"]), consumer.subscription);
    if (plan.endOffsetsEveryUs !== undefined) context.every(plan.endOffsetsEveryUs, () => consumer.askEndOffsets());
    context.onTerminate(() => {
      this.isClosing = true;
      consumer.interrupt();
      context.after(GRACE_US, () => context.exit("stopped"));
    });
    spawn(this.run());
  }

  betweenPolls(errand: (subscription: Subscription) => void): void {
    this.errands.push(errand);
    this.consumer.interrupt();
  }

  *onRevoked(_partitions: readonly TopicPartition[], areLost: boolean): Task {
    if (!areLost) yield* this.committer.beforeHandover();
  }

  *onAssigned(partitions: readonly TopicPartition[]): Task {
    const { consumer, destination, plan } = this;
    if (plan.seekTo !== undefined)
      consumer.subscription.seek(partitions, plan.seekTo, consumer.group ? "seek" : "start");
    if (destination?.onAssigned) yield* destination.onAssigned(partitions);
  }

  private *run(): Task {
    const { context, consumer, committer, destination, errands, plan } = this;
    const isSimple =
      destination === undefined && plan.processingUs === 0 && (plan.commit === "auto" || plan.commit === "none");
    const poll = (resume: (result: PollResult) => void): void =>
      consumer.poll(resume, committer.isRetryDue || errands.length > 0 ? 0 : NEVER_US);
    if (destination?.open) yield* destination.open();
    while (!this.isClosing) {
      const result = yield* wait(poll);
      if ("exception" in result) return yield* this.fail(result);
      if (isSimple) for (const record of result) this.report(record);
      else yield* this.process(result);
      while (errands.length > 0) errands.shift()?.(consumer.subscription);
    }
    yield* committer.beforeHandover();
    if (consumer.group) yield* consumer.group.close();
    context.exit("stopped");
  }

  private *process(records: readonly ConsumedRecord[]): Task {
    const { context, consumer, committer, destination, plan } = this;
    const hasRecords = records.some(({ record }) => record !== undefined);
    if (hasRecords && !(yield* committer.beforeRecords())) return consumer.subscription.rewind();
    for (const consumed of records) {
      const { partition, offset, record } = consumed;
      if (record !== undefined && plan.processingUs > 0) yield* context.sleep(plan.processingUs);
      this.report(consumed);
      if (record === undefined) continue;
      if (destination !== undefined) {
        yield* endStep(context);
        yield* destination.write(partition, offset, record);
      }
      if (plan.commit !== "per-record") continue;
      if (destination?.finish) yield* destination.finish([consumed]);
      yield* committer.afterRecord(partition, offset);
    }
    if (destination?.finish && !(yield* destination.finish(records))) return consumer.subscription.rewind();
    yield* committer.afterPoll(hasRecords);
  }

  private report({ partition, offset, record }: ConsumedRecord): void {
    if (record === undefined) this.context.emit({ kind: "pass", partition, offset });
    else this.context.emit({ kind: "read", partition, offset, sendId: record.sendId });
  }

  private *fail(error: ConsumerError): Task {
    const { context, consumer } = this;
    if (CURED_BY_RESTART.includes(error.exception)) yield* crash(context, `poll threw ${error.exception}`);
    context.emit({ kind: "consumer-failed", ...error });
    context.onTerminate(() => context.exit("stopped"));
    if (consumer.group) yield* consumer.group.close();
  }
}

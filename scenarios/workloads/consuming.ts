// An application that polls in a loop and spends a fixed time on each record. An exception from
// `poll` ends the loop. It keeps no offsets, so after a restart it starts by the same rule again.

import type { ClientEnvironment } from "../../model/client/environment.ts";
import type { ConsumerConfig } from "../../model/config/settings.ts";
import { Consumer, type PollResult } from "../../model/consumer/consumer.ts";
import { spawn, type Task, wait } from "../../sim/task.ts";
import type { RunContext } from "../history/events.ts";
import type { ConsumerPlan } from "../plan/client-plan.ts";

export function runConsumer(
  context: RunContext,
  environment: ClientEnvironment<ConsumerConfig>,
  plan: ConsumerPlan,
): void {
  const consumer = new Consumer(environment, plan.topic, plan.seekTo);
  if (plan.endOffsetsEveryUs !== undefined) context.every(plan.endOffsetsEveryUs, () => consumer.askEndOffsets());
  spawn(pollLoop(context, consumer, plan));
}

function* pollLoop(context: RunContext, consumer: Consumer, { processingUs }: ConsumerPlan): Task {
  const poll = (resume: (result: PollResult) => void): void => consumer.poll(resume);
  for (;;) {
    const result = yield* wait(poll);
    if ("exception" in result) {
      context.emit({ kind: "consumer-failed", ...result });
      return;
    }
    for (const { partition, offset, record } of result) {
      if (processingUs > 0) yield* context.sleep(processingUs);
      context.emit({ kind: "read", partition, offset, sendId: record.sendId });
    }
  }
}

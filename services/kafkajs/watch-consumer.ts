// Reports each record that a consumer hands to its handler. What kafkajs does is not changed.

import type { Consumer, ConsumerConfig, ConsumerRunConfig, KafkaMessage } from "kafkajs";
import { topicPartition } from "../../model/protocol/names.ts";
import type { Traffic } from "./traffic.ts";

export function watchConsumer(
  real: Consumer,
  { groupId: group, readUncommitted }: ConsumerConfig,
  traffic: Traffic,
): Consumer {
  const { service, monitor } = traffic;
  if (!service.isAlive) return real;
  traffic.memberships.set(group, {
    facts: monitor.joins(service.context.name, group, !readUncommitted),
    confirmedUs: -1,
  });

  real.on(real.events.CRASH, ({ payload: { error, restart } }) => {
    if (!restart) service.runState.crashes.push({ host: service.context.name, error });
  });

  const handle = async (
    { topic, partition: index }: { readonly topic: string; readonly partition: number },
    messages: readonly KafkaMessage[],
    handler: () => Promise<void>,
  ): Promise<void> => {
    for (const { offset, key, value, headers = {} } of messages) {
      const location = { partition: topicPartition(topic, index), offset: Number(offset) };
      monitor.handsOver(
        service,
        { group, ...location, sendId: traffic.sendIdAt(location) },
        { topic, key, value, headers },
      );
    }
    traffic.handlersRunning++;
    try {
      await handler();
    } finally {
      traffic.handlersRunning--;
    }
  };
  const watched = ({ eachMessage, eachBatch, ...rest }: ConsumerRunConfig = {}): ConsumerRunConfig => ({
    ...rest,
    eachMessage: eachMessage && ((payload) => handle(payload, [payload.message], () => eachMessage(payload))),
    eachBatch: eachBatch && ((payload) => handle(payload.batch, payload.batch.messages, () => eachBatch(payload))),
  });
  return { ...real, run: (config) => real.run(watched(config)) };
}

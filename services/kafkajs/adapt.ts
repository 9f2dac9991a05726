// The changes to kafkajs that last for one run. None alters what it sends, or when.

import { createRequire } from "node:module";
import { gzipSync, unzipSync } from "node:zlib";
import type { Consumer, ConsumerConfig, Producer, ProducerConfig } from "kafkajs";
import { currentService, type ServiceProcess } from "../system/service-process.ts";
import { SetUpError } from "../system/system.ts";
import type { Patches } from "../virtual/patches.ts";
import type { Traffic } from "./traffic.ts";
import { watchConsumer } from "./watch-consumer.ts";
import { watchProducer } from "./watch-producer.ts";

const require = createRequire(import.meta.url);

function load(path: string): Record<string, object> & { readonly prototype: object } {
  try {
    return require(`kafkajs/${path}`);
  } catch (cause) {
    throw new SetUpError("Running services needs kafkajs 2.2. Install it with: npm install kafkajs@2", { cause });
  }
}

export function adaptKafkaJs(
  patches: Patches,
  trafficOf: (service: ServiceProcess | undefined) => Traffic | undefined,
): void {
  const { prototype } = load("src/index.js");
  let producerCount = 0;
  patches.wrap(prototype, "producer", (real, self, args) => {
    const [producer, traffic] = [Reflect.apply(real, self, args) as Producer, trafficOf(currentService.getStore())];
    return traffic
      ? watchProducer(producer, (args[0] ?? {}) as ProducerConfig, traffic, 2 * producerCount++)
      : producer;
  });
  patches.wrap(prototype, "consumer", (real, self, args) => {
    const [consumer, traffic] = [Reflect.apply(real, self, args) as Consumer, trafficOf(currentService.getStore())];
    return traffic ? watchConsumer(consumer, args[0] as ConsumerConfig, traffic) : consumer;
  });

  // Under NODE_ENV=test it retries sooner and more often than it does in production.
  for (const [key, value] of Object.entries(load("src/retry/defaults.js")))
    patches.set(load("src/retry/defaults.test.js"), key, value);

  // Its own gzip runs on a thread.
  patches.virtualize(load("src/protocol/message/compression/gzip.js"), {
    compress: async (_service, { buffer }) => gzipSync(buffer),
    decompress: async (_service, buffer) => unzipSync(buffer),
  });

  // Each connection looks at its queue every millisecond, even when that is empty. A request that is queued looks again.
  patches.wrap(
    load("src/network/requestQueue/index.js").prototype,
    "scheduleCheckPendingRequests",
    (real, self, args) =>
      currentService.getStore() && (self as { pending: unknown[] }).pending.length === 0
        ? undefined
        : Reflect.apply(real, self, args),
  );
}

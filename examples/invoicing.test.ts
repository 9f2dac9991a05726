import type { System } from "highwater/kafkajs";
import "highwater/vitest";
import { Kafka } from "kafkajs";
import { expect, test } from "vitest";
import { startInvoicing } from "./invoicing.ts";

const topic = { partitions: 2, replicas: 3, config: { "min.insync.replicas": 2 } };

const invoicing: System = {
  scenario: {
    release: "4.1",
    duration: "40s",
    config: { "min.insync.replicas": 2 },
    topics: { orders: topic, invoices: topic },
    producers: { shop: { topic: "orders", rate: 0.5 } },
  },
  messages: { shop: (n) => ({ key: `order-${n}`, value: `${n} widgets` }) },
  // An invoice has its order's key, which is how the two are matched.
  recordId: ({ key }) => String(key),
  setUp({ service }) {
    service("invoicing", ({ kafkaConfig }) => startInvoicing(new Kafka(kafkaConfig)));
  },
};

test("each order gets exactly one invoice", async () => {
  await expect(invoicing).toSurviveFaults({ maxFaultyBrokers: 1, runs: 30 });
}, 300_000);

import { type System, searchServices } from "highwater/kafkajs";
import "highwater/vitest";
import { Kafka } from "kafkajs";
import { expect, test } from "vitest";
import { type Order, startBilling, startFixedBilling } from "./billing.ts";

class FakeLedger {
  readonly charges: Order[] = [];

  charge(order: Order) {
    this.charges.push(order);
  }

  chargeOnce(order: Order) {
    if (!this.charges.some(({ id }) => id === order.id)) this.charge(order);
  }
}

const billing = (start: typeof startBilling): System => ({
  scenario: {
    release: "4.1",
    duration: "40s",
    topics: { orders: { partitions: 2, replicas: 3, config: { "min.insync.replicas": 2 } } },
    producers: { shop: { topic: "orders", rate: 1 } },
  },
  messages: { shop: (n) => ({ key: `order-${n}`, value: JSON.stringify({ id: `order-${n}`, cents: 100 }) }) },
  recordId: ({ key }) => String(key),
  setUp({ service, database }) {
    const fake = new FakeLedger();
    const ledger = database(fake, { latency: "20ms", effects: () => fake.charges.map(({ id }) => id) });
    service("billing", ({ kafkaConfig }) => start(new Kafka(kafkaConfig), ledger), { instances: 2 });
  },
});

// Kafka itself may lose records if several brokers lose their disks together.
const budget = { maxFaultyBrokers: 1, runs: 200 };

test("billing charges an order twice after one fault", async () => {
  const { failure } = await searchServices(billing(startBilling), budget);
  expect(failure?.failures).toEqual(["duplicate-processing"]);
  expect(failure?.scenario.faults).toHaveLength(1);
}, 300_000);

// Give it startBilling to see the report.
test("the fixed billing charges each order once", async () => {
  await expect(billing(startFixedBilling)).toSurviveFaults(budget);
}, 300_000);

// A billing service as people write one. It knows nothing of highwater.

import type { Kafka } from "kafkajs";

export interface Order {
  readonly id: string;
  readonly cents: number;
}

export interface Ledger {
  charge(order: Order): Promise<void>;
  /** Does nothing for an order that has been charged, as a unique key would see to. */
  chargeOnce(order: Order): Promise<void>;
}

async function consumeOrders(kafka: Kafka, handle: (order: Order) => Promise<void>): Promise<void> {
  const consumer = kafka.consumer({ groupId: "billing" });
  await consumer.connect();
  await consumer.subscribe({ topic: "orders", fromBeginning: true });
  await consumer.run({ eachMessage: ({ message }) => handle(JSON.parse(String(message.value))) });
}

/** The offset is committed after the charge, so a crash between the two charges the order again. */
export function startBilling(kafka: Kafka, ledger: Ledger): Promise<void> {
  return consumeOrders(kafka, (order) => ledger.charge(order));
}

export function startFixedBilling(kafka: Kafka, ledger: Ledger): Promise<void> {
  return consumeOrders(kafka, (order) => ledger.chargeOnce(order));
}

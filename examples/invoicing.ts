// A transactional pipeline: each order becomes one invoice, and its offset is committed in the same transaction.

import type { Kafka } from "kafkajs";

const groupId = "invoicing";

/**
 * Run one instance. kafkajs sends no group generation with a transaction's offsets, so only the `transactionalId` fences
 * a zombie, and that takes one id for each set of partitions.
 */
export async function startInvoicing(kafka: Kafka): Promise<void> {
  const producer = kafka.producer({ transactionalId: "invoicing", idempotent: true, maxInFlightRequests: 1 });
  // Connecting ends whatever transaction the last process left, so it must come before the offsets are read.
  await producer.connect();
  const consumer = kafka.consumer({ groupId });
  await consumer.connect();
  await consumer.subscribe({ topic: "orders", fromBeginning: true });
  await consumer.run({
    autoCommit: false,
    async eachMessage({ topic, partition, message }) {
      try {
        const transaction = await producer.transaction();
        await transaction.send({ topic: "invoices", messages: [{ key: message.key, value: `for ${message.value}` }] });
        const partitions = [{ partition, offset: String(Number(message.offset) + 1) }];
        await transaction.sendOffsets({ consumerGroupId: groupId, topics: [{ topic, partitions }] });
        await transaction.commit();
      } catch (error) {
        // Whether it committed is not known here. The next process finds out from Kafka.
        console.error(error);
        process.exit(1);
      }
    },
  });
}

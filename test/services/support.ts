import { Kafka } from "kafkajs";
import { runServices } from "../../cli/kafkajs.ts";

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Ten seconds of a shop that sends two orders a second, to a cluster whose groups form at once. */
export function shop(setUp, scenario = {}) {
  return {
    scenario: {
      release: "4.1",
      duration: "10s",
      config: {
        "group.initial.rebalance.delay.ms": 0,
        "offsets.topic.num.partitions": 2,
        "transaction.state.log.num.partitions": 2,
      },
      topics: { orders: { replicas: 3 }, invoices: { replicas: 3 } },
      producers: { shop: { topic: "orders", rate: 2 } },
      ...scenario,
    },
    messages: scenario.producers ? undefined : { shop: (n) => ({ key: `order-${n}`, value: `${n}` }) },
    recordId: ({ key }) => key?.toString(),
    setUp,
  };
}

export async function consume(kafkaConfig, run, options = {}) {
  const consumer = new Kafka(kafkaConfig).consumer({
    groupId: "billing",
    sessionTimeout: 6000,
    heartbeatInterval: 1000,
    maxWaitTimeInMs: 1000,
    ...options,
  });
  await consumer.connect();
  await consumer.subscribe({ topic: options.topic ?? "orders", fromBeginning: true });
  await consumer.run(typeof run === "function" ? run(consumer) : run);
  return consumer;
}

/** Runs `body` in a service that also reads the shop's orders. */
export function runBeside(body, replay = {}) {
  const start = (context) =>
    Promise.all([consume(context.kafkaConfig, { eachMessage: async () => {} }), body(context)]);
  return runServices(
    shop(({ service }) => service("app", start, { onlyReads: true })),
    replay,
  );
}

/** A system whose service gets a database that lists each call of `add` as an effect. */
export function withLedger(start, options = {}) {
  return shop(({ service, database }) => {
    const rows = [];
    const fake = { add: (id) => void rows.push(id), addOnce: (id) => void (rows.includes(id) || rows.push(id)) };
    const ledger = database(fake, { latency: "10ms", effects: () => rows });
    service("billing", (context) => start(context, ledger), options);
  });
}

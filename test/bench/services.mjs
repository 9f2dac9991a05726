// Runs an hour of a mostly idle kafkajs service, after a shorter run to warm up, and prints its figures as JSON.
import { Kafka } from "kafkajs";
import { runServices } from "../../dist/cli/kafkajs.js";

const system = (duration) => ({
  scenario: {
    release: "4.1",
    duration,
    topics: { orders: { partitions: 2, replicas: 3 } },
    producers: { shop: { topic: "orders", rate: 0.1 } },
  },
  setUp({ service, database }) {
    const ledger = database({ charge() {} });
    service("billing", async ({ kafkaConfig }) => {
      const consumer = new Kafka(kafkaConfig).consumer({ groupId: "billing" });
      await consumer.subscribe({ topic: "orders", fromBeginning: true });
      await consumer.run({ eachMessage: () => ledger.charge() });
    });
  },
});

await runServices(system("5m"));
const startMs = performance.now();
const { simulatedMs, failures } = await runServices(system("1h"));
if (failures.length > 0) throw new Error(`the run shows ${failures}`);
console.log(JSON.stringify({ simulatedMs, wallMs: performance.now() - startMs }));

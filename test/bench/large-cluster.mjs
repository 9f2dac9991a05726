// Writes the files of 200 brokers in four racks, and the description of 100,000 partitions on brokers chosen at random.
// Usage: node large-cluster.mjs <folder> <topics> [partitions]
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../../dist/sim/random.js";

const [BROKERS, PARTITIONS] = [200, Number(process.argv[4] ?? 100_000)];
const [folder, topics] = [process.argv[2], Number(process.argv[3])];
const random = new Random(1, "bench", "placement");

for (let id = 1; id <= BROKERS; id++) {
  const roles = id <= 3 ? "broker,controller" : "broker";
  const keys = `process.roles=${roles}\nnode.id=${id}\nbroker.rack=zone-${id % 4}\nmin.insync.replicas=2\n`;
  writeFileSync(
    join(folder, `broker-${id}.properties`),
    `${keys}controller.quorum.voters=1@a:9093,2@b:9093,3@c:9093\n`,
  );
}
const lines = [];
for (let topic = 0; topic < topics; topic++) {
  const name = `Topic: shop.events.${topic}`;
  lines.push(
    `${name}\tTopicId: ${"x".repeat(22)}\tPartitionCount: ${PARTITIONS / topics}\tReplicationFactor: 3\tConfigs: min.insync.replicas=2,retention.ms=86400000`,
  );
  for (let index = 0; index < PARTITIONS / topics; index++) {
    const ids = new Set();
    while (ids.size < 3) ids.add(1 + random.below(BROKERS));
    const isr = [...ids].slice(0, random.below(100) === 0 ? 2 : 3);
    lines.push(
      `\t${name}\tPartition: ${index}\tLeader: ${isr[0]}\tReplicas: ${[...ids]}\tIsr: ${isr}\tElr: \tLastKnownElr: `,
    );
  }
}
writeFileSync(join(folder, "topics.txt"), `${lines.join("\n")}\n`);
console.log(JSON.stringify({ lines: lines.length }));

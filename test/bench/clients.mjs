// Real clients: the pace of a kafkajs service on virtual time, and the start-up and memory of `highwater serve`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Kafka, logLevel, Partitioners } from "kafkajs";

const ROUNDS = 5;
const LOAD_SECONDS = 240;
/** A second's load is 10 requests of 400 records of 1 kB. */
const MESSAGES = Array.from({ length: 400 }, () => ({ value: Buffer.alloc(1000, "x") }));

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1];

async function serve() {
  const startMs = performance.now();
  const child = spawn(process.execPath, [here("../../dist/cli/main.js"), "serve", "--port", "0", "--json"]);
  const [json] = await once(child.stdout, "data");
  child.stderr.resume();
  return { child, startUpMs: performance.now() - startMs, bootstrap: JSON.parse(json).bootstrap };
}

/** The resident size once a second, while one client writes and a group reads. Linux only. */
async function residentMbUnderLoad({ child, bootstrap }) {
  const kafka = new Kafka({ brokers: [bootstrap], logLevel: logLevel.NOTHING });
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  const consumer = kafka.consumer({ groupId: "bench", maxWaitTimeInMs: 100 });
  await producer.connect();
  await producer.send({ topic: "orders", messages: MESSAGES });
  await consumer.subscribe({ topic: "orders" });
  await consumer.run({ eachBatch: async () => {} });
  const sizes = [];
  for (let turn = 0; turn < 10 * LOAD_SECONDS; turn++) {
    await Promise.all([producer.send({ topic: "orders", messages: MESSAGES }), sleep(100)]);
    if (turn % 10 === 0) sizes.push(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1] / 1000);
  }
  await Promise.all([producer.disconnect(), consumer.disconnect()]);
  return sizes;
}

export async function measureClients() {
  const [paces, startUpsMs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const { simulatedMs, wallMs } = JSON.parse(execFileSync(process.execPath, [here("services.mjs")]));
    const { child, startUpMs } = await serve();
    child.kill();
    paces.push(simulatedMs / wallMs);
    startUpsMs.push(startUpMs);
  }
  const server = await serve();
  const sizes = await residentMbUnderLoad(server).finally(() => server.child.kill());
  const [second, last] = [1, 3].map((quarter) =>
    Math.max(...sizes.slice((quarter * LOAD_SECONDS) / 4).slice(0, LOAD_SECONDS / 4)),
  );
  console.log(
    `serve, taking ${LOAD_SECONDS * 4} MB: at most ${Math.round(second)} MB in the second quarter, and ${Math.round(last)} in the last`,
  );
  return [
    ["A mostly idle kafkajs service, times real time", median(paces), ">=", 500],
    ["serve, ms until it listens", median(startUpsMs), "<=", 1000],
    ["serve, memory in the last quarter over the second", last / second, "<=", 1.2],
  ];
}

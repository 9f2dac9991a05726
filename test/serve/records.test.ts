// What becomes of real clients' records: their codecs, their timestamps, and where they are kept.

import { mkdirSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { Kafka, logLevel, Partitioners } from "kafkajs";
import { describe, expect, onTestFinished, test } from "vitest";
import { CODECS } from "../../model/protocol/records.ts";
import { Input } from "../../wire/encoding/bytes.ts";
import { readResponse, requestFrame } from "../../wire/encoding/envelope.ts";
import { FrameReader } from "../../wire/frames.ts";
import { MAIN } from "../support/command.ts";
import { javaRoundTrips, kcatRoundTrips, LINES } from "./round-trip.ts";
import { eventually, servers } from "./support.ts";

const { serve, start, cwd } = servers();
const HOUR_MS = 3_600_000;
const PROMPTLY = ["log.retention.check.interval.ms", "log.initial.task.delay.ms", "log.cleaner.backoff.ms"].flatMap(
  (key) => ["--set", `${key}=100`],
);

async function clientsOf(bootstrap) {
  const kafka = new Kafka({ brokers: [bootstrap], logLevel: logLevel.NOTHING, retry: { initialRetryTime: 20 } });
  const [admin, producer] = [kafka.admin(), kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner })];
  await Promise.all([admin.connect(), producer.connect()]);
  onTestFinished(() => Promise.all([admin.disconnect(), producer.disconnect()]));
  const create = async (topic, config = {}) => {
    const configEntries = Object.entries(config).map(([name, value]) => ({ name, value: `${value}` }));
    await admin.createTopics({ topics: [{ topic, replicationFactor: 3, configEntries }], waitForLeaders: false });
    await eventually(() => admin.listTopics()).toContain(topic);
  };
  const send = async (topic, ...messages) => (await producer.send({ topic, messages }))[0];
  let groupCount = 0;
  const readAll = async (topic) => {
    const [consumer, read] = [kafka.consumer({ groupId: `g${groupCount++}`, maxWaitTimeInMs: 50 }), []];
    await consumer.subscribe({ topic, fromBeginning: true });
    await new Promise((resolve) =>
      consumer.run({
        eachBatch: async ({ batch }) => read.push(...batch.messages) && batch.offsetLag() === "0" && resolve(),
      }),
    );
    await consumer.disconnect();
    return read;
  };
  const startOf = async (topic) => Number((await admin.fetchTopicOffsets(topic))[0].low);
  return { admin, create, send, readAll, startOf };
}

describe("each codec, as the client frames it and as a topic's compression.type has it written anew", () => {
  const topics = CODECS.flatMap((codec, index) => [
    { topic: codec, codec, stored: "producer" },
    { topic: `to-${codec}`, codec: CODECS.at(index - 1), stored: codec },
  ]);
  /** That of the last batch in each topic, from whichever broker has it. A client may leave a tiny one plain. */
  const codecsIn = async (brokers) => {
    const header = { version: 11, correlationId: 0, clientId: "test" };
    const partitions = [{ partition: 0, fetchOffset: 299, partitionMaxBytes: 1e6 }];
    const request = { maxWaitMs: 0, minBytes: 0, topics: topics.map(({ topic }) => ({ topic, partitions })) };
    const codecs = {};
    for (const address of Object.values(brokers)) {
      const [socket, frames] = [connect(Number(address.split(":")[1]), "127.0.0.1"), new FrameReader()];
      socket.write(requestFrame("Fetch", header, request));
      for await (const chunk of socket) {
        const [frame] = frames.push(chunk);
        if (frame === undefined) continue;
        for (const { topic, partitions: own } of readResponse(new Input(frame), "Fetch", header).responses)
          if (own[0].records?.length > 0) codecs[topic] = CODECS[(own[0].records.readInt16BE(21) & 7) - 1];
        break;
      }
    }
    return codecs;
  };
  const expected = Object.fromEntries(topics.map(({ topic }) => [topic, topic.replace("to-", "")]));
  const prepared = async () => {
    const { bootstrap, brokers } = await serve("--memory-budget", "100KB");
    const { create } = await clientsOf(bootstrap);
    await Promise.all(topics.map(({ topic, stored }) => create(topic, { "compression.type": stored })));
    return { bootstrap, brokers };
  };

  test("with kcat", async (context) => {
    const [roundTrip, { bootstrap, brokers }] = [kcatRoundTrips(start, context), await prepared()];
    const read = topics.map(({ topic, codec }) => roundTrip(bootstrap, topic, { "compression.codec": codec }));
    expect(await Promise.all(read)).toEqual(topics.map(() => LINES));
    expect(await codecsIn(brokers)).toEqual(expected);
  });

  test("with the Java client", async (context) => {
    const [roundTrips, { bootstrap, brokers }] = [javaRoundTrips(start, context), await prepared()];
    const settings = topics.map(({ topic, codec }) => [topic, { "compression.type": codec, "batch.size": 200_000 }]);
    expect(await roundTrips(bootstrap, Object.fromEntries(settings))).toEqual(
      Object.fromEntries(topics.map(({ topic }) => [topic, "300"])),
    );
    expect(await codecsIn(brokers)).toEqual(expected);
  });
});

test("a leader checks timestamps, or puts its own in their place, and retention goes by them", async () => {
  const { admin, create, send, readAll, startOf } = await clientsOf((await serve(...PROMPTLY)).bootstrap);
  await Promise.all([
    create("plain", { "retention.ms": 24 * HOUR_MS, "segment.ms": HOUR_MS }),
    create("strict", { "message.timestamp.before.max.ms": HOUR_MS }),
    create("stamped", { "message.timestamp.type": "LogAppendTime" }),
  ]);
  const aged = (hours) => ({ value: `${hours} hours old`, timestamp: Date.now() - hours * HOUR_MS });
  await expect(send("plain", aged(0), aged(-2))).rejects.toMatchObject({ type: "INVALID_TIMESTAMP" });
  await expect(send("strict", aged(0), aged(2))).rejects.toMatchObject({ type: "INVALID_TIMESTAMP" });
  expect(await send("strict", aged(0.5), { value: "undated", timestamp: -1 })).toMatchObject({ baseOffset: "0" });

  const kept = aged(23);
  for (const message of [aged(25), kept]) expect(await send("plain", message)).toMatchObject({ logAppendTime: "-1" });
  await eventually(() => startOf("plain")).toBe(1);
  expect(await readAll("plain")).toMatchObject([{ offset: "1", timestamp: `${kept.timestamp}` }]);

  const { logAppendTime } = await send("stamped", aged(1000), aged(-1000));
  expect(Math.abs(Number(logAppendTime) - Date.now())).toBeLessThan(HOUR_MS);
  expect((await readAll("stamped")).map(({ timestamp }) => timestamp)).toEqual([logAppendTime, logAppendTime]);
  expect(await admin.fetchTopicOffsetsByTimestamp("stamped", logAppendTime)).toEqual([{ partition: 0, offset: "0" }]);
});

describe.runIf(process.platform === "linux")("past the memory budget", () => {
  const numbered = (index) => `${index} `.padEnd(1000, "x");
  const batchOf = (first, key) => Array.from({ length: 500 }, (_, index) => ({ key, value: numbered(first + index) }));

  /** With a temporary folder of its own, after a line of the shell's. */
  async function serveIn(name, line = ":") {
    const folder = join(cwd, name);
    mkdirSync(folder);
    const args = [MAIN, "serve", "--port", "0", "--json", "--memory-budget", "1MB", ...PROMPTLY];
    const server = start("sh", ["-c", `${line}; TMPDIR=${folder} exec "$@"`, "sh", process.execPath, ...args]);
    onTestFinished(() => void server.child.kill());
    await eventually(() => server.output.stdout).toMatch(/^}$/m);
    const descriptors = `/proc/${server.child.pid}/fd`;
    const sizeMbOf = (link) => {
      try {
        return readlinkSync(link).startsWith(folder) ? statSync(link).size / 1e6 : 0;
      } catch {
        // It has been closed since it was listed.
        return 0;
      }
    };
    const diskMb = () => readdirSync(descriptors).reduce((sum, each) => sum + sizeMbOf(join(descriptors, each)), 0);
    return { ...server, folder, diskMb, ...(await clientsOf(JSON.parse(server.output.stdout).bootstrap)) };
  }

  test("records go to files with no name, whose space comes back after compaction, retention and deletion", async () => {
    const { admin, create, send, readAll, diskMb, folder } = await serveIn("roomy");
    const small = { "segment.bytes": 2 ** 20 };
    await Promise.all([
      create("kept"),
      create("deleted"),
      create("compacted", { ...small, "cleanup.policy": "compact", "min.cleanable.dirty.ratio": 0.01 }),
      create("bounded", { ...small, "retention.bytes": 1 }),
    ]);
    for (let first = 0; first < 12_000; first += 500) {
      await send("deleted", ...batchOf(first));
      await send("kept", { value: numbered(first) });
    }
    expect(diskMb()).toBeGreaterThan(10);
    expect(readdirSync(folder)).toEqual([]);
    expect((await readAll("deleted")).filter(({ offset, value }) => `${value}` === numbered(offset))).toHaveLength(
      12_000,
    );
    await admin.deleteTopics({ topics: ["deleted"] });
    await eventually(diskMb).toBeLessThan(1);

    await send("compacted", { key: "once", value: "first", headers: { from: "here" } }, ...batchOf(1, "same"));
    for (let first = 500; first < 12_000; first += 500)
      for (const topic of ["compacted", "bounded"]) await send(topic, ...batchOf(first + 1, "same"));
    await eventually(diskMb).toBeLessThan(5);
    const [first, ...rest] = await readAll("compacted");
    expect([`${first.value}`, `${first.headers.from}`]).toEqual(["first", "here"]);
    expect(rest.length).toBeLessThan(3000);
    expect(rest.filter(({ offset, value }) => `${value}` !== numbered(offset))).toEqual([]);
    expect((await readAll("kept")).map(({ value }) => `${value}`)).toEqual(
      Array.from({ length: 24 }, (_, index) => numbered(500 * index)),
    );
  });

  test("a disk with no room refuses new records, says why, loses none, and takes more once a topic is deleted", async () => {
    const { admin, create, send, readAll, output } = await serveIn("full", "ulimit -f 4096");
    await Promise.all([create("orders"), create("later")]);
    let count = 0;
    const fill = async () => {
      for (; count < 50_000; count += 500) await send("orders", ...batchOf(count));
    };
    await expect(fill()).rejects.toThrow(/Disk error/);
    expect(count).toBeGreaterThan(1000);
    expect(output.stderr).toMatch(/Records cannot be written to .*full \(EFBIG\)/);
    expect((await readAll("orders")).map(({ value }) => `${value}`)).toEqual(
      Array.from({ length: count }, (_, index) => numbered(index)),
    );
    await admin.deleteTopics({ topics: ["orders"] });
    await eventually(() => send("later", ...batchOf(0)).catch(() => "refused")).toMatchObject({ baseOffset: "0" });
  });
});

test("with its heap nearly full it stores nothing more, says why, and still serves what it has", async () => {
  const server = start(process.execPath, ["--max-old-space-size=200", MAIN, "serve", "--port", "0", "--json"]);
  onTestFinished(() => void server.child.kill());
  await eventually(() => server.output.stdout).toMatch(/^}$/m);
  const { admin, send } = await clientsOf(JSON.parse(server.output.stdout).bootstrap);
  await send("orders", { value: "kept" });
  const fill = async () => {
    for (let count = 0; count < 200; count++)
      await admin.createTopics({
        topics: [{ topic: `t${count}`, numPartitions: 200 }],
        waitForLeaders: false,
        timeout: 25_000,
      });
  };
  await expect(fill()).rejects.toThrow("Closed connection");
  // The connection's end may arrive before the line that explains it.
  await eventually(() => server.output.stderr).toContain("Node's heap is nearly full");
  expect(await admin.fetchTopicOffsets("orders")).toMatchObject([{ low: "0", high: "1" }]);
});

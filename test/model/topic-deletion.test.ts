import { describe, expect, test } from "vitest";
import { cluster, observe } from "../support/observe.ts";

const DELETE = { at: "5s", do: "delete-topic", topic: "t" };
const CREATE = { at: "15s", do: "create-topic", topic: "t", replicas: [1, 2, 3] };
const GROUP = { "group.id": "g", "auto.offset.reset": "earliest", "auto.commit.interval.ms": 500 };
const deleting = (release, { config, ...rest }) =>
  observe(
    cluster(release, {
      config: {
        "delete.topic.enable": true,
        "auto.create.topics.enable": false,
        "offsets.topic.num.partitions": 1,
        ...config,
      },
      ...rest,
    }),
  );
const filesOn = (broker, at) => ({ at, partition: "t-0", broker });
const hasLog = ({ inspections }) => inspections.map(({ segments }) => segments.length > 0);

describe.each(["0.8.2", "0.11.0", "2.8", "4.1"])("on %s", (release) => {
  test("the topic and its logs go, and what was in them is not counted as lost", () => {
    const run = deleting(release, {
      faults: [DELETE],
      inspect: [filesOn(1, "4s"), filesOn(1, "8s"), filesOn(3, "8s")],
    });
    expect(hasLog(run)).toEqual([true, false, false]);
    expect(run.on("topic-deleted")).toHaveLength(1);
    expect(run.results.filter(({ at, error }) => at > 6 && error === "NONE")).toEqual([]);
    expect(run.kinds).toEqual([]);
  });

  test("a topic made again under that name starts at offset 0", () => {
    const run = deleting(release, { producer: { start: "16s" }, faults: [DELETE, CREATE] });
    expect(run.results[0]).toMatchObject({ error: "NONE", offset: 0 });
  });

  test("a broker that was down deletes its replica when it returns", () => {
    const run = deleting(release, {
      duration: "40s",
      faults: [{ at: "2s", do: "stop", target: "broker-3", for: "20s" }, DELETE],
      inspect: [filesOn(3, "1s"), filesOn(3, "39s")],
    });
    expect(hasLog(run)).toEqual([true, false]);
  });
});

test("on ZooKeeper a dead broker holds the name, and on KRaft it does not", () => {
  const faults = [{ at: "2s", do: "stop", target: "broker-3" }, DELETE, { ...CREATE, replicas: [1, 2] }];
  const partitionsAfter = (release) =>
    deleting(release, { faults, inspect: [{ at: "20s", topic: "t" }] }).inspections[0].partitions;
  expect(partitionsAfter("2.8").map(({ replicas }) => replicas)).not.toContainEqual([1, 2]);
  expect(partitionsAfter("4.1").map(({ replicas }) => replicas)).toEqual([[1, 2]]);
});

test("a move holds the deletion up, through a change of controller too", () => {
  const run = deleting("2.8", {
    brokers: 5,
    faults: [
      { at: "1s", do: "delay", target: "broker-5", requests: ["Fetch"], for: "14s" },
      { at: "2s", do: "reassign", partition: "t-0", replicas: [1, 2, 5] },
      DELETE,
      { at: "8s", do: "move-controller" },
    ],
    inspect: [filesOn(1, "14s"), filesOn(1, "25s")],
  });
  expect(hasLog(run)).toEqual([true, false]);
});

test("with deletion off, 0.8.2 keeps the mark, which hides the topic after a failover", () => {
  const isHidden = (release) =>
    deleting(release, {
      config: { "delete.topic.enable": false },
      faults: [DELETE, { at: "8s", do: "move-controller" }],
    })
      .requests("UpdateMetadata")
      .some(({ deletedTopics }) => deletedTopics.includes("t"));
  expect(["0.8.2", "0.10.2"].map(isHidden)).toEqual([true, false]);
});

test.each(["0.11.0", "2.8", "4.1"])("on %s a live group's commits do not bring its offsets back", (release) => {
  const run = deleting(release, {
    consumers: { c: { topic: "t", config: GROUP } },
    producer: { records: 30 },
    faults: [{ ...DELETE, at: "6s" }],
    inspect: ["5.9s", "12s"].map((at) => ({ at, group: "g" })),
  });
  expect(run.inspections[0].text).toMatch(/g +t +0 +30 /);
  expect(run.inspections[1].text).not.toMatch(/ 30 /);
  expect(run.responses("OffsetCommit").filter(({ at, error }) => at > 6.5 && error === "NONE")).toEqual([]);
});

test("a producer that knew a later epoch writes to the new topic only if it knows topic ids", () => {
  const writesAgain = (release) =>
    deleting(release, {
      producer: { config: { "max.block.ms": 1000, "delivery.timeout.ms": 2000, "request.timeout.ms": 1000 } },
      faults: [{ at: "1s", do: "stop", target: "broker-1", for: "1s" }, DELETE, CREATE],
    }).results.some(({ at, error }) => at > 15 && error === "NONE");
  expect(["0.11.0", "2.3", "2.8"].map(writesAgain)).toEqual([true, false, true]);
});

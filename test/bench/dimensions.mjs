// Each way in which a scenario can grow. `size` is the one that the benchmark takes once and ten times.

const named = (count, stem, specOf) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${stem}${index}x`, specOf(index)]));
const group = (id, topic, config) => ({
  topic,
  config: { "group.id": id, "auto.offset.reset": "earliest", ...config },
});
const CRASH = { at: "4s", do: "kill", target: "broker-2", for: "3s" };

function scenarioOf({ partitions = 3, replicas = 3, topics = { t: { partitions, replicas } }, ...rest }) {
  const { producer, consumer, ...fields } = rest;
  const topic = Object.keys(topics);
  return {
    release: "4.1",
    duration: "10s",
    config: { "offsets.topic.num.partitions": 3 },
    topics,
    producers: { p: { topic, keys: 100_000, ...producer } },
    consumers: { c: { ...group("g", topic, consumer?.config), instances: consumer?.instances ?? 1 } },
    ...fields,
  };
}

const manyTopics = (count, release) =>
  scenarioOf({ release, topics: named(count, "t", () => ({ replicas: 3 })), producer: { rate: count / 5 } });

export const DIMENSIONS = {
  "partitions of one topic": { size: 1000, scenarioOf: (partitions) => scenarioOf({ partitions, brokers: 12 }) },
  "partitions that stall": {
    size: 150,
    scenarioOf: (partitions) =>
      scenarioOf({
        partitions,
        replicas: 1,
        maxOutage: "1s",
        producer: { partition: "all", rate: partitions / 2 },
        faults: [CRASH],
      }),
  },
  "partitions that are cut and deleted": {
    size: 100,
    scenarioOf: (partitions) =>
      scenarioOf({
        partitions,
        producer: {
          partition: "all",
          rate: partitions / 2,
          records: 3 * partitions,
          config: { acks: 1, "linger.ms": 500 },
        },
        faults: [
          { at: "1s", do: "partition", target: "broker-2", from: "brokers", for: "12s" },
          { at: "16s", do: "delete-topic", topic: "t" },
        ],
        duration: "18s",
      }),
  },
  "partitions of a KIP-848 group": {
    size: 150,
    scenarioOf: (partitions) =>
      scenarioOf({ partitions, consumer: { instances: 2, config: { "group.protocol": "consumer" } } }),
  },
  "topics on KRaft": { size: 100, scenarioOf: (count) => manyTopics(count, "4.1") },
  "topics on ZooKeeper": { size: 100, scenarioOf: (count) => manyTopics(count, "2.8") },
  brokers: { size: 12, scenarioOf: (brokers) => scenarioOf({ brokers, partitions: 60, faults: [CRASH] }) },
  replicas: { size: 3, scenarioOf: (replicas) => scenarioOf({ brokers: 30, partitions: 60, replicas }) },
  groups: {
    size: 15,
    scenarioOf: (count) => scenarioOf({ partitions: 30, consumers: named(count, "c", (id) => group(`g${id}`, "t")) }),
  },
  members: { size: 15, scenarioOf: (instances) => scenarioOf({ partitions: 150, consumer: { instances } }) },
  producers: { size: 15, scenarioOf: (instances) => scenarioOf({ partitions: 30, producer: { instances } }) },
  faults: {
    size: 10,
    scenarioOf: (count) =>
      scenarioOf({
        duration: `${2 * count + 5}s`,
        faults: Array.from({ length: count }, (_, index) => ({
          at: `${2 * index + 4}s`,
          do: "kill",
          target: "c",
          for: "1s",
        })),
      }),
  },
  records: { size: 3000, scenarioOf: (count) => scenarioOf({ producer: { rate: count / 10 } }) },
  "commits that queue up": {
    size: 1000,
    scenarioOf: (count) =>
      scenarioOf({
        duration: `${500 + count}ms`,
        config: { "group.initial.rebalance.delay.ms": 0, "offsets.topic.num.partitions": 3 },
        consumer: { config: { "auto.commit.interval.ms": 0 } },
      }),
  },
  duration: { size: 60, scenarioOf: (seconds) => scenarioOf({ duration: `${seconds}s` }) },
};

/** 3,000 partitions and 50 groups of three, for ten minutes at 1,000 records a second. */
export const MID_SIZE_CLUSTER = {
  release: "4.1",
  duration: "600s",
  brokers: 12,
  topics: named(50, "t", () => ({ partitions: 60, replicas: 3 })),
  producers: named(50, "p", (id) => ({ topic: `t${id}x`, rate: 20, keys: 1000 })),
  consumers: named(50, "c", (id) => ({ ...group(`g${id}`, `t${id}x`), instances: 3 })),
  faults: [{ at: "20s", do: "kill", target: "broker-2", for: "20s" }],
};

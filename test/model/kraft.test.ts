import { describe, expect, test } from "vitest";
import { resolveSwitches } from "../../model/config/switches.ts";
import { ClusterControl } from "../../model/kraft/cluster-control.ts";
import { MetadataImage } from "../../model/kraft/image.ts";
import { changePartition } from "../../model/kraft/partition-change.ts";
import { ReplicationControl } from "../../model/kraft/replication-control.ts";
import { TopicControl } from "../../model/kraft/topic-control.ts";
import { cluster, observe } from "../support/observe.ts";

const run = (release, faults, rest = {}) => observe(cluster(release, { producer: { rate: 2 }, faults, ...rest }));
const texts = (result) => result.states("t-0").map(({ text }) => text);

describe.each(["3.9", "4.1"])("a broker on %s", (release) => {
  test("that crashes is fenced after its session, and its next process is refused until then", () => {
    const result = run(release, [{ at: "5s", do: "kill", target: "broker-1", for: "1s" }]);
    expect(texts(result)).toEqual(["1/0/1,2,3", "2/1/2,3", "2/1/2,3,1"]);
    expect(result.states("t-0")[1].at).toBeGreaterThan(12);
    expect(result.responses("BrokerRegistration", { error: "DUPLICATE_BROKER_REGISTRATION" })).not.toEqual([]);
  });

  test("that is stopped hands over before it goes", () => {
    const result = run(release, [{ at: "5s", do: "stop", target: "broker-1", for: "15s" }]);
    expect(result.states("t-0")[1]).toMatchObject({ text: "2/1/2,3", at: expect.closeTo(5, 0) });
    expect(result.on("exit")[0].at).toBeGreaterThan(result.on("become-leader", { node: "broker-2" })[0].at);
    expect(result.on("unclean-shutdown")).toEqual([]);
  });

  test("that cannot read the metadata log goes on leading, and commits nothing once it is replaced", () => {
    const result = run(release, [{ at: "5s", do: "partition", target: "broker-1", from: "controllers", for: "20s" }]);
    expect(result.on("become-leader", { node: "broker-2" })[0].at).toBeLessThan(16);
    expect(result.on("become-follower", { node: "broker-1" })[0].at).toBeGreaterThan(25);
    expect(result.kinds).toEqual([]);
  });

  test("gives up its replica in the same record that brings the last new one into the ISR", () => {
    const result = run(release, [{ at: "5s", do: "reassign", partition: "t-0", replicas: [4, 2, 3] }]);
    expect(texts(result)).toEqual(["1/0/1,2,3", "1/0/1,2,3", "4/1/2,3,4"]);
    expect([result.on("replica-deleted").map(({ node }) => node), result.kinds]).toEqual([["broker-1"], []]);
  });
});

test("a leaderless partition cannot be given back a replica that is still among its eligible leaders", () => {
  const faults = [
    { at: "2s", do: "stop", target: "broker-2", for: "20s" },
    { at: "6s", do: "reassign", partition: "t-0", replicas: [3, 2] },
    { at: "8s", do: "stop", target: "broker-3", for: "14s" },
    { at: "13s", do: "reassign", partition: "t-0", replicas: [1, 2], optional: true },
  ];
  const result = run("4.4", faults, { topic: { replicas: [[1, 2]], config: { "min.insync.replicas": 2 } } });
  expect(result.responses("AlterPartitionReassignments")[1].results).toEqual([
    { partition: "t-0", error: "UNKNOWN_SERVER_ERROR" },
  ]);
  expect(result.kinds).toEqual([]);
});

test("a late heartbeat from a broker's start has it fenced until its next", () => {
  const result = run("4.4", [
    { at: "2s", do: "kill", target: "broker-1", for: "12s" },
    { at: "13s", do: "delay", target: "broker-1", requests: ["BrokerHeartbeat"], count: 1, for: "8s" },
  ]);
  const isLate = ({ at, brokerId }) => at > 21 && brokerId === 1;
  expect(result.on("broker-unregistered").filter(isLate)).toHaveLength(1);
  expect(result.on("broker-registered").filter(isLate)).toHaveLength(1);
  expect(result.kinds).toEqual([]);
});

test.each([
  ["4.2", [1, 2]],
  ["4.3", [1, 2, 3, 4]],
])("on %s, a move that takes away a replica that is still being added leaves %j", (release, replicas) => {
  const moving = { replicas: [1, 2, 3, 4], addingReplicas: [4], removingReplicas: [], leader: 1, isr: [1, 2, 3] };
  const rules = { switches: resolveSwitches(release), minIsr: 1, isAcceptableLeader: () => true };
  expect(changePartition(moving, { election: "online", removingReplicas: [3, 4] }, rules).replicas).toEqual(replicas);
});

test.each([
  ["2.8", true],
  ["3.9", false],
])("below min ISR on %s, acks=1 records are committed: %s", (release, areCommitted) => {
  const result = run(release, [{ at: "5s", do: "stop", target: ["broker-2", "broker-3"] }], {
    topic: { config: { "min.insync.replicas": 2 } },
    producer: { config: { acks: 1 } },
  });
  const isInOutage = ({ at }) => at > 10 && at < 30;
  expect(result.results.filter(isInOutage).every(({ error }) => error === "NONE")).toBe(true);
  expect(result.on("high-watermark", { node: "broker-1" }).some(isInOutage)).toBe(areCommitted);
});

describe("the controller's choice, with min ISR 2", () => {
  const START = {
    replicas: [1, 2, 3],
    removingReplicas: [],
    addingReplicas: [],
    leader: 1,
    isr: [1, 2, 3],
    elr: [],
    lastKnownLeader: -1,
    leaderEpoch: 0,
    partitionEpoch: 0,
  };
  const change = (before, wanted, active) =>
    changePartition(
      { ...START, ...before },
      { election: "online", ...wanted },
      {
        switches: { eligibleLeaderReplicas: true, noEpochBumpOnShrink: true, lastKnownLeaderMustBeActive: true },
        minIsr: 2,
        isAcceptableLeader: (id) => active.includes(id),
      },
    );
  const LEADERLESS = { leader: -1, isr: [], lastKnownLeader: 1 };

  // biome-ignore format: a table
  test.each([
    ["one that leaves a full ISR is not eligible", {}, { isr: [1, 2] }, [1, 2], { elr: [], leaderEpoch: 0 }],
    ["one that leaves it short is", { isr: [1, 2] }, { isr: [1] }, [1], { elr: [2] }],
    ["the last member leaves too", { isr: [1], elr: [2] }, { isr: [] }, [], { ...LEADERLESS, elr: [1, 2] }],
    ["an eligible replica is elected", { ...LEADERLESS, elr: [1, 2] }, {}, [2, 3], { leader: 2, isr: [2], elr: [1] }],
    ["an unclean shutdown ends eligibility", { ...LEADERLESS, elr: [1, 2] }, { uncleanBrokerId: 1 }, [], { leader: -1, elr: [2] }],
    ["the last leader waits while another is eligible", { ...LEADERLESS, elr: [2] }, {}, [1, 3], undefined],
    ["and leads when none is", LEADERLESS, {}, [1, 3], { leader: 1, isr: [1] }],
    ["nobody else does", LEADERLESS, {}, [2, 3], undefined],
    ["but for an unclean election", { ...LEADERLESS, elr: [2] }, { election: "unclean" }, [3], { leader: 3, elr: [] }],
    ["a full ISR empties the ELR", { isr: [1], elr: [2] }, { isr: [1, 3] }, [1, 3], { elr: [] }],
  ])("%s", (_, before, wanted, active, after) => {
    expect(change(before, wanted, active)).toEqual(after && expect.objectContaining(after));
  });
});

describe.each(["0.10.2", "2.8", "4.1"])("a rolling restart on %s", (release) => {
  const roll = (duration) => run(release, [{ at: "2s", do: "rolling-restart", downtime: "2s" }], { duration });

  test("never has two replicas out of the ISR", () => {
    const result = roll("70s");
    expect(result.on("exit").map(({ node }) => node)).toEqual(["broker-1", "broker-2", "broker-3", "broker-4"]);
    expect(Math.min(...result.on("partition-state").map(({ state }) => state.isr.length))).toBe(2);
    expect([result.unfiredFaults, result.kinds]).toEqual([[], []]);
  });

  test("says so if the run ends first", () => {
    expect(roll("4s").unfiredFaults).toEqual([{ index: 0, reason: expect.stringContaining("every node") }]);
  });
});

test.each([
  [{ controllers: [1, 9] }, /unknown broker 9/],
  [{ controllers: [] }, /at least one controller/],
  [{ controllers: [1, 2] }, /must be one of "controllers"/],
  [{ faults: [{ at: "1s", do: "kill", target: "controller-4" }] }, /unknown target/],
  [{ faults: [{ at: "1s", do: "wipe", target: "controllers" }] }, /cannot be wiped/],
])("%j is refused", (fields, message) => expect(() => run("4.1", [], fields)).toThrow(message));

test.each([
  ["4.1", [1, 2]],
  ["4.4", [1, 2, 3]],
])("on %s, taking back a replica that is still being added leaves the replicas at %j", (release, replicas) => {
  const faults = [
    { at: "1s", do: "stop", target: "broker-3", for: "9s" },
    { at: "5s", do: "reassign", partition: "t-0", replicas: [1, 3] },
    { at: "7s", do: "reassign", partition: "t-0", replicas: [1, 2], optional: true },
  ];
  const result = run(release, faults, { topic: { replicas: [[1, 2]] } });
  expect(result.on("assignment", { topic: "t" }).at(-1).replicas).toEqual([replicas]);
});

describe("a 4.4 controller whose one partition is on broker 1 alone", () => {
  const start = () => {
    const image = new MetadataImage();
    const ignore = () => undefined;
    const term = {
      image,
      leader: { epoch: 1, nextOffset: 0 },
      own: (timer) => timer,
      write: (record) => {
        term.leader.nextOffset++;
        image.replay(record);
      },
      environment: {
        context: { nowUs: 0, emit: ignore, probe: ignore, timer: () => ({ armed: true, setIn: ignore }) },
        config: { "broker.session.timeout.ms": 9000 },
        switches: resolveSwitches("4.4"),
        features: { levels: {} },
        dynamicConfig: { logConfigOf: () => ({ minInsyncReplicas: 1 }) },
      },
    };
    const replication = new ReplicationControl(term);
    const brokers = new ClusterControl(term, replication);
    const join = (incarnationId, directoryId) => {
      const request = { brokerId: 1, incarnationId, directoryId, previousBrokerEpoch: -1, supportedLevels: {} };
      const { brokerEpoch } = brokers.register(request);
      brokers.heartbeat({ brokerId: 1, brokerEpoch, currentMetadataOffset: term.leader.nextOffset });
      return brokerEpoch;
    };
    join(1, 10);
    new TopicControl(term, replication).handle({
      api: "CreateTopics",
      topic: { name: "t", partitions: 1, replicas: [[1]], config: {} },
    });
    brokers.unregister(1);
    return { replication, join, state: () => image.partitions.get("t-0") };
  };

  test("keeps it as an eligible leader when it is unregistered, but not when it registers anew", () => {
    const { join, state } = start();
    expect(state()).toMatchObject({ leader: -1, elr: [1] });
    join(2, 11);
    expect(state()).toMatchObject({ leader: -1, elr: [] });
  });

  test("elects it on the second report of a new directory", () => {
    const { replication, join, state } = start();
    const report = { brokerId: 1, brokerEpoch: join(2, 11), directoryId: 11, partitions: ["t-0"] };
    replication.assignDirectory(report);
    expect(state().leader).toBe(-1);
    replication.assignDirectory(report);
    expect(state().leader).toBe(1);
  });
});

test.each([
  ["3.9", true],
  ["4.0", false],
])("a 4.0 voter that loses its leader, beside one on %s, raises the epoch: %s", (release, isRaised) => {
  const result = observe({
    release: "3.9",
    duration: "12s",
    brokers: 1,
    topics: { t: { replicas: [[1]] } },
    controllers: [{ release: "4.0" }, { release: "4.0" }, { release }],
    faults: [{ at: "2s", do: "partition", target: "controller-2", from: "controller-1", for: "6s" }],
  });
  const roles = result.on("quorum-role", { node: "controller-2" }).filter(({ at }) => at > 2 && at < 8);
  expect(roles[0].role).toBe("prospective");
  expect(roles[1].role === "candidate").toBe(isRaised);
});

test("an image knows which partitions their first replica does not lead", () => {
  const image = new MetadataImage();
  const imbalancedAfter = (record) => {
    image.replay(record);
    return [...image.imbalanced];
  };
  const ledBy = (leader, partitionEpoch) => ({
    type: "Partition",
    partition: "t-0",
    replicas: [1, 2],
    leader,
    partitionEpoch,
  });
  const topic = { name: "t", topicId: 1 };
  const records = [
    { type: "Topic", ...topic },
    ledBy(2, 0),
    ledBy(1, 1),
    ledBy(-1, 2),
    { type: "RemoveTopic", ...topic },
  ];
  expect(records.map(imbalancedAfter)).toEqual([[], ["t-0"], [], ["t-0"], []]);
});

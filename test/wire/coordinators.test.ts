// Requests that no well-behaved client sends get Kafka's errors, and leave a coordinator's state sound.
import fc from "fast-check";
import { expect, test } from "vitest";
import { ERRORS } from "../../model/protocol/errors.ts";
import { subscription } from "./samples.ts";
import { broker, clusterInfoOf } from "./support.ts";

const errorOf = ({ errorCode }) => Object.keys(ERRORS).find((name) => ERRORS[name][0] === errorCode);

/** Each request has a connection of its own, so one that is held does not delay the next. */
function coordinator(release, config = {}, scenario = {}) {
  const { connect, wait, cluster } = broker(release, { topics: { orders: { partitions: 3 } }, config, ...scenario });
  const ranges = clusterInfoOf(release).apiRanges;
  const ask = (api, request, version = ranges[api][1]) => connect().speak(api, version, request, 20);
  for (const keyType of [0, 1]) ask("FindCoordinator", { key: "g", keyType }, 1);
  wait(2000);
  return { ask, wait, cluster };
}

const join = (memberId, groupInstanceId, name = "range") => ({
  groupId: "g",
  memberId,
  groupInstanceId,
  sessionTimeoutMs: 6000,
  rebalanceTimeoutMs: 3000,
  protocolType: "consumer",
  protocols: [{ name, metadata: subscription }],
});
const offsets = (committedOffset) => [{ name: "orders", partitions: [{ partitionIndex: 0, committedOffset }] }];
const beat = { groupId: "g", rebalanceTimeoutMs: 3000, subscribedTopicNames: ["orders"], topicPartitions: [] };

test("an id that was handed to a dynamic member cannot be used with an instance id", () => {
  const { ask } = coordinator("4.1");
  const { memberId } = ask("JoinGroup", join("", null));
  expect(errorOf(ask("JoinGroup", join(memberId, "a")))).toBe("UNKNOWN_SERVER_ERROR");
});

test("a static member cannot join under another member's id", () => {
  const { ask } = coordinator("4.1");
  const joinAs = (instanceId) => ask("ConsumerGroupHeartbeat", { ...beat, memberId: "m", memberEpoch: 0, instanceId });
  expect(["a", "b"].map(joinAs).map(errorOf)).toEqual(["NONE", "FENCED_INSTANCE_ID"]);
});

test("a fenced producer's commit does not undo its successor's", () => {
  const { ask } = coordinator("4.1", { "transaction.partition.verification.enable": false });
  const [zombie, successor] = [1, 2].map(() => ({
    ...ask("InitProducerId", { transactionalId: "t", transactionTimeoutMs: 60_000 }),
    transactionalId: "t",
    groupId: "g",
  }));
  const commit = (producer, offset) =>
    errorOf(ask("TxnOffsetCommit", { ...producer, topics: offsets(offset) }, 3).topics[0].partitions[0]);
  ask("AddOffsetsToTxn", successor);
  expect([commit(successor, 7), commit(zombie, 3)]).toEqual(["NONE", "INVALID_PRODUCER_EPOCH"]);
  ask("EndTxn", { ...successor, committed: true }, 3);
  const { topics } = ask("OffsetFetch", { groupId: "g", topics: [{ name: "orders", partitionIndexes: [0] }] }, 7);
  expect(topics[0].partitions[0].committedOffset).toBe(7);
});

test("a producer that has its new epoch waits while the last transaction's markers are written", () => {
  const topics = { orders: { replicas: [[2]] }, __transaction_state: { replicas: [[1]] } };
  const { ask, cluster } = coordinator("4.3", {}, { brokers: 2, topics });
  cluster.node("broker-2").host.kill();
  const ids = { transactionalId: "t", groupId: "g" };
  const first = { ...ask("InitProducerId", { ...ids, transactionTimeoutMs: 60_000 }), ...ids };
  ask(
    "AddPartitionsToTxn",
    {
      v3AndBelowTransactionalId: "t",
      v3AndBelowProducerId: first.producerId,
      v3AndBelowProducerEpoch: first.producerEpoch,
      v3AndBelowTopics: [{ name: "orders", partitions: [0] }],
    },
    3,
  );
  const second = { ...ask("EndTxn", { ...first, committed: true }), ...ids };
  expect(second.producerEpoch).toBe(first.producerEpoch + 1);
  const answers = [
    ask("EndTxn", { ...second, committed: false }),
    ask("EndTxn", { ...first, committed: false }),
    ask("AddOffsetsToTxn", first),
  ];
  expect(answers.map(errorOf)).toEqual(Array(3).fill("CONCURRENT_TRANSACTIONS"));
});

test("a new producer has no start time left from its predecessor's transaction", () => {
  const { ask } = coordinator("4.3");
  const ids = { transactionalId: "t", groupId: "g" };
  const init = () => ({ ...ask("InitProducerId", { ...ids, transactionTimeoutMs: 60_000 }), ...ids });
  const startMs = () =>
    Number(ask("DescribeTransactions", { transactionalIds: ["t"] }).transactionStates[0].transactionStartTimeMs);
  const first = init();
  ask("AddOffsetsToTxn", first);
  ask("EndTxn", { ...first, committed: true });
  expect(startMs()).toBeGreaterThan(0);
  const second = init();
  expect(startMs()).toBe(-1);
  ask("EndTxn", { ...second, committed: false });
  expect(startMs()).toBeGreaterThan(0);
});

test("a transaction's offsets are checked against the group unless they name no member at all", () => {
  const { ask } = coordinator("4.1", { "transaction.partition.verification.enable": false });
  const ids = { transactionalId: "t", groupId: "g" };
  const producer = { ...ask("InitProducerId", { ...ids, transactionTimeoutMs: 60_000 }), ...ids };
  const commit = (generationId, memberId, groupInstanceId = null) => {
    const request = {
      ...producer,
      generationIdOrMemberEpoch: generationId,
      memberId,
      groupInstanceId,
      topics: offsets(1),
    };
    return errorOf(ask("TxnOffsetCommit", request, 3).topics[0].partitions[0]);
  };
  expect([commit(1, "m"), commit(-1, "m")]).toEqual(["ILLEGAL_GENERATION", "NONE"]);
  ask("JoinGroup", join("", "a"));
  expect([commit(-1, "", "a"), commit(-1, "")]).toEqual(["FENCED_INSTANCE_ID", "NONE"]);
});

test("of the static members that return, only the leader is told to skip the assignment", () => {
  const { ask } = coordinator("4.1");
  const { memberId } = ask("JoinGroup", join("", "a"));
  ask("JoinGroup", join("", "b"));
  const leader = ask("JoinGroup", join(memberId, "a"));
  ask("SyncGroup", { ...leader, groupId: "g", groupInstanceId: "a", assignments: [] }, 3);
  expect(["b", "a"].map((id) => ask("JoinGroup", join("", id)).skipAssignment)).toEqual([false, true]);
});

const APIS = {
  JoinGroup: ({ memberId, instanceId, flag }) => [join(memberId, instanceId, flag ? "range" : "sticky")],
  SyncGroup: (member) => [{ ...member, assignments: [] }, 3],
  Heartbeat: (member) => [member],
  LeaveGroup: (member) => [{ groupId: "g", members: [member] }],
  OffsetCommit: (member) => [{ ...member, generationIdOrMemberEpoch: member.generationId, topics: offsets(1) }, 9],
  ConsumerGroupHeartbeat: ({ memberId, instanceId, generationId, flag }) => [
    { ...beat, memberId: memberId || `m${generationId}`, instanceId, memberEpoch: flag ? 0 : generationId },
  ],
  InitProducerId: (_, producer) => [{ ...producer, transactionTimeoutMs: 2000 }],
  AddOffsetsToTxn: (_, producer) => [{ ...producer, groupId: "g" }],
  TxnOffsetCommit: (member, producer) => [
    { ...member, ...producer, generationIdOrMemberEpoch: member.generationId, topics: offsets(2) },
    member.flag ? 3 : undefined,
  ],
  EndTxn: ({ flag, instanceId }, producer) => [{ ...producer, committed: flag }, instanceId === null ? 3 : undefined],
  DeleteGroups: () => [{ groupsNames: ["g"] }],
};

test.each(["3.9", "4.1", "4.4"])(
  "on %s no sequence of requests with stale or borrowed ids stops the broker",
  (release) => {
    const step = fc.record({
      api: fc.constantFrom(...Object.keys(APIS)),
      member: fc.nat(3),
      instanceId: fc.constantFrom(null, null, "a", "b"),
      drift: fc.constantFrom(0, 0, 0, 0, -1, 1, -2),
      flag: fc.boolean(),
      waitMs: fc.constantFrom(0, 0, 0, 0, 0, 4000),
    });
    const granted = new Set();
    const run = (steps) => {
      const { ask, wait } = coordinator(release);
      const members = [];
      let producer = { producerId: -1, producerEpoch: -1 };
      for (const { api, member, instanceId, drift, flag, waitMs } of steps) {
        const [memberId, epoch] = members.at(-1 - member) ?? ["", -1];
        const [request, version] = APIS[api](
          { groupId: "g", memberId, instanceId, groupInstanceId: instanceId, generationId: epoch + drift, flag },
          { ...producer, transactionalId: "t", producerEpoch: producer.producerEpoch + drift },
        );
        const answer = ask(api, request, version);
        if (answer?.errorCode === 0) granted.add(api);
        if (answer?.memberId) members.push([answer.memberId, answer.generationId ?? answer.memberEpoch]);
        if (answer?.producerId >= 0) producer = answer;
        wait(waitMs);
      }
      expect(errorOf(ask("ListGroups", {}))).toBe("NONE");
    };
    fc.assert(fc.property(fc.array(step, { minLength: 60, maxLength: 60 }), run), { numRuns: 30, seed: 1 });
    expect([...granted]).toEqual(expect.arrayContaining(["JoinGroup", "SyncGroup", "AddOffsetsToTxn", "EndTxn"]));
  },
);

function decides(name, outcome, { off, on }) {
  test(`${name} decides the answer`, () => {
    expect([false, true].map((isOn) => outcome({ [name]: isOn }))).toEqual([off, on]);
  });
}

decides(
  "unsubscribedRevokedAtOnce",
  (switches) => {
    const { ask } = coordinator("4.3", {}, { switches });
    const { memberEpoch, assignment } = ask("ConsumerGroupHeartbeat", { ...beat, memberId: "m", memberEpoch: 0 });
    const dropping = { ...beat, ...assignment, memberId: "m", memberEpoch, subscribedTopicNames: [] };
    return ask("ConsumerGroupHeartbeat", dropping).assignment.topicPartitions.length;
  },
  { off: 1, on: 0 },
);

test("a static member that has returned holds its partitions from epoch 0", () => {
  const { ask, wait } = coordinator("4.3");
  const beatAs = (memberId, memberEpoch) =>
    ask("ConsumerGroupHeartbeat", { ...beat, memberId, memberEpoch, instanceId: "a" });
  beatAs("first", 0);
  beatAs("first", -2);
  wait(1500);
  expect(beatAs("second", 0).memberEpoch).toBeGreaterThan(0);
  const commit = { groupId: "g", memberId: "second", generationIdOrMemberEpoch: 0, topics: offsets(1) };
  expect(errorOf(ask("OffsetCommit", commit, 9).topics[0].partitions[0])).toBe("NONE");
});

test("a static member whose return cannot be stored keeps its old session timeout", () => {
  const topics = { orders: {}, __consumer_offsets: { replicas: [[1, 2]], config: { "min.insync.replicas": 2 } } };
  const config = { "group.initial.rebalance.delay.ms": 0, "offsets.topic.num.partitions": 1 };
  const { ask, wait, cluster } = coordinator("3.9", config, { brokers: 2, topics });
  const { memberId, generationId } = ask("JoinGroup", join("", "a"));
  const member = { groupId: "g", memberId, generationId, groupInstanceId: "a" };
  expect(errorOf(ask("SyncGroup", { ...member, assignments: [] }, 3))).toBe("NONE");
  cluster.node("broker-2").host.process.terminate();
  wait(3000);
  expect(errorOf(ask("JoinGroup", { ...join("", "a"), sessionTimeoutMs: 60_000 }))).toBe("COORDINATOR_NOT_AVAILABLE");
  wait(7000);
  expect(errorOf(ask("Heartbeat", member))).toBe("UNKNOWN_MEMBER_ID");
});

test.each(["3.9", "4.3"])("on %s a deleted group does not come back when its log is loaded", (release) => {
  const { ask, wait, cluster } = coordinator(release);
  const groups = () => ask("ListGroups", {}).groups.map(({ groupId }) => groupId);
  for (const groupId of ["g", "kept"])
    ask("OffsetCommit", { groupId, memberId: "", generationIdOrMemberEpoch: -1, topics: offsets(1) }, 9);
  expect(groups().sort()).toEqual(["g", "kept"]);
  ask("DeleteGroups", { groupsNames: ["g"] });
  const { host } = cluster.node("broker-1");
  host.kill();
  host.start();
  wait(20_000);
  expect(groups()).toEqual(["kept"]);
});

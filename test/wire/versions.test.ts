// What today's versions of the requests bring. The table's own encoder speaks for the client here.
import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { advertisedRangesOf } from "../../model/config/api-versions.ts";
import { RELEASES } from "../../model/config/releases.ts";
import { ERRORS } from "../../model/protocol/errors.ts";
import { unstampedBatch } from "../../model/protocol/records.ts";
import { CLUSTER_ID } from "../../wire/apis/api.ts";
import { APIS, offeredBy } from "../../wire/codec.ts";
import { API_NAMES } from "../../wire/encoding/kafka-messages.ts";
import { encodeBatch } from "../../wire/encoding/record-batch.ts";
import { broker, clusterInfoOf, EPOCH_MS } from "./support.ts";

const STRANGE_ID = "AQEBAQEBAQEBAQEBAQEBAQ";
const errorOf = ({ errorCode }) => Object.keys(ERRORS).find((name) => ERRORS[name][0] === errorCode);
const rangesIn = (keys) =>
  Object.fromEntries(keys.map((each) => [API_NAMES[each.apiKey], [each.minVersion, each.maxVersion]]));

/** A client of one broker, which speaks the newest version of each request unless it is given another. */
function client(served, release = "4.4", host = "broker-1") {
  const { speak, peer } = served.connect(host);
  const ask = (api, request, version = clusterInfoOf(release).apiRanges[api][1]) => speak(api, version, request);
  const idOf = (name) => ask("Metadata", { topics: [{ name }] }).topics[0].topicId;
  const produce = (topicId, { index = 0, timestamps = [0], producer, transactionalId } = {}) => {
    const records = timestamps.map((timestampMs) => ({ key: null, value: "v", timestampMs }));
    const partitionData = [{ index, records: encodeBatch(unstampedBatch(records, 0, producer), EPOCH_MS) }];
    const answer = ask("Produce", {
      transactionalId,
      acks: -1,
      timeoutMs: 500,
      topicData: [{ topicId, partitionData }],
    });
    return { ...answer, ...answer.responses[0], ...answer.responses[0].partitionResponses[0] };
  };
  const fetch = (topicId, offsets, rest = {}) => {
    const partitions = Object.entries(offsets).map(([index, fetchOffset]) => ({
      partition: Number(index),
      fetchOffset,
      partitionMaxBytes: 1e6,
    }));
    return ask("Fetch", { maxWaitMs: 10, minBytes: 1, topics: [{ topicId, partitions }], ...rest });
  };
  const createTopic = (name) => ask("CreateTopics", { topics: [{ name, numPartitions: 2, replicationFactor: 1 }] });
  const recreateTopic = (name) => {
    ask("DeleteTopics", { topics: [{ name }], timeoutMs: 500 });
    createTopic(name);
  };
  return { ask, speak, peer, idOf, produce, fetch, createTopic, recreateTopic };
}

function ready(release = "4.4") {
  const served = broker(release, { topics: { orders: { partitions: 2 } } });
  const own = client(served, release);
  for (const keyType of [0, 1]) own.ask("FindCoordinator", { keyType, key: "k", coordinatorKeys: ["k"] });
  served.wait(2000);
  return { ...served, ...own, served, topicId: own.idOf("orders") };
}

describe("ApiVersions", () => {
  test.each(RELEASES.slice(RELEASES.indexOf("0.11.0")))("on %s lists that release's own versions", (release) => {
    const offered = rangesIn(offeredBy(clusterInfoOf(release)));
    expect(Object.fromEntries(advertisedRangesOf(release))).toMatchObject(offered);
    const { kraft } = clusterInfoOf(release).switches;
    const listed = APIS.filter(({ needs, isUnlisted }) => !isUnlisted && (kraft || needs !== "kraft"));
    const missing = listed.filter(({ name }) => advertisedRangesOf(release).has(name) && !offered[name]);
    expect(missing).toEqual([]);
    expect(Object.keys(offered).filter((name) => /Share|Streams|Telemetry/.test(name))).toEqual([]);
  });

  test("a release from before message format 2 lists the versions that carry it, and nothing that it lacked", () => {
    const offered = rangesIn(offeredBy(clusterInfoOf("0.10.2")));
    expect([offered.Produce, offered.Fetch, offered.InitProducerId]).toEqual([[0, 3], [0, 5], undefined]);
  });

  test("each broker of a mixed cluster lists its own", () => {
    const served = broker("3.6", {
      mode: "zookeeper",
      controllers: undefined,
      brokers: [{ id: 1 }, { id: 2, release: "3.7" }],
    });
    const newest = (host) => rangesIn(client(served, "3.6", host).ask("ApiVersions", {}).apiKeys).Fetch[1];
    expect([newest("broker-1"), newest("broker-2")]).toEqual([15, 16]);
  });

  test("tells the features, and hides from version 3 those that can be at level 0", () => {
    const { ask } = client(broker("4.1"), "4.1");
    const names = ({ supportedFeatures }) => supportedFeatures.map(({ name }) => name);
    const answer = ask("ApiVersions", {});
    expect(answer.finalizedFeatures).toContainEqual({
      name: "transaction.version",
      minVersionLevel: 2,
      maxVersionLevel: 2,
    });
    expect(answer.finalizedFeaturesEpoch).toBeGreaterThanOrEqual(0);
    expect(names(answer)).toContain("group.version");
    expect(names(ask("ApiVersions", {}, 3))).toEqual(["metadata.version"]);
  });

  test("a feature whose switch is off is not told", () => {
    const { ask } = client(broker("4.1", { switches: { epochBumpPerTransaction: false } }), "4.1");
    expect(
      ask("ApiVersions", {}).finalizedFeatures.find(({ name }) => name === "transaction.version").maxVersionLevel,
    ).toBe(1);
  });

  test("a client that has reached another broker than it meant to must bootstrap again", () => {
    const { ask } = client(broker("4.4"));
    const asked = [
      [CLUSTER_ID, 1],
      [CLUSTER_ID, 2],
      [STRANGE_ID, 1],
    ].map(([clusterId, nodeId]) => ask("ApiVersions", { clusterId, nodeId }));
    expect(asked.map(errorOf)).toEqual(["NONE", "REBOOTSTRAP_REQUIRED", "REBOOTSTRAP_REQUIRED"]);
  });
});

test.each([
  [0, 99, "version 99 of Produce is not offered by Kafka 4.1"],
  [0, 2, "version 2 of Produce is not offered by Kafka 4.1"],
  [78, 1, "ShareFetch is not supported"],
  [127, 0, "request 127 is not supported"],
])("request %i in version %i is named, and closes its connection", (key, version, sentence) => {
  const { connect, refusals } = broker("4.1");
  const { send, peer } = connect();
  expect(send(Buffer.from([0, 0, 0, 10, 0, key, 0, version, 0, 0, 0, 1, 0, 0]), 0)).toBeUndefined();
  expect([peer.isClosed, refusals]).toEqual([true, [sentence]]);
});

test("versions that need an older message format or ZooKeeper are answered with an error, and named", () => {
  const { ask, refusals } = ready("2.8");
  const fetched = ask("Fetch", { topics: [{ topic: "orders", partitions: [{ partition: 0 }] }] }, 3);
  const stored = ask("OffsetFetch", { groupId: "g", topics: [{ name: "orders", partitionIndexes: [0] }] }, 0);
  expect([fetched.responses[0].partitions[0], stored.topics[0].partitions[0]].map(errorOf)).toEqual([
    "UNSUPPORTED_VERSION",
    "UNSUPPORTED_VERSION",
  ]);
  expect(refusals).toEqual([
    expect.stringContaining("version 3 of Fetch"),
    expect.stringContaining("version 0 of OffsetFetch"),
  ]);
});

test("a topic that is made again has another id, and every request refuses the old one", () => {
  const { ask, idOf, produce, fetch, recreateTopic, topicId: oldId } = ready();
  const errorsWith = (topicId) => {
    const committed = ask("OffsetCommit", {
      groupId: "g",
      topics: [{ topicId, partitions: [{ partitionIndex: 0, committedOffset: 1 }] }],
    });
    const answers = [
      [ask("Metadata", { topics: [{ topicId, name: null }] }).topics[0], (topic) => topic],
      [produce(topicId), (topic) => topic],
      [fetch(topicId, { 0: 0 }).responses[0]],
      [committed.topics[0]],
      [
        ask("OffsetFetch", { groups: [{ groupId: "g", topics: [{ topicId, partitionIndexes: [0] }] }] }).groups[0]
          .topics[0],
      ],
    ];
    expect(new Set(answers.map(([topic]) => topic.topicId))).toEqual(new Set([topicId]));
    return [
      ...new Set(answers.map(([topic, resultOf = ({ partitions }) => partitions[0]]) => errorOf(resultOf(topic)))),
    ];
  };
  expect([errorsWith(oldId), errorsWith(STRANGE_ID)]).toEqual([["NONE"], ["UNKNOWN_TOPIC_ID"]]);
  recreateTopic("orders");
  const newId = idOf("orders");
  expect([errorsWith(oldId), errorsWith(newId)]).toEqual([["UNKNOWN_TOPIC_ID"], ["NONE"]]);
  expect(fetch(newId, { 0: 0 }).responses[0].partitions[0].highWatermark).toBe(1);
  expect(ask("OffsetFetch", { groups: [{ groupId: "g", topics: null }] }).groups[0].topics).toMatchObject([
    { topicId: newId, partitions: [{ committedOffset: 1 }] },
  ]);
});

test("a broker that does not lead gives the leader's address", () => {
  const served = broker("4.4", {
    brokers: [
      { id: 1, rack: "a" },
      { id: 2, rack: "b" },
    ],
    topics: { orders: { replicas: [[2, 1]] } },
  });
  const { idOf, produce } = client(served);
  expect(produce(idOf("orders"))).toMatchObject({
    errorCode: ERRORS.NOT_LEADER_OR_FOLLOWER[0],
    currentLeader: { leaderId: 2, leaderEpoch: 0 },
    nodeEndpoints: [{ nodeId: 2, host: "here", port: 9002, rack: "b" }],
  });
});

describe("a fetch", () => {
  test("takes any negative epoch for none", () => {
    const { ask, produce, topicId } = ready();
    produce(topicId);
    const wanted = {
      partition: 0,
      fetchOffset: 0,
      partitionMaxBytes: 1e6,
      currentLeaderEpoch: -2,
      lastFetchedEpoch: -2,
    };
    const { responses } = ask("Fetch", { topics: [{ topicId, partitions: [wanted] }] });
    expect(responses[0].partitions).toMatchObject([{ errorCode: 0, highWatermark: 1 }]);
  });

  test("does not wait if it names no partition, or a negative time", () => {
    const { fetch, topicId } = ready();
    expect(fetch(topicId, {}, { maxWaitMs: 60_000 })).toMatchObject({ errorCode: 0, responses: [] });
    expect(fetch(topicId, { 0: 0 }, { maxWaitMs: -1 }).responses[0].partitions).toMatchObject([{ errorCode: 0 }]);
  });
});

describe("a fetch session", () => {
  const listed = ({ responses }) =>
    responses.flatMap(({ partitions }) => partitions.map(({ partitionIndex }) => partitionIndex));

  test("tells only what is new, on any connection, and checks its epoch", () => {
    const { served, fetch, produce, topicId } = ready();
    const opened = fetch(topicId, { 0: 0, 1: 0 }, { sessionEpoch: 0 });
    const { sessionId } = opened;
    expect([listed(opened), listed(fetch(topicId, {}, { sessionId, sessionEpoch: 1 }))]).toEqual([[0, 1], []]);
    produce(topicId, { index: 1 });
    expect(listed(client(served).fetch(topicId, {}, { sessionId, sessionEpoch: 2 }))).toEqual([1]);
    expect(errorOf(fetch(topicId, {}, { sessionId, sessionEpoch: 2 }))).toBe("INVALID_FETCH_SESSION_EPOCH");
    const forgottenTopicsData = [{ topicId, partitions: [1] }];
    expect(fetch(topicId, {}, { sessionId, sessionEpoch: 3, forgottenTopicsData })).toMatchObject({
      sessionId,
      responses: [],
    });
    expect(fetch(topicId, { 0: 0 }, { sessionId, sessionEpoch: -1 }).sessionId).toBe(0);
    expect(errorOf(fetch(topicId, {}, { sessionId, sessionEpoch: 4 }))).toBe("FETCH_SESSION_ID_NOT_FOUND");
  });

  test("wakes a parked fetch for a partition that the request does not list", () => {
    const { served, fetch, peer, topicId } = ready();
    const { sessionId } = fetch(topicId, { 0: 0 }, { sessionEpoch: 0 });
    expect(fetch(topicId, {}, { sessionId, sessionEpoch: 1, maxWaitMs: 60_000 })).toBeUndefined();
    client(served).produce(topicId);
    expect(peer.frames).toHaveLength(1);
  });

  test("is lost when its broker restarts", () => {
    const { served, cluster, wait, fetch, topicId } = ready();
    const { sessionId } = fetch(topicId, { 0: 0 }, { sessionEpoch: 0 });
    cluster.node("broker-1").host.kill();
    cluster.node("broker-1").launch();
    wait(30_000);
    expect(errorOf(client(served).fetch(topicId, {}, { sessionId, sessionEpoch: 1 }))).toBe(
      "FETCH_SESSION_ID_NOT_FOUND",
    );
  });
});

test("ListOffsets answers each of its later questions, in the versions that have it", () => {
  const { ask, produce, topicId } = ready();
  produce(topicId, { timestamps: [5, 9, 7] });
  const at = (timestamp, version) =>
    ask(
      "ListOffsets",
      { replicaId: -1, topics: [{ name: "orders", partitions: [{ partitionIndex: 0, timestamp }] }] },
      version,
    ).topics[0].partitions[0];
  expect([-1, -2, -3, -4, -5, -6].map((timestamp) => at(timestamp).offset)).toEqual([3, 0, 1, 0, -1, -1]);
  expect(at(-3).timestamp).toBe(EPOCH_MS + 9);
  expect([at(-6), at(-3, 6), at(-7)].map(errorOf)).toEqual(["NONE", "UNSUPPORTED_VERSION", "UNSUPPORTED_VERSION"]);
});

test("DescribeTopicPartitions gives every partition once, in pages", () => {
  const { ask, createTopic } = ready();
  createTopic("audit");
  const pages = [];
  for (let cursor; cursor !== null; ) {
    const page = ask("DescribeTopicPartitions", {
      topics: [{ name: "orders" }, { name: "audit" }],
      responsePartitionLimit: 3,
      cursor,
    });
    pages.push(
      page.topics.flatMap(({ name, partitions }) =>
        partitions.map(({ partitionIndex }) => `${name}-${partitionIndex}`),
      ),
    );
    cursor = page.nextCursor;
  }
  expect(pages).toEqual([["audit-0", "audit-1", "orders-0"], ["orders-1"]]);
});

test("each offset of a commit has its own answer, and the sound ones are stored", () => {
  const { ask } = ready();
  const partitions = [
    { partitionIndex: 0 },
    { partitionIndex: 1, committedMetadata: "x".repeat(4097) },
    { partitionIndex: 2 },
  ];
  const topics = [{ name: "orders", partitions: partitions.map((each) => ({ ...each, committedOffset: 7 })) }];
  expect(ask("OffsetCommit", { groupId: "g", topics }, 9).topics[0].partitions.map(errorOf)).toEqual([
    "NONE",
    "OFFSET_METADATA_TOO_LARGE",
    "UNKNOWN_TOPIC_OR_PARTITION",
  ]);
  const { groups } = ask("OffsetFetch", { groups: ["g", "other"].map((groupId) => ({ groupId, topics: null })) }, 8);
  expect(groups).toMatchObject([
    { groupId: "g", topics: [{ name: "orders", partitions: [{ partitionIndex: 0, committedOffset: 7 }] }] },
    { groupId: "other", topics: [] },
  ]);
  const unknown = (version) =>
    errorOf(
      ask("OffsetCommit", { groupId: "other", generationIdOrMemberEpoch: 1, topics }, version).topics[0].partitions[0],
    );
  expect([unknown(8), unknown(9)]).toEqual(["ILLEGAL_GENERATION", "GROUP_ID_NOT_FOUND"]);
});

const classicJoin = {
  groupId: "g",
  sessionTimeoutMs: 60_000,
  rebalanceTimeoutMs: 60_000,
  memberId: "",
  groupInstanceId: "static",
  protocolType: "consumer",
  protocols: [{ name: "range", metadata: Buffer.alloc(0) }],
};

test("FindCoordinator and LeaveGroup answer for each of several", () => {
  const { ask } = ready();
  expect(ask("FindCoordinator", { coordinatorKeys: ["a", "b"] }).coordinators).toMatchObject([
    { key: "a", port: 9001 },
    { key: "b", port: 9001 },
  ]);
  expect(ask("JoinGroup", classicJoin)).toMatchObject({
    errorCode: 0,
    protocolType: "consumer",
    protocolName: "range",
  });
  const left = ask("LeaveGroup", {
    groupId: "g",
    members: [{ memberId: "stranger" }, { memberId: "", groupInstanceId: "static" }],
  });
  expect([left, ...left.members].map(errorOf)).toEqual(["NONE", "UNKNOWN_MEMBER_ID", "NONE"]);
});

describe("a group under KIP-848", () => {
  const joining = { memberEpoch: 0, rebalanceTimeoutMs: 60_000, topicPartitions: [] };

  function group() {
    const own = ready();
    const epochs = {};
    const beat = (memberId, rest = {}) => {
      own.wait(1000);
      const answer = own.ask("ConsumerGroupHeartbeat", {
        groupId: "g",
        memberId,
        memberEpoch: epochs[memberId],
        ...rest,
      });
      epochs[memberId] = answer.memberEpoch;
      return answer;
    };
    const describeGroup = () => own.ask("ConsumerGroupDescribe", { groupIds: ["g"] }).groups[0];
    return { ...own, beat, describeGroup };
  }

  test("checks a transaction's commit that names a member, even with no epoch", () => {
    const { ask, beat, topicId } = group();
    beat("a", { ...joining, subscribedTopicNames: ["orders"] });
    const producer = ask("InitProducerId", { transactionalId: "t", transactionTimeoutMs: 60_000 });
    const topics = [{ topicId, partitions: [{ partitionIndex: 0, committedOffset: 4 }] }];
    const commit = (memberId) =>
      ask("TxnOffsetCommit", { ...producer, transactionalId: "t", groupId: "g", memberId, topics }).topics[0]
        .partitions[0];
    expect(["stranger", ""].map(commit).map(errorOf)).toEqual(["UNKNOWN_MEMBER_ID", "NONE"]);
  });

  test("moves a partition once its owner has given it up, and tells a member only of changes", () => {
    const { beat, describeGroup, topicId } = group();
    const held = ({ assignment }) => assignment?.topicPartitions.flatMap(({ partitions }) => partitions);
    expect(beat("a", { ...joining, subscribedTopicNames: ["orders"] }).assignment).toEqual({
      topicPartitions: [{ topicId, partitions: [0, 1] }],
    });
    expect(held(beat("a"))).toBeUndefined();
    expect(held(beat("b", { ...joining, subscribedTopicNames: ["orders"] }))).toEqual([]);
    const kept = held(beat("a"));
    expect([kept.length, held(beat("b")), describeGroup().groupState]).toEqual([1, undefined, "Reconciling"]);
    beat("a", { topicPartitions: [{ topicId, partitions: kept }] });
    expect(held(beat("b"))).toEqual([1 - kept[0]]);
    expect(describeGroup()).toMatchObject({
      groupState: "Stable",
      assignorName: "uniform",
      members: [{ memberId: "a" }, { memberId: "b" }],
    });
  });

  test("follows a pattern in RE2's dialect as topics are made, and made again", () => {
    const { beat, describeGroup, createTopic, recreateTopic, idOf, topicId } = group();
    const ids = ({ assignment }) => new Set(assignment.topicPartitions.map((each) => each.topicId));
    expect(ids(beat("a", { ...joining, subscribedTopicRegex: "(?i)ORD[[:alpha:]]+" }))).toEqual(new Set([topicId]));
    for (const name of ["ordinals", "orders-2"]) createTopic(name);
    expect(ids(beat("a"))).toEqual(new Set([topicId, idOf("ordinals")]));
    recreateTopic("ordinals");
    expect(ids(beat("a"))).toEqual(new Set([topicId, idOf("ordinals")]));
    expect(describeGroup().members[0]).toMatchObject({
      subscribedTopicNames: [],
      subscribedTopicRegex: "(?i)ORD[[:alpha:]]+",
    });
  });

  test("assigns anew when one member changes its topics and the group's stay the same", () => {
    const { beat, describeGroup } = group();
    for (const memberId of ["a", "b"]) beat(memberId, { ...joining, subscribedTopicNames: ["orders"] });
    beat("b", { subscribedTopicNames: [] });
    expect(
      describeGroup().members.map(({ targetAssignment }) => targetAssignment.topicPartitions[0]?.partitions.length),
    ).toEqual([2, undefined]);
  });

  test("refuses what is not sound, and a stale member's offset requests", () => {
    const { ask, beat } = group();
    const refused = [{}, { subscribedTopicRegex: "(?=a)" }, { subscribedTopicNames: [], serverAssignor: "mine" }];
    expect(refused.map((rest) => errorOf(beat("a", { ...joining, ...rest })))).toEqual([
      "INVALID_REQUEST",
      "INVALID_REGULAR_EXPRESSION",
      "UNSUPPORTED_ASSIGNOR",
    ]);
    const { memberEpoch } = beat("a", { ...joining, subscribedTopicNames: ["orders"] });
    const groups = [
      ["a", memberEpoch],
      ["a", memberEpoch + 1],
      ["b", 1],
    ].map(([memberId, epoch]) => ({ groupId: "g", memberId, memberEpoch: epoch, topics: null }));
    expect(ask("OffsetFetch", { groups }).groups.map(errorOf)).toEqual([
      "NONE",
      "STALE_MEMBER_EPOCH",
      "UNKNOWN_MEMBER_ID",
    ]);
  });

  test("changes its protocol only while it is empty", () => {
    const { ask, beat, describeGroup } = group();
    const join = () => errorOf(beat("a", { ...joining, subscribedTopicNames: ["orders"] }));
    expect([join(), errorOf(ask("JoinGroup", classicJoin))]).toEqual(["NONE", "INCONSISTENT_GROUP_PROTOCOL"]);
    beat("a", { memberEpoch: -1 });
    expect([errorOf(ask("JoinGroup", classicJoin)), join(), errorOf(describeGroup())]).toEqual([
      "NONE",
      "GROUP_ID_NOT_FOUND",
      "GROUP_ID_NOT_FOUND",
    ]);
    ask("LeaveGroup", { groupId: "g", members: [{ memberId: "", groupInstanceId: "static" }] });
    expect(join()).toBe("NONE");
  });
});

describe("a transaction under KIP-890 part 2", () => {
  const transactionalId = "t";
  const init = { transactionalId, transactionTimeoutMs: 60_000 };
  const write = ({ produce, topicId }, { producerId, producerEpoch }) =>
    errorOf(
      produce(topicId, {
        transactionalId,
        producer: { producerId, producerEpoch, baseSequence: 0, isTransactional: true },
      }),
    );
  const end = ({ ask }, { producerId, producerEpoch }) =>
    ask("EndTxn", { transactionalId, producerId, producerEpoch, committed: true });

  test("adds its own partitions, holds back only its own offsets, and ends its epoch", () => {
    const own = ready();
    const { ask, topicId } = own;
    const producer = ask("InitProducerId", init);
    const topics = [{ topicId, partitions: [{ partitionIndex: 0, committedOffset: 4 }] }];
    const stable = () =>
      ask("OffsetFetch", {
        requireStable: true,
        groups: [{ groupId: "g", topics: [{ topicId, partitionIndexes: [0, 1] }] }],
      }).groups[0].topics[0].partitions;
    expect(write(own, producer)).toBe("NONE");
    ask("TxnOffsetCommit", { ...producer, transactionalId, groupId: "g", topics });
    expect(stable().map(errorOf)).toEqual(["UNSTABLE_OFFSET_COMMIT", "NONE"]);
    expect(end(own, producer)).toMatchObject({ errorCode: 0, producerEpoch: producer.producerEpoch + 1 });
    expect(stable().map(({ committedOffset }) => committedOffset)).toEqual([4, -1]);
    expect(write(own, producer)).toBe("INVALID_PRODUCER_EPOCH");
  });

  test("lets a producer start again from the epoch that it had before an ending or a timeout", () => {
    const own = ready();
    const resume = ({ producerId, producerEpoch }) => own.ask("InitProducerId", { ...init, producerId, producerEpoch });
    const first = own.ask("InitProducerId", init);
    write(own, first);
    const { producerEpoch } = end(own, first);
    const second = resume(first);
    expect(second).toMatchObject({ errorCode: 0, producerEpoch });
    expect(write(own, second)).toBe("NONE");
    own.wait(75_000);
    expect(resume(second)).toMatchObject({ errorCode: 0, producerEpoch: producerEpoch + 1 });
    expect(errorOf(resume(first))).toBe("PRODUCER_FENCED");
  });

  test("is not asked about a batch that is not transactional", () => {
    const { produce, topicId } = ready();
    const producer = { producerId: 7, producerEpoch: 0, baseSequence: 0, isTransactional: false };
    expect(errorOf(produce(topicId, { transactionalId, producer }))).toBe("NONE");
  });

  test("needs a transactional id", () => {
    const request = { transactionalId: "", producerId: 0, producerEpoch: 0, committed: true };
    expect(errorOf(ready().ask("EndTxn", request))).toBe("INVALID_REQUEST");
  });

  test("gets a new producer id when its last epoch times out", () => {
    const own = ready();
    const last = own.ask("InitProducerId", init);
    for (let epoch = 0; epoch < 32_766; epoch++) own.speak("InitProducerId", 5, init, 20);
    const { producerId } = last;
    expect(write(own, { producerId, producerEpoch: 32_766 })).toBe("NONE");
    own.wait(75_000);
    const next = own.ask("EndTxn", { transactionalId, producerId, producerEpoch: 32_766, committed: false });
    expect([errorOf(next), next.producerId === producerId, next.producerEpoch]).toEqual(["NONE", false, 0]);
  });

  test("gets a new producer id when its epochs run out, and the same one if it asks twice", () => {
    const own = ready();
    const initUpTo = (epoch) => {
      let producer;
      while (producer?.producerEpoch !== epoch) producer = own.speak("InitProducerId", 5, init, 20);
      return producer;
    };
    const last = initUpTo(32_766);
    expect(write(own, last)).toBe("NONE");
    const next = end(own, last);
    expect([errorOf(next), next.producerId === last.producerId, next.producerEpoch]).toEqual(["NONE", false, 0]);
    expect(end(own, last)).toEqual(next);
    expect([write(own, next), errorOf(end(own, next))]).toEqual(["NONE", "NONE"]);
    expect(own.fetch(own.topicId, { 0: 0 }, { isolationLevel: 1 }).responses[0].partitions[0].lastStableOffset).toBe(4);
  });
});

test.each(["2.8", "4.4"])("on %s a transaction takes no partition if one does not exist", (release) => {
  const { ask } = ready(release);
  const { producerId, producerEpoch } = ask("InitProducerId", { transactionalId: "t", transactionTimeoutMs: 60_000 });
  const add = (partitions) => {
    const request = {
      v3AndBelowTransactionalId: "t",
      v3AndBelowProducerId: producerId,
      v3AndBelowProducerEpoch: producerEpoch,
      v3AndBelowTopics: [{ name: "orders", partitions }],
    };
    const [{ resultsByPartition }] = ask("AddPartitionsToTxn", request, 3).resultsByTopicV3AndBelow;
    return resultsByPartition.map(({ partitionErrorCode }) => errorOf({ errorCode: partitionErrorCode }));
  };
  expect(add([0, 2])).toEqual(["OPERATION_NOT_ATTEMPTED", "UNKNOWN_TOPIC_OR_PARTITION"]);
  const commit = { transactionalId: "t", producerId, producerEpoch, committed: true };
  expect(errorOf(ask("EndTxn", commit, 3))).toBe("INVALID_TXN_STATE");
  expect(add([0, 1])).toEqual(["NONE", "NONE"]);
});

test("ListOffsets refuses a partition that is named twice", () => {
  const partitions = [1, 0, 0].map((partitionIndex) => ({ partitionIndex, timestamp: -1 }));
  const { topics } = ready().ask("ListOffsets", { topics: [{ name: "orders", partitions }] });
  expect(topics[0].partitions.map(errorOf)).toEqual(["NONE", "INVALID_REQUEST", "INVALID_REQUEST"]);
});

test("a deleted topic's log is freed, though a fetch session that nobody closed names it", async () => {
  const served = broker("4.4");
  const own = { ...served, ...client(served) };
  const topicId = own.idOf("orders");
  own.produce(topicId);
  expect(own.fetch(topicId, { 0: 1 }, { sessionEpoch: 0 }).sessionId).not.toBe(0);
  const { directories } = own.cluster.node("broker-1").host.disk;
  const segment = new WeakRef([...directories.get("orders-0").files.values()][0]);
  own.wait(20_000);
  own.ask("DeleteTopics", { topics: [{ name: "orders" }], timeoutMs: 500 });
  own.wait(70_000);
  await nextTurn();
  setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
  expect(segment.deref() === undefined).toBe(true);
  expect(directories.has("orders-0")).toBe(false);
});

test("a client that asks which metrics to send is told none", () => {
  const { ask } = client(broker("4.4"));
  const { clientInstanceId, requestedMetrics } = ask("GetTelemetrySubscriptions", {});
  expect([requestedMetrics, errorOf(ask("PushTelemetry", { clientInstanceId }))]).toEqual([[], "NONE"]);
});

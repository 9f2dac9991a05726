import { AssignerProtocol } from "kafkajs";

const { MemberMetadata, MemberAssignment } = AssignerProtocol;

export const subscription = MemberMetadata.encode({
  version: 0,
  topics: ["orders"],
  userData: Buffer.from([255, 0, 7]),
});
export const assignment = MemberAssignment.encode({
  version: 0,
  assignment: { orders: [0] },
  userData: Buffer.from("mine"),
});

export const inOrders = (...partitions) => [{ topic: "orders", partitions }];
export const member = { groupId: "g", groupGenerationId: 1, generationId: 1, memberId: "m" };
const producer = { transactionalId: "t", producerId: "1", producerEpoch: 0 };

export const produce = (messages, rest = {}, topic = "orders") => ({
  acks: -1,
  timeout: 1000,
  topicData: [{ topic, partitions: [{ partition: 0, messages }] }],
  ...rest,
});

/** Arguments for kafkajs's encoder of each API. */
export const SAMPLES = {
  ApiVersions: {},
  Metadata: { topics: ["orders"], allowAutoTopicCreation: true },
  FindCoordinator: { groupId: "g", coordinatorType: 0 },
  Produce: produce([{ key: "k", value: "v", timestamp: 1, headers: { h: "1" } }]),
  Fetch: {
    replicaId: -1,
    isolationLevel: 1,
    maxWaitTime: 10,
    minBytes: 1,
    maxBytes: 1e6,
    topics: inOrders({ partition: 0, fetchOffset: "0", maxBytes: 1e6 }),
  },
  ListOffsets: { topics: inOrders({ partition: 0, timestamp: -1 }) },
  JoinGroup: {
    groupId: "g",
    sessionTimeout: 60_000,
    rebalanceTimeout: 6000,
    memberId: "",
    protocolType: "consumer",
    groupProtocols: [{ name: "mine", metadata: subscription }],
  },
  SyncGroup: { ...member, groupAssignment: [{ memberId: "m", memberAssignment: assignment }] },
  Heartbeat: member,
  LeaveGroup: member,
  OffsetCommit: {
    ...member,
    groupGenerationId: -1,
    memberId: "",
    topics: inOrders({ partition: 0, offset: "3", metadata: "note" }),
  },
  OffsetFetch: { groupId: "g", topics: inOrders({ partition: 0 }) },
  InitProducerId: { transactionalId: "t", transactionTimeout: 1000 },
  AddPartitionsToTxn: { ...producer, topics: inOrders(0) },
  AddOffsetsToTxn: { ...producer, groupId: "g" },
  EndTxn: { ...producer, transactionResult: true },
  TxnOffsetCommit: { ...producer, groupId: "g", topics: inOrders({ partition: 0, offset: "1" }) },
  CreateTopics: {
    topics: [
      { topic: "new", numPartitions: 2, replicationFactor: 1, configEntries: [{ name: "retention.ms", value: "5" }] },
    ],
    timeout: 100,
  },
  DeleteTopics: { topics: ["new"], timeout: 100 },
  CreatePartitions: { topicPartitions: [{ topic: "orders", count: 2 }], validateOnly: true, timeout: 100 },
  DescribeConfigs: { resources: [{ type: 2, name: "orders", configNames: [] }] },
  DescribeGroups: { groupIds: ["g"] },
  ListGroups: {},
  DeleteGroups: ["g"],
};

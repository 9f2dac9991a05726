// A group as `kafka-consumer-groups.sh --describe` prints it. The members are those that its coordinator
// knows, so one that has crashed is listed until its session runs out.

import { indexOf, type TopicPartition, topicOf } from "../../model/protocol/names.ts";
import { partitionOfKey } from "../../scenarios/plan/coordinator-plan.ts";
import type { Cluster } from "../../scenarios/run/cluster.ts";
import type { History } from "../../spec/history/history.ts";
import { readerName } from "../../spec/history/reader-history.ts";
import { columns } from "../words/phrases.ts";

/** A null is printed as a dash. */
export interface GroupRow {
  readonly topic: string;
  readonly partition: number;
  readonly currentOffset: number | null;
  readonly logEndOffset: number | null;
  readonly lag: number | null;
  readonly consumerId: string | null;
  readonly clientId: string | null;
}

export interface GroupDescription {
  readonly kind: "group";
  readonly group: string;
  readonly state: "Stable" | "Rebalancing" | "Empty" | "Dead";
  readonly partitions: readonly GroupRow[];
  readonly text: string;
}

interface Members {
  readonly state: GroupDescription["state"];
  readonly owners: readonly {
    readonly memberId: string;
    readonly clientId: string;
    readonly partitions: readonly TopicPartition[];
  }[];
  readonly offsets: ReadonlyMap<TopicPartition, number>;
}

const HEADER = "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID".split(" ");

export function describeGroup(cluster: Cluster, group: string): GroupDescription {
  const { state, owners, offsets } = cluster.plan.switches.brokerGroupCoordinator
    ? atCoordinator(cluster, group)
    : inZooKeeper(cluster, group);
  const names = new Set([...offsets.keys(), ...owners.flatMap(({ partitions }) => partitions)]);
  const partitions = Array.from(names, (name): GroupRow => {
    const owner = owners.find((each) => each.partitions.includes(name));
    const currentOffset = offsets.get(name) ?? null;
    const logEndOffset = cluster.history.allPartitions.get(name)?.actingLeader?.highWatermark ?? null;
    return {
      topic: topicOf(name),
      partition: indexOf(name),
      currentOffset,
      logEndOffset,
      lag: currentOffset === null || logEndOffset === null ? null : logEndOffset - currentOffset,
      consumerId: owner?.memberId ?? null,
      clientId: owner?.clientId ?? null,
    };
  }).sort((left, right) =>
    left.topic === right.topic ? left.partition - right.partition : left.topic < right.topic ? -1 : 1,
  );
  const rows = partitions.map(({ topic, partition, currentOffset, logEndOffset, lag, consumerId, clientId }) =>
    [group, topic, partition, currentOffset, logEndOffset, lag, consumerId, clientId && `/${clientId}`, clientId].map(
      (cell) => String(cell ?? "-"),
    ),
  );
  const remarks = {
    Stable: [],
    Rebalancing: [`Warning: Consumer group '${group}' is rebalancing.`],
    Empty: [`Consumer group '${group}' has no active members.`],
    Dead: [`Consumer group '${group}' does not exist, or has no coordinator at this moment.`],
  }[state];
  const text = [...remarks, ...(rows.length > 0 ? columns([HEADER, ...rows]) : [])].join("\n");
  return { kind: "group", group, state, partitions, text };
}

function atCoordinator(cluster: Cluster, groupId: string): Members {
  const name = partitionOfKey("group", groupId, cluster.plan.brokers);
  const leader = cluster.history.allPartitions.get(name)?.actingLeader;
  const entry =
    leader &&
    cluster.servers.get(leader.node)?.broker?.coordinators.groups.shards.loaded.get(name)?.entries.get(groupId);
  if (entry === undefined) return { state: "Dead", owners: [], offsets: new Map() };
  const { group, consumerGroup } = entry;
  const offsets = new Map(Array.from(entry.offsets.committed, ([partition, { offset }]) => [partition, offset]));
  if (consumerGroup !== undefined) {
    const { members, groupEpoch } = consumerGroup.state;
    const isStable = members.every(({ state, memberEpoch }) => state === "stable" && memberEpoch === groupEpoch);
    const owners = members.map(({ memberId, clientId, assigned }) => ({ memberId, clientId, partitions: assigned }));
    return { state: members.length === 0 ? "Empty" : isStable ? "Stable" : "Rebalancing", owners, offsets };
  }
  const state = group.state === "Stable" || group.state === "Empty" ? group.state : "Rebalancing";
  const members = state === "Stable" ? [...group.members.values()] : [];
  return {
    state,
    owners: members.map(({ memberId, clientId, assignment }) => ({ memberId, clientId, partitions: assignment })),
    offsets,
  };
}

/** A 0.8.2 group has no coordinator, so each running member is asked what it owns. */
function inZooKeeper(cluster: Cluster, groupId: string): Members {
  const owners = [...cluster.consumers].flatMap(([clientId, { consumer }]) =>
    consumer.group?.metadata.groupId === groupId && cluster.node(clientId).host.process !== undefined
      ? {
          memberId: consumer.group.metadata.memberId,
          clientId,
          partitions: [...consumer.subscription.partitions.keys()],
        }
      : [],
  );
  return { state: owners.length > 0 ? "Stable" : "Empty", owners, offsets: committedOffsets(cluster.history, groupId) };
}

function committedOffsets({ allPartitions }: History, groupId: string): Map<TopicPartition, number> {
  const offsets = Array.from(
    allPartitions,
    ([name, { readers }]) => [name, readers.get(readerName("", groupId))?.committedOffset ?? -1] as const,
  );
  return new Map(offsets.filter(([, offset]) => offset >= 0));
}

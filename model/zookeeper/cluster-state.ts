// Reads and writes of Kafka's znodes that more than one part of Kafka makes.

import { sameItems } from "../../sim/collections.ts";
import type { Task } from "../../sim/task.ts";
import type { LeaderAndIsr } from "../protocol/control-messages.ts";
import type { BrokerInfo } from "../protocol/messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { Watcher, ZkClient } from "./client.ts";
import { BROKER_IDS, type BrokerRegistration, brokerPath, statePath } from "./paths.ts";

export interface RegisteredBroker extends BrokerInfo {
  /** The transaction that created the registration. */
  readonly brokerEpoch: number;
}

/** The registered brokers, in order of id. */
export function* readBrokers(zk: ZkClient, watcher?: Watcher): Task<RegisteredBroker[]> {
  const ids = (yield* zk.children(BROKER_IDS, watcher)).map(Number).sort((left, right) => left - right);
  const nodes = yield* zk.getAll<BrokerRegistration>(ids.map(brokerPath));
  return ids.flatMap((nodeId, index) => {
    const node = nodes[index];
    return node === undefined ? [] : [{ nodeId, rack: node.data.rack, brokerEpoch: node.czxid }];
  });
}

export function sameLeaderAndIsr(left: LeaderAndIsr, right: LeaderAndIsr): boolean {
  return left.leader === right.leader && left.leaderEpoch === right.leaderEpoch && sameItems(left.isr, right.isr);
}

/**
 * After a version clash: the znode's version if it already holds exactly this state. A write that
 * was sent again after a lost connection clashes with itself, and counts as a success.
 */
export function* versionIfAlreadyWritten(
  zk: ZkClient,
  partition: TopicPartition,
  state: LeaderAndIsr,
): Task<number | undefined> {
  const node = yield* zk.get<LeaderAndIsr>(statePath(partition));
  const isSame = node && sameLeaderAndIsr(node.data, state) && node.data.controllerEpoch === state.controllerEpoch;
  return isSame ? node.version : undefined;
}

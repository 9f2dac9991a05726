// What an idle Kafka cluster looks like, for the kernel to skip it. An event or a message that is not listed here is an upset.

import { MAX_FETCH_WAIT_US } from "../../model/kraft/raft-leader.ts";
import type { Request, Response } from "../../model/protocol/messages.ts";
import { OFFSETS_TOPIC, topicOf } from "../../model/protocol/names.ts";
import type { ZkRequest, ZkResponse } from "../../model/zookeeper/messages.ts";
import { negotiatedTimeoutUs } from "../../model/zookeeper/server.ts";
import type { Activity, IdleRules } from "../../sim/idle-skipper.ts";
import { msToUs, SECOND } from "../../sim/time.ts";
import type { RunEvent } from "../../spec/history/events.ts";
import { maySkipIdle } from "../plan/cost.ts";
import type { Plan } from "../plan/plan.ts";
import type { DatabaseRequest } from "../workloads/database.ts";
import type { Cluster } from "./cluster.ts";
import { areBrokersUp, isReplicated } from "./settle.ts";
import { groupSessionMs, recoveryUs } from "./timing.ts";

type Message = Request | Response | ZkRequest | ZkResponse | DatabaseRequest;

const SHORTEST_RECOVERY_US = 60 * SECOND;

/** Undefined if nothing in this run may be skipped. */
export function idleRulesOf(cluster: Cluster): IdleRules<RunEvent> | undefined {
  const { plan, injector } = cluster;
  const { loadUs, disk } = plan;
  if (!maySkipIdle(plan) || loadUs <= 2 * SHORTEST_RECOVERY_US || hasTightTimeout(plan)) return undefined;
  return {
    recoveryUs: Math.max(SHORTEST_RECOVERY_US, recoveryUs(plan), disk.writebackAfterUs + disk.writebackEveryUs),
    activityOfEvent,
    activityOfMessage: (message) => activityOfMessage(message as Message),
    isUnderFault: () => injector.isActive || cluster.history.removedServers.size > 0,
    isHealthy: (sinceUs) => isHealthy(cluster, sinceUs),
  };
}

/** An auto commit is really made in a stretch, with all that it writes. */
function activityOfEvent(event: RunEvent): Activity {
  switch (event.kind) {
    case "hw-checkpoint":
    case "offset-commit":
    case "commit-answered":
      return "routine";
    case "append":
    case "high-watermark":
      return topicOf(event.partition) === OFFSETS_TOPIC ? "routine" : "traffic";
    case "send":
    case "send-result":
    case "read":
    case "pass":
    case "store":
    case "end-offset":
    case "segment-roll":
    case "transaction":
    case "transaction-state":
      return "traffic";
    default:
      return "upset";
  }
}

/** The records in a fetch's answer show as events. */
function activityOfMessage(message: Message): Activity {
  if (hasFailed(message)) return "upset";
  switch (message.api) {
    case "Fetch":
      return ("sessionError" in message && message.sessionError !== "NONE") || message.partitions.some(hasFailed)
        ? "upset"
        : "routine";
    case "QuorumFetch":
      return "batches" in message && message.batches.some(({ records }) => records.some(({ type }) => type !== "NoOp"))
        ? "upset"
        : "routine";
    case "BeginQuorumEpoch":
    case "BrokerHeartbeat":
    case "ZkPing":
    case "Heartbeat":
    case "ConsumerGroupHeartbeat":
    case "OffsetCommit":
    case "Metadata":
      return "routine";
    case "Produce":
    case "ListOffsets":
    case "AddPartitionsToTxn":
    case "AddOffsetsToTxn":
    case "TxnOffsetCommit":
    case "EndTxn":
    case "WriteTxnMarkers":
    case "Insert":
      return "traffic";
    default:
      return "upset";
  }
}

function hasFailed(part: object): boolean {
  return "error" in part && part.error !== "NONE";
}

/** A follower's lag is a timestamp that its leader checks, so no timer shows one that has stopped fetching. */
function isHealthy(cluster: Cluster, sinceUs: number): boolean {
  const { history, servers } = cluster;
  const hosted = [...servers.values()].flatMap(({ broker }) => [...(broker?.hosted.byName.values() ?? [])]);
  return (
    areBrokersUp(cluster) &&
    [...history.allPartitions.values()].every((partition) => isReplicated(partition, history)) &&
    hosted.every(({ isLeader, followers }) => !isLeader || followers.every((each) => each.lastCaughtUpUs >= sinceUs))
  );
}

/** Whether a timeout is so near the period of what keeps it away that jitter might trip it once in many rounds. */
function hasTightTimeout(plan: Plan): boolean {
  const { installations, consumers, network, disk, switches, zookeeperTickUs } = plan;
  // The longest idle exchange is a commit: two round trips, with an fsync at each of two nodes. This allows twice that.
  const delayUs = 8 * (network.latencyUs + network.jitterUs) + 4 * disk.fsyncUs;
  const isTight = (periodUs: number, ...timeoutsMs: number[]): boolean =>
    msToUs(Math.min(...timeoutsMs)) < periodUs + delayUs;
  // A ZooKeeper client pings after a third of its session, and gives up after another third.
  if (!switches.kraft && negotiatedTimeoutUs(0, zookeeperTickUs) / 3 < delayUs) return true;
  return (
    installations.some(({ config }) => {
      const heartbeatMs = config["broker.heartbeat.interval.ms"];
      const fetchWaitUs = msToUs(config["replica.fetch.wait.max.ms"]);
      const quorumMs = [config["controller.quorum.fetch.timeout.ms"], config["controller.quorum.request.timeout.ms"]];
      return (
        isTight(fetchWaitUs, config["replica.lag.time.max.ms"], config["replica.socket.timeout.ms"]) ||
        (switches.kraft &&
          (isTight(MAX_FETCH_WAIT_US, ...quorumMs) ||
            isTight(msToUs(heartbeatMs), config["broker.session.timeout.ms"]) ||
            isTight(msToUs(config["controller.quorum.append.linger.ms"]), heartbeatMs)))
      );
    }) ||
    consumers.some(({ config }) => {
      const heartbeatMs =
        config["group.protocol"] === "classic"
          ? config["heartbeat.interval.ms"]
          : Math.max(...installations.map((each) => each.config["group.consumer.heartbeat.interval.ms"]));
      return (
        isTight(msToUs(config["fetch.max.wait.ms"]), config["request.timeout.ms"]) ||
        (config["group.id"] !== null && isTight(msToUs(heartbeatMs), groupSessionMs(config, plan)))
      );
    })
  );
}

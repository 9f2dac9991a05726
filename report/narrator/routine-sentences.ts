// A sentence for each milestone that is no news by itself. It is told only as evidence, or when a reader of a timeline steps onto it.

import { brokerHost, nodeHost } from "../../model/protocol/names.ts";
import type { Observation } from "../../spec/history/events.ts";
import type { History } from "../../spec/history/history.ts";
import { counted, isrText, listed, seconds } from "../words/phrases.ts";
import { configChangedText, featuresChangedText } from "./operator-sentences.ts";

const PHASE_TEXT = {
  faults: "the cluster is up, and the clients start",
  heal: "the load stops, and every fault is ended",
  "final-read": "each partition's log is read for the last time",
  end: "the run ends",
} as const;

export function routineSentence({ id, node, event }: Observation, history: History): string {
  const isKRaft = history.all("quorum-role").length > 0;
  switch (event.kind) {
    case "process-start":
      return `the process of ${node} starts`;
    case "process-down":
      return `the process of ${node} is gone`;
    case "init-transactions":
      return `${node} ${event.hasReturned ? "returns from" : "calls"} initTransactions`;
    case "exit":
      return `${node} finishes shutting down`;
    case "phase":
      return PHASE_TEXT[event.phase];
    case "logs-loaded":
      return `${node} finds ${counted(event.logs.length, "log")} on its disk${event.cleanShutdown ? ", after a clean shutdown" : ""}`;
    case "broker-started":
      return `${node} is ready for requests`;
    case "broker-registered":
      return `${brokerHost(event.brokerId)} ${isKRaft ? "is unfenced" : "registers in ZooKeeper"}`;
    case "broker-unregistered":
      return `${brokerHost(event.brokerId)} ${isKRaft ? "is fenced" : "drops out of ZooKeeper's list of brokers"}`;
    case "broker-failure":
    case "broker-startup":
      return `the controller, ${node}, sees ${listed(event.brokerIds.map(brokerHost))} ${event.kind === "broker-failure" ? "go" : "arrive"}`;
    case "quorum-role":
      return `${node} is ${event.role === "follower" ? `a follower of ${nodeHost(event.leaderId)}` : event.role} in epoch ${event.epoch} of the controller quorum`;
    case "quorum-truncate":
      return `${node} cuts its copy of the metadata log from offset ${event.previousEndOffset} back to ${event.offset}`;
    case "controller-resigned":
      return `${node} stops acting as the controller`;
    case "become-leader":
      return `${node} starts to lead ${event.partition} in epoch ${event.leaderEpoch}, with LEO ${event.logEndOffset} and HW ${event.highWatermark}`;
    case "become-follower":
      return `${node} follows ${event.leader < 0 ? "nobody" : brokerHost(event.leader)} for ${event.partition} in epoch ${event.leaderEpoch}, with LEO ${event.logEndOffset} and HW ${event.highWatermark}`;
    case "partition-state":
      return `${isKRaft ? "the metadata log" : "ZooKeeper"} has ${event.partition} in epoch ${event.state.leaderEpoch}, with leader ${event.state.leader} and ISR ${isrText(event.state.isr)}`;
    case "assignment": {
      const sizes = [...new Set(event.replicas.map(({ length }) => length))].sort((left, right) => left - right);
      const fewest = sizes.length > 1 ? `${sizes[0]} to ` : "";
      return `${event.topic} is assigned ${counted(event.replicas.length, "partition")} of ${fewest}${counted(sizes.at(-1) ?? 0, "replica")}`;
    }
    case "log-start": {
      const cause = history.requestedLogStart(event.partition, id) >= event.offset ? "DeleteRecords" : "retention";
      return `${cause} moves the start of ${event.partition} on ${node} to offset ${event.offset}`;
    }
    case "replica-deleted":
      return `${node} deletes its replica of ${event.partition}`;
    case "control-refused":
      return `${node} refuses ${event.api} from ${brokerHost(event.controllerId)} with ${event.error}`;
    case "subscribe":
      return `${node} subscribes, ${event.group === null ? "with no group" : `in group ${event.group}`}`;
    case "position":
      return `${node} sets its position in ${event.partition} to offset ${event.offset}`;
    case "rebalance-start":
      return `group ${event.group} starts to rebalance: ${event.reason}`;
    case "member-removed":
      return `${event.clientId} leaves group ${event.group}`;
    case "coordinator-loaded":
      return `${node} loads ${event.partition}, which is empty`;
    case "send-blocked":
      return `${node} waits in send for ${event.waitsFor === "memory" ? "room in buffer.memory" : "a partition that its topic lacks"}`;
    case "rebootstrap-declined":
      return `${node} can reach no broker that it knows of, and does not go back to bootstrap.servers`;
    case "produce-refused":
      return `${node} refuses a write to ${event.partition}, with ${event.error}`;
    case "request-timeout":
      return `${node} gives up waiting for ${event.api === undefined ? "a connection to" : `the answer to its ${event.api} request from`} ${nodeHost(event.brokerId)}`;
    case "slow-write": {
      const { leader, isr = [] } =
        history.allPartitions.get(event.partition)?.states.findLast((each) => each.id < id)?.event.state ?? {};
      const role =
        brokerHost(leader ?? -1) === node
          ? "it is the leader, so the answer waits"
          : isr.map(brokerHost).includes(node)
            ? "it is still in the ISR, so the high watermark waits"
            : "it is out of the ISR";
      return `an append to ${event.partition} on ${node} waits ${seconds(event.waitUs)} for the disk; ${role}`;
    }
    case "transaction-error":
      return `the producer of ${node} gets ${event.error}, and must ${event.severity === "fatal" ? "close" : "abort its transaction"}`;
    case "isr-members-unassigned":
      return `${node} is told to lead ${event.partition} without ${listed(event.brokerIds.map(brokerHost))}, still in the ISR on record`;
    case "producer-id-expired":
      return `${node} forgets the idle producer whose last batch in ${event.partition} ends at offset ${event.lastOffset}`;
    case "sequence-unchecked":
      return `${node} has no state for a producer of ${event.partition}, and takes its batch at sequence ${event.baseSequence}`;
    case "metadata-regressed":
      return `a late UpdateMetadata request takes ${node} back from epoch ${event.previousEpoch} of ${event.partition} to epoch ${event.leaderEpoch}`;
    case "leader-not-live":
      return `${node} is told to follow ${brokerHost(event.leader)} for ${event.partition}, and does not, since it takes that broker to be down`;
    case "batches-renumbered":
      return `${node} gets ${event.error}, raises its epoch, and numbers ${counted(event.sendIds.length, "record")} for ${event.partition} as new`;
    case "commit-abandoned":
      return `${node} gives up waiting for the answer to a commit`;
    case "older-epoch-accepted":
      return `${node} asks where epoch ${event.positionEpoch} of ${event.partition} ends, is told of epoch ${event.leaderEpoch}, and trusts what it has read below offset ${event.offset}`;
    case "assignment-skipped":
      return `${node} is back as the static leader of group ${event.group}, and makes no new assignment`;
    case "action-done":
      return "the operator's action has been carried out";
    case "config-changed":
      return configChangedText(event);
    case "features-changed":
      return featuresChangedText(event);
    case "level-unsupported":
      return `${node} finds that its release is too old for what the cluster has agreed to use`;
    case "server-removed":
      return `${node} is gone for good${event.isDestroyed ? ", and so is its disk" : ""}`;
    case "fault-start":
    case "fault-end":
      return `the ${event.spec.do} of ${listed(event.targets)} ${event.kind === "fault-start" ? "starts" : "ends"}, and changes nothing`;
    default:
      return `${node}: ${event.kind}`;
  }
}

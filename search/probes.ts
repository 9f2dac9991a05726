// The hard cases that a search should reach. It steers by them, and a clean search says how often it reached each.
// Most are on the model's branches. Those here are counted from a run's events.

import { CLIENT_PROBES, MODEL_PROBES } from "../model/probes/probes.ts";
import { isInternal } from "../model/protocol/names.ts";
import type { RunEvent } from "../spec/history/events.ts";
import type { History } from "../spec/history/history.ts";

/** The ones that a search's report always tells of. */
export const EVENT_PROBES = {
  election: "leader elections",
  "unclean-election": "unclean elections",
  "preferred-election": "preferred elections",
  "partition-offline": "partitions left with no leader",
  "isr-shrink": "ISR shrinks",
  "isr-expand": "ISR expansions",
  "isr-update-refused": "ISR changes refused",
  truncation: "truncations",
  "truncation-of-committed": "truncations of committed records",
  "follower-out-of-range": "followers out of range",
  "disk-loss": "restarts with records missing",
  "controller-failover": "controller failovers",
  "control-refused": "stale controller requests",
  "session-expiry": "broker or ZooKeeper session expiries",
  "quorum-election": "candidacies in the controller quorum",
  "quorum-truncation": "truncations of the metadata log",
  "unclean-shutdown": "unclean shutdowns detected",
  "elr-election": "elections of an eligible leader replica",
  "late-message": "messages that arrived after their sender gave up",
  retention: "retention deletions",
  compaction: "compactions",
  retry: "batches retried",
  "send-failure": "sends failed",
  "consumer-out-of-range": "consumers out of range",
  "consumer-rewind": "truncations noticed by a consumer",
  rebalance: "rebalances",
  eviction: "group members evicted",
  "poll-timeout": "poll timeouts",
  "offset-expiry": "offset expiries",
  "coordinator-failover": "coordinator failovers",
  "transaction-commit": "transactions committed",
  "transaction-abort": "transactions aborted",
  "transaction-timeout": "transactions timed out",
  "producer-fenced": "transactions ended by a new producer",
  "process-exit": "processes that gave up",
} as const;

/** Each probe, with what it counts. */
export const PROBES = { ...EVENT_PROBES, ...MODEL_PROBES } as const;

export type Probe = keyof typeof PROBES;

export const PROBE_NAMES = Object.keys(PROBES) as readonly Probe[];

// biome-ignore format: a table
const CLIENT_EVENT_PROBES: readonly Probe[] = [
  "late-message", "retry", "send-failure", "consumer-out-of-range", "consumer-rewind", "rebalance", "eviction", "poll-timeout",
  "offset-expiry", "transaction-commit", "transaction-abort", "transaction-timeout", "producer-fenced",
];

/** Whether it is a branch of a client, or of a coordinator that serves one. */
export function isOfClients(probe: Probe): boolean {
  return probe in CLIENT_PROBES || CLIENT_EVENT_PROBES.includes(probe);
}

/** Calls `reach` for each probe that the event stands for. The history has already taken the event in. */
export function probesOf(event: RunEvent, node: string, history: History, reach: (probe: Probe) => void): void {
  switch (event.kind) {
    case "partition-state": {
      const { state, previous } = event;
      if (previous === undefined) return;
      if (state.leader !== previous.leader) reach(state.leader < 0 ? "partition-offline" : "election");
      if (history.partition(event.partition).uncleanElections.at(-1)?.event === event) reach("unclean-election");
      if (previous.elr?.includes(state.leader)) reach("elr-election");
      if (state.isr.length !== previous.isr.length)
        reach(state.isr.length < previous.isr.length ? "isr-shrink" : "isr-expand");
      return;
    }
    case "truncate":
      reach("truncation");
      if (event.rule === "out-of-range") reach("follower-out-of-range");
      if (
        history
          .partition(event.partition)
          .removals.at(-1)
          ?.sendIds.some((id) => history.send(id).committedUs >= 0)
      )
        reach("truncation-of-committed");
      return;
    case "logs-loaded":
      if (
        [...history.allPartitions.values()].some(({ diskLosses }) =>
          diskLosses.some((loss) => loss.node === node && loss.timeUs === history.endUs),
        )
      )
        reach("disk-loss");
      return;
    case "quorum-role":
      if (event.role === "candidate") reach("quorum-election");
      return;
    case "send-result":
      if (event.error !== "NONE") reach("send-failure");
      return;
    case "position":
      if (event.reason === "out-of-range") reach("consumer-out-of-range");
      if (event.reason === "truncation") reach("consumer-rewind");
      return;
    case "member-removed":
      if (event.reason !== "left") reach("eviction");
      return;
    case "transaction-state":
      if (event.state === "CompleteCommit") reach("transaction-commit");
      if (event.state === "CompleteAbort") reach("transaction-abort");
      if (event.fence !== undefined) reach(event.fence === "timeout" ? "transaction-timeout" : "producer-fenced");
      return;
    case "exit":
      if (event.reason !== "stopped") reach("process-exit");
      return;
    case "log-start":
      if (!isInternal(event.partition)) reach("retention");
      return;
    default: {
      const probe = BY_KIND.get(event.kind);
      if (probe !== undefined) reach(probe);
    }
  }
}

const BY_KIND = new Map<RunEvent["kind"], Probe>([
  ["preferred-election", "preferred-election"],
  ["isr-update-failed", "isr-update-refused"],
  ["controller-elected", "controller-failover"],
  ["control-refused", "control-refused"],
  ["session-expired", "session-expiry"],
  ["quorum-truncate", "quorum-truncation"],
  ["unclean-shutdown", "unclean-shutdown"],
  ["compact", "compaction"],
  ["retry", "retry"],
  ["group-stable", "rebalance"],
  ["poll-timeout", "poll-timeout"],
  ["offsets-expired", "offset-expiry"],
  ["coordinator-loaded", "coordinator-failover"],
]);

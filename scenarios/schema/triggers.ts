// The protocol events that a fault can wait for. Each says which nodes a run's event is about (its
// subjects), or gives none if the event is not of its kind.

import { brokerHost, isInternal, nodeHost, type TopicPartition } from "../../model/protocol/names.ts";
import type { TransactionState } from "../../model/protocol/transaction-messages.ts";
import { groupBy } from "../../sim/collections.ts";
import type { EventOf, RunEvent, TransactionEvent } from "../../spec/history/events.ts";
import type { History } from "../../spec/history/history.ts";

type Subjects<Event> = (event: Event, node: string, history: History) => readonly string[];

interface Matcher {
  readonly kind: RunEvent["kind"];
  readonly subjects: Subjects<RunEvent>;
}

const NOBODY: readonly string[] = [];

/** An event of this kind. Unless `subjects` says otherwise, it is about the node on which it happens. */
function on<Kind extends RunEvent["kind"]>(
  kind: Kind,
  subjects: Subjects<EventOf<Kind, RunEvent>> = (_, node) => [node],
): Matcher {
  return { kind, subjects: subjects as Subjects<RunEvent> };
}

function step(name: TransactionEvent["step"]): Matcher {
  return on("transaction", (event, node) => (event.step === name ? [node] : NOBODY));
}

function inState(...states: TransactionState[]): Matcher {
  return on("transaction-state", (event, node) => (states.includes(event.state) ? [node] : NOBODY));
}

function missingFrom(isr: readonly number[], members: readonly number[]): string[] {
  return members.filter((brokerId) => !isr.includes(brokerId)).map(brokerHost);
}

const TRIGGERS = {
  send: on("send"),
  ack: on("send-result", (event, node) => (event.error === "NONE" ? [node] : NOBODY)),
  "send-failed": on("send-result", (event, node) => (event.error !== "NONE" ? [node] : NOBODY)),
  retry: on("retry"),
  read: on("read"),
  store: on("store", (event) => [event.consumer]),
  query: on("query"),
  "end-offset": on("end-offset"),
  "offset-commit": on("offset-commit"),
  "rebalance-start": on("rebalance-start"),
  "group-stable": on("group-stable"),
  "member-removed": on("member-removed", (event) => [event.clientId]),
  "poll-timeout": on("poll-timeout"),
  "offsets-expired": on("offsets-expired"),
  "coordinator-loaded": on("coordinator-loaded", (event, node) => (event.keys.length > 0 ? [node] : NOBODY)),
  "txn-begin": step("begin"),
  "txn-offsets-sent": step("offsets-sent"),
  "txn-commit": step("commit"),
  "txn-abort": step("abort"),
  "txn-committed": step("committed"),
  "txn-aborted": step("aborted"),
  "txn-prepared": inState("PrepareCommit", "PrepareAbort"),
  "txn-completed": inState("CompleteCommit", "CompleteAbort"),
  compaction: on("compact"),
  append: on("append", (event, node) => (event.asLeader ? [node] : NOBODY)),
  replicate: on("append", (event, node) => (!event.asLeader ? [node] : NOBODY)),
  commit: on("high-watermark", (event, node, history) =>
    history.partition(event.partition).replica(node).role?.isLeader ? [node] : NOBODY,
  ),
  truncate: on("truncate"),
  "segment-roll": on("segment-roll"),
  retention: on("log-start"),
  "hw-checkpoint": on("hw-checkpoint"),
  "become-leader": on("become-leader"),
  "become-follower": on("become-follower"),
  "isr-update-failed": on("isr-update-failed"),
  "isr-shrink": on("partition-state", (event) => missingFrom(event.state.isr, event.previous?.isr ?? [])),
  "isr-expand": on("partition-state", (event) =>
    event.previous?.leader === event.state.leader ? missingFrom(event.previous.isr, event.state.isr) : NOBODY,
  ),
  "leader-elected": on("partition-state", (event) =>
    event.state.leader >= 0 && event.state.leader !== event.previous?.leader
      ? [brokerHost(event.state.leader)]
      : NOBODY,
  ),
  "unclean-election": on("partition-state", (event, _node, history) =>
    history.partition(event.partition).uncleanElections.at(-1)?.event === event
      ? [brokerHost(event.state.leader)]
      : NOBODY,
  ),
  "preferred-election": on("preferred-election"),
  "broker-failure": on("broker-failure"),
  "broker-startup": on("broker-startup"),
  "controller-elected": on("controller-elected", (event) => [nodeHost(event.brokerId)]),
  "quorum-election": on("quorum-role", (event, node) => (event.role === "candidate" ? [node] : NOBODY)),
  "metadata-applied": on("metadata-applied"),
  "unclean-shutdown": on("unclean-shutdown", (event) => [brokerHost(event.brokerId)]),
  "session-expired": on("session-expired", (event) => [event.host]),
  "broker-registered": on("broker-registered", (event) => [brokerHost(event.brokerId)]),
  exit: on("exit"),
} as const satisfies Record<string, Matcher>;

export type TriggerName = keyof typeof TRIGGERS;

export const TRIGGER_NAMES = Object.keys(TRIGGERS) as readonly TriggerName[];

export function subjectsOf(trigger: TriggerName, event: RunEvent, node: string, history: History): readonly string[] {
  const { kind, subjects } = TRIGGERS[trigger];
  return event.kind === kind ? subjects(event, node, history) : NOBODY;
}

/** The triggers that an event of each kind may set off. */
export const TRIGGERS_BY_KIND: ReadonlyMap<RunEvent["kind"], readonly TriggerName[]> = groupBy(
  TRIGGER_NAMES,
  (name) => TRIGGERS[name].kind,
);

/** What happens in the internal topics sets off no fault, but for a coordinator's loading. */
export function isAbout(
  actual: TopicPartition | undefined,
  wanted: TopicPartition | undefined,
  trigger: TriggerName,
): boolean {
  return wanted === undefined ? trigger === "coordinator-loaded" || !isInternal(actual ?? "") : actual === wanted;
}

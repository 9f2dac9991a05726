// Moves leadership back to the head of each partition's assignment, on request or on a timer.

import { groupBy } from "../../sim/collections.ts";
import type { Task } from "../../sim/task.ts";
import { SECOND } from "../../sim/time.ts";
import type { TopicPartition } from "../protocol/names.ts";
import { ANY_VERSION } from "../zookeeper/messages.ts";
import { PREFERRED_ELECTION } from "../zookeeper/paths.ts";
import type { PartitionView } from "./cluster-view.ts";
import { electAmong } from "./election.ts";
import type { Term } from "./term.ts";

const FIRST_CHECK_DELAY_US = 5 * SECOND;

/** Carries out an operator's request, if there is one, and watches for the next. */
export function* serveElectionRequest(term: Term): Task {
  const watcher = term.handler(() => serveElectionRequest(term));
  const request = yield* term.zk.get<readonly TopicPartition[]>(PREFERRED_ELECTION, watcher);
  if (request === undefined) return;
  yield* electPreferred(term, term.view.named(request.data).filter(isImbalanced));
  yield* term.store.write([{ op: "delete", path: PREFERRED_ELECTION, version: ANY_VERSION }]);
}

export function scheduleAutoRebalance(
  term: Term,
  isReassigning: () => boolean,
  delayUs: number = FIRST_CHECK_DELAY_US,
): void {
  const { context, config } = term.environment;
  if (!config["auto.leader.rebalance.enable"]) return;
  context.after(
    delayUs,
    term.handler(() => rebalanceLeaders(term, isReassigning)),
    "chore",
  );
}

function* rebalanceLeaders(term: Term, isReassigning: () => boolean): Task {
  const { config, switches } = term.environment;
  for (const partitions of groupBy(term.view.partitions.values(), ({ replicas }) => replicas[0]).values()) {
    const imbalanced = partitions.filter(isImbalanced);
    const isPastThreshold =
      100 * imbalanced.length > config["leader.imbalance.per.broker.percentage"] * partitions.length;
    if (!isPastThreshold || (isReassigning() && !switches.rebalanceDuringReassignment)) continue;
    yield* electPreferred(
      term,
      imbalanced.filter(({ replicas }) => replicas.slice(0, 1).every(term.view.isLive)),
    );
  }
  scheduleAutoRebalance(term, isReassigning, config["leader.imbalance.check.interval.seconds"] * SECOND);
}

export function isImbalanced({ leadership, replicas }: PartitionView): boolean {
  return leadership !== undefined && leadership.leader !== replicas[0];
}

export function* electPreferred({ view, changes, environment }: Term, partitions: readonly PartitionView[]): Task {
  for (const { name } of partitions) environment.context.emit({ kind: "preferred-election", partition: name });
  yield* changes.elect(partitions, ({ isr }, { replicas }) => electAmong(replicas.slice(0, 1), isr, view.isLive));
}

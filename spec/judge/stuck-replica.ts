import type { StuckReplica } from "../detect/instances.ts";
import { appendOf } from "../history/partition-history.ts";
import { judgeLossAt } from "./durability.ts";
import { lastFaultOn } from "./faults.ts";
import { allowed, broken, type Ruling, type Run, undecided, withEvidence } from "./ruling.ts";
import { exceeds } from "./terms.ts";

export function judgeStuckReplica({ partition, node, since, timeUs }: StuckReplica, run: Run): Ruling {
  const { history, terms } = run;
  const { actingLeader: leader } = partition;
  const replica = partition.replica(node);
  const endOffset = replica.sendIds.length;
  const next = history.sends.get(leader?.at(endOffset));
  const entry = next?.appendAt(endOffset);
  if (entry !== undefined && exceeds(terms.producers.get(next?.sender.name ?? ""), terms.replicaFetchBytes))
    return allowed("fetch-size", appendOf(entry));

  // Before leader epochs, a follower that has more than its leader stops, rather than throw committed records away.
  const halt = history
    .all("exit")
    .findLast((exit) => exit.node === node && exit.timeUs > history.healedUs && exit.event.reason !== "stopped");
  const [loss] = (halt === undefined ? [] : [partition, ...history.allPartitions.values()]).flatMap(
    (each) => judgeLossAt(each, (each.replicas.get(node)?.sendIds.length ?? 0) - 1, timeUs, run) ?? [],
  );
  if (loss !== undefined) return withEvidence(loss, halt);

  if (terms.isSettleShort) return undecided("short-settle", since);
  const isCatchingUp = endOffset < (leader?.highWatermark ?? 0) && timeUs - replica.lastAppendUs < terms.recoveryUs;
  return isCatchingUp ? undecided("catching-up", since) : broken(lastFaultOn(run, node, since.timeUs), since, halt);
}

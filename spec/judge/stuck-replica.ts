import { brokerHost } from "../../model/protocol/names.ts";
import type { StuckReplica } from "../detect/instances.ts";
import type { Observation } from "../history/events.ts";
import { appendOf, type PartitionHistory } from "../history/partition-history.ts";
import { judgeLossAt } from "./durability.ts";
import { lastFaultOn } from "./faults.ts";
import { foregoneExpiries } from "./obstacles.ts";
import { allowed, broken, type Ruling, type Run, undecided, withEvidence } from "./ruling.ts";
import { allDowntimes, shortages } from "./shortages.ts";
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

  const hindrance = hindranceTo(partition, node, timeUs, run);
  if (hindrance !== undefined) return hindrance;

  // Before leader epochs, a follower that has more than its leader stops, rather than throw committed records away.
  const halt = history
    .all("exit")
    .findLast((exit) => exit.node === node && exit.timeUs > history.healedUs && exit.event.reason !== "stopped");
  const [loss] = (halt === undefined ? [] : [partition, ...history.allPartitions.values()]).flatMap(
    (each) => judgeLossAt(each, (each.replicas.get(node)?.sendIds.length ?? 0) - 1, timeUs, run) ?? [],
  );
  if (loss !== undefined) return withEvidence(loss, halt);

  if (terms.isSettleShort) return undecided("short-settle", since);
  const isCopying = timeUs - replica.lastAppendUs < terms.recoveryUs;
  // Fetches that each wait their full time can copy less than is written, and then it keeps dropping out of the ISR.
  if (isCopying && terms.isReplicationHeld && endOffset < (leader?.sendIds.length ?? 0))
    return undecided("held-replication", since);
  const isCatchingUp = isCopying && endOffset < (leader?.highWatermark ?? 0);
  return isCatchingUp ? undecided("catching-up", since) : broken(lastFaultOn(run, node, since.timeUs), since, halt);
}

/** Its own broker cannot start, is throttled, keeps being fenced or cannot talk to its leader; or there is no leader or quorum left to let it in. */
function hindranceTo(partition: PartitionHistory, node: string, endUs: number, run: Run): Ruling | undefined {
  const { history, terms } = run;
  const lasting = run.once(allDowntimes).filter((each) => each.endUs >= endUs);
  const own = lasting.find(({ hosts }) => hosts.includes(node));
  if (own?.excuse !== undefined) return allowed(own.excuse, own.start);
  const isRecent = ({ timeUs }: Observation): boolean => endUs - timeUs < terms.recoveryUs;
  const throttling = history
    .all("replica-throttled")
    .findLast(({ event }) => event.partition === partition.name && brokerHost(event.brokerId) === node);
  if (throttling !== undefined && isRecent(throttling)) return allowed("replication-throttle", throttling);
  const expiry = foregoneExpiries(run).findLast(({ event }) => partition.replicas.has(event.host));
  if (expiry !== undefined && isRecent(expiry)) return allowed("short-session", expiry);
  const involved = [node, partition.actingLeader?.node ?? brokerHost(partition.state?.leader ?? -1)];
  const mismatch = history
    .all("unsupported-version")
    .findLast(
      ({ event: { sender, receiver } }) =>
        sender.startsWith("broker-") &&
        involved.includes(receiver) &&
        (involved.includes(sender) || sender === history.controller),
    );
  if (
    mismatch !== undefined &&
    !history
      .all("reinstalled")
      .some((each) => each.id > mismatch.id && [mismatch.event.sender, mismatch.event.receiver].includes(each.node))
  )
    return allowed("unsupported-version", mismatch);
  const shortage = shortages([{ partition, needsMinIsr: false }], terms.voters, lasting, endUs, run).find(
    ({ untilUs }) => untilUs >= endUs,
  );
  return shortage && allowed(shortage.excuse, ...shortage.evidence);
}

// The rule for an outage, and for no progress after healing. A stall is allowed if obstacles to that very client,
// and the time that the timeouts may take after each, account for it. It is a broken promise if more than the recovery
// time is left with none. Kafka promises no latency, so a shorter stall that nothing accounts for is undecided.

import { groupBy } from "../../sim/collections.ts";
import type { NoProgress, Stall } from "../detect/instances.ts";
import { markersAfter } from "../detect/markers.ts";
import { dropOf } from "../history/copies.ts";
import type { Observation } from "../history/events.ts";
import { offsetLogs, offsetRecords } from "../history/offset-records.ts";
import { appendOf } from "../history/partition-history.ts";
import { judgeDrop, judgeLosses } from "./durability.ts";
import type { Excuse } from "./guarantees.ts";
import { faultObstacles, type Needs, needsOf } from "./needs.ts";
import { obstaclesTo } from "./obstacles.ts";
import { allowed, broken, isBroken, type Ruling, type Run, undecided, withEvidence } from "./ruling.ts";
import type { Obstacle } from "./shortages.ts";

export type Span = Pick<Obstacle, "fromUs" | "untilUs">;
type Hindrance = Span & Pick<Obstacle, "needsRecovery" | "recoveryUs">;

/** Enough to show an obstacle that recurs. */
const MAX_OBSTACLES_SHOWN = 3;

/** Where there has been a fault, these waits are part of getting over it. */
const PART_OF_RECOVERY: readonly Excuse[] = ["rebalance", "open-transaction", "shared-connection"];
/** These take no time themselves. What they cost is the recovery from each. */
const SETBACKS: readonly Excuse[] = [
  "max-poll-interval",
  "transaction-timeout",
  "shared-id",
  "short-timeout",
  "short-session",
  "no-rebootstrap",
  "refused-by-coordinator",
  "rejected-records",
  "guest-code",
  "unsupported-version",
  "replication-throttle",
];

/** `toleranceUs` is how much of it may be left unaccounted for. Waits with these excuses take time, and are not its cause. */
export function judgeOutage(stall: Stall, toleranceUs: number, run: Run, blameless: readonly Excuse[] = []): Ruling {
  const { startUs, timeUs } = stall;
  const { needs, obstacles } = surroundingsOf(stall, run);
  const gaps = gapsIn(obstacles, startUs, timeUs, run);
  const symptom = symptomOf(stall);
  if (gaps.some(({ isOverdue }) => isOverdue))
    return withEvidence(judgeUnserved(stall, needs, obstacles, run), symptom);
  const vacancy = overdueElection(stall, needs, [], run);
  if (vacancy !== undefined) return broken(vacancy, symptom);
  const cause = mainObstacle(
    obstacles.filter(({ excuse }) => !blameless.includes(excuse)),
    stall,
    run,
  );
  const isUnexplained = gaps.some(({ lengthUs, followsObstacle }) => !followsObstacle && lengthUs > toleranceUs);
  return withEvidence(cause === undefined || isUnexplained ? undecided("short-stall") : cause, symptom);
}

/** Every fault has ended, so only another obstacle can account for it, or a server that is gone for good. */
export function judgeNoProgress(stall: NoProgress, run: Run): Ruling {
  const { startUs, timeUs } = stall;
  const { needs, obstacles, others } = surroundingsOf(stall, run);
  const since = others.filter(({ untilUs }) => untilUs > startUs);
  const lastGap = gapsIn(since, startUs, timeUs, run).find(({ untilUs }) => untilUs === timeUs);
  const allowanceUs = Math.min(run.terms.recoveryUs, lastGap?.followsObstacle ? timeUs : (timeUs - startUs) / 2);
  const cause = (lastGap?.lengthUs ?? 0) <= allowanceUs ? mainObstacle(since, stall, run) : undefined;
  const ruling =
    behindHanging(stall, needs, run) ??
    cause ??
    behindRecentTransaction(stall, needs, run) ??
    behindPendingOffset(stall, run) ??
    judgeUnserved(stall, needs, obstacles, run);
  const needsMoreTime = isBroken(ruling) || ruling.excuse === "slow-consumer";
  return withEvidence(needsMoreTime && run.terms.isSettleShort ? undecided("short-settle") : ruling, symptomOf(stall));
}

/** Whether a stall would be accounted for, were these times obstacles too. */
export function isCoveredBy(stall: Stall, spans: readonly Span[], run: Run): boolean {
  const more = spans.map((span) => ({ ...span, needsRecovery: true }));
  const { needs, obstacles } = surroundingsOf(stall, run);
  const gaps = gapsIn([...obstacles, ...more], stall.startUs, stall.timeUs, run);
  return gaps.every(({ isOverdue }) => !isOverdue) && !overdueElection(stall, needs, more, run);
}

/**
 * The change that left a needed partition without a leader, if the servers were free to elect one during the stall and took
 * too long. The wait is measured on the partition, by the servers' timeouts alone, since a client that gives up sees only its start.
 */
function overdueElection(stall: Stall, needs: Needs, more: readonly Hindrance[], run: Run): Observation | undefined {
  const { history, terms } = run;
  for (const partition of new Set(needs.partitions.map((need) => need.partition))) {
    const { states, deletion } = partition;
    const vacancy = states.find(({ id, timeUs: startUs, event: { state } }, index) => {
      if (state.leader >= 0 || (states[index - 1]?.event.state.leader ?? 0) < 0 || startUs > stall.timeUs) return false;
      const election = states.find((each) => each.id > id && each.event.state.leader >= 0);
      const { timeUs } = election ?? deletion ?? history.end;
      if (timeUs <= stall.startUs || timeUs - startUs <= terms.serverRecoveryUs) return false;
      const own: Stall = {
        partition,
        client: undefined,
        activity: "reads",
        startUs,
        timeUs,
        servedUs: startUs,
        sends: [],
      };
      return gapsIn([...surroundingsOf(own, run).obstacles, ...more], startUs, timeUs, run).some(
        ({ fromUs, untilUs, lengthUs }) =>
          lengthUs > terms.serverRecoveryUs && fromUs < stall.timeUs && untilUs > stall.startUs,
      );
    });
    if (vacancy !== undefined) return vacancy;
  }
  return undefined;
}

/** `others` are the obstacles that are not faults. */
function surroundingsOf(stall: Stall, run: Run): { needs: Needs; obstacles: Obstacle[]; others: Obstacle[] } {
  const { startUs, servedUs, timeUs } = stall;
  // An idle client learns of a fault only when it next asks for something.
  const fromUs = Math.min(servedUs, startUs - run.terms.recoveryUs);
  const needs = needsOf(stall, fromUs, timeUs, run);
  const isNear = (each: Obstacle): boolean => each.untilUs >= fromUs && each.fromUs <= timeUs;
  const obstacles = [...faultObstacles(needs, fromUs, timeUs, run), ...obstaclesTo(stall, needs, run)].filter(isNear);
  return { needs, obstacles, others: obstacles.filter(({ excuse }) => excuse !== "faults-in-force") };
}

/** The first error that the stalled producer met; or where a reader that has had nothing from a recreated topic took it up. */
function symptomOf({ activity, sends, partition, client = "" }: Stall): Observation | undefined {
  if (activity !== "writes") {
    const reader = partition.predecessor && partition.readers.get(client);
    return reader?.reads.length === 0 ? reader.moves.at(-1) : undefined;
  }
  const troubled = sends.find((send) => !send.isAcked || send.first("record-retried"));
  return troubled?.first("record-retried") ?? troubled?.callback;
}

function behindHanging({ partition }: Stall, { reader }: Needs, run: Run): Ruling | undefined {
  const hanging = run.instancesOf("hanging-transaction").find((each) => each.partition === partition);
  return hanging !== undefined && reader?.readsCommitted ? run.following(hanging) : undefined;
}

/** A worker that never catches up opens one transaction after another. The reader has got all that comes before the latest. */
function behindRecentTransaction(
  { partition, client = "", activity, timeUs }: Stall,
  { reader }: Needs,
  { history, terms }: Run,
): Ruling | undefined {
  const { lastStableOffset: offset = -1, sendIds } = partition.finalLog ?? {};
  if (activity !== "reads" || !reader?.readsCommitted || partition.readers.get(client)?.position !== offset)
    return undefined;
  const send = history.sends.get(sendIds?.[offset]);
  const entry = send?.transaction && send.appendAt(offset);
  const sinceUs = Math.max(history.healedUs, timeUs - terms.transactionLifetimeUs);
  return entry !== undefined && entry.timeUs > sinceUs ? allowed("open-transaction", appendOf(entry)) : undefined;
}

/** A transaction's offset has lost its marker, so no member that has been given the partition since has been told where to start. */
function behindPendingOffset({ partition, client = "", activity }: Stall, run: Run): Ruling | undefined {
  const { history } = run;
  const { answeredCommits = [], servedOffsets = [] } = partition.readers.get(client) ?? {};
  const group = answeredCommits[0]?.answer.event.group;
  if (activity !== "reads" || group === undefined) return undefined;
  for (const record of offsetRecords(offsetLogs(history), group, partition.name)) {
    if (record.producerId === undefined || dropOf(record) !== undefined) continue;
    const drops = Array.from(markersAfter(record, record.producerId), (marker) => dropOf(marker));
    const drop = drops.includes(undefined) ? undefined : drops.find((each) => each?.wasCommitted);
    if (drop === undefined || servedOffsets.some(({ id }) => id > drop.id)) continue;
    const assignment = history.all("group-stable").findLast(({ id, event }) => id > drop.id && event.group === group);
    if (assignment?.event.members.some(({ partitions }) => partitions.includes(partition.name)))
      return withEvidence(judgeDrop(drop, run), appendOf(record), assignment);
  }
  return undefined;
}

/** No obstacle accounts for it. It may still come of a transaction that hangs, of committed data that was lost, or of a real service's own code. */
function judgeUnserved(stall: Stall, needs: Needs, obstacles: readonly Obstacle[], run: Run): Ruling {
  const { partition, servedUs, timeUs, sends, client = "" } = stall;
  const { recoveryUs } = run.terms;
  const hanging = behindHanging(stall, needs, run);
  if (hanging !== undefined) return hanging;

  const waitingUs = Math.max(servedUs, sends[0]?.sentUs ?? 0);
  const isInTime = ({ drop }: Ruling): boolean =>
    gapsIn(obstacles, waitingUs, drop?.timeUs ?? 0, run).every(({ isOverdue }) => !isOverdue);
  const loss = needs.partitions
    .flatMap((need) => judgeLosses(need.partition, servedUs - recoveryUs, timeUs, run))
    .find((each) => each.excuse !== "unclean-election" && each.drop?.takeover !== undefined && isInTime(each));
  if (loss !== undefined) return loss;
  if (run.terms.isReplicationHeld && needs.coordinatorTopics.length > 0) return undecided("held-replication");

  const faults = obstacles.filter(
    ({ excuse, fromUs }) => excuse === "faults-in-force" && fromUs <= waitingUs + recoveryUs,
  );
  const isHealthy = needs.partitions.every(
    ({ partition: { actingLeader } }) => actingLeader && actingLeader.highWatermark === actingLeader.sendIds.length,
  );
  if (!isHealthy || !(needs.reader?.isExternal || needs.producers.some(({ isExternal }) => isExternal)))
    return broken(...faults.slice(-MAX_OBSTACLES_SHOWN).flatMap(({ evidence }) => evidence));
  // The service was handed a record, and never got past it. That holds up the member's other partitions too.
  const read = partition.readers.get(client)?.reads.last;
  const [latest] = run.history
    .partitionsOf(...(needs.reader?.topics ?? []))
    .flatMap(({ readers }) => {
      const { reads, highestCommittedOffset = -1 } = readers.get(client) ?? {};
      const last = reads?.last;
      return last?.node === read?.node && last !== undefined && highestCommittedOffset <= last.event.offset ? last : [];
    })
    .filter((each) => each.id >= (read?.id ?? 0) && each.timeUs <= timeUs)
    .sort((left, right) => right.id - left.id);
  return latest === undefined ? undecided("real-code", read) : allowed("guest-code", latest);
}

interface Gap extends Span {
  /** Less any waits in it. */
  readonly lengthUs: number;
  readonly followsObstacle: boolean;
  /** Whether it is longer than the recovery from the obstacles before it may take. */
  readonly isOverdue: boolean;
}

/** The stretches of an interval between the obstacles that Kafka has to recover from. */
function gapsIn(obstacles: readonly Hindrance[], startUs: number, endUs: number, { terms }: Run): Gap[] {
  const waits = obstacles.filter(({ needsRecovery }) => !needsRecovery);
  const gaps: Gap[] = [];
  let [sinceUs, dueUs, followsObstacle] = [startUs, startUs, false];
  const closeAt = (untilUs: number): void => {
    if (untilUs <= sinceUs) return;
    const lengthUs = untilUs - sinceUs - coveredUs(waits, sinceUs, untilUs);
    const isOverdue = lengthUs > (followsObstacle ? dueUs - sinceUs : terms.recoveryUs);
    gaps.push({ fromUs: sinceUs, untilUs, lengthUs, followsObstacle, isOverdue });
  };
  for (const { fromUs, untilUs, recoveryUs = terms.recoveryUs } of byStart(
    obstacles.filter(({ needsRecovery }) => needsRecovery),
  )) {
    closeAt(Math.min(fromUs, endUs));
    [sinceUs, followsObstacle] = [Math.max(sinceUs, untilUs), true];
    dueUs = Math.max(dueUs, Math.max(startUs, untilUs) + recoveryUs);
  }
  closeAt(endUs);
  return gaps;
}

function byStart<Each extends Span>(obstacles: readonly Each[]): Each[] {
  return obstacles.toSorted((left, right) => left.fromUs - right.fromUs);
}

/** How much of an interval has at least one of these obstacles, each taken to last `afterUs` longer. */
function coveredUs(obstacles: readonly Span[], startUs: number, endUs: number, afterUs = 0): number {
  let [totalUs, reachedUs] = [0, startUs];
  for (const { fromUs, untilUs } of byStart(obstacles)) {
    const toUs = Math.min(untilUs + afterUs, endUs);
    totalUs += Math.max(0, toUs - Math.max(fromUs, reachedUs));
    reachedUs = Math.max(reachedUs, toUs);
  }
  return totalUs;
}

/** A particular obstacle that accounts for half of a stall; otherwise the faults; otherwise whatever accounts for most. */
function mainObstacle(obstacles: readonly Obstacle[], { startUs, timeUs }: Stall, { terms }: Run): Ruling | undefined {
  const byExcuse = groupBy(obstacles, ({ excuse }) => excuse);
  const shares = Array.from(byExcuse, ([excuse, own]) => {
    const shareUs = coveredUs(own, startUs, timeUs, SETBACKS.includes(excuse) ? terms.recoveryUs : 0);
    return { excuse, shareUs, isWait: !own[0]?.needsRecovery };
  }).sort((left, right) => right.shareUs - left.shareUs);
  const halves = shares.filter(
    ({ excuse, shareUs }) => excuse !== "faults-in-force" && 2 * shareUs >= timeUs - startUs,
  );
  const main =
    halves.find(({ isWait }) => !isWait) ??
    halves.find(({ excuse }) => !PART_OF_RECOVERY.includes(excuse)) ??
    shares.find(({ excuse }) => excuse === "faults-in-force") ??
    shares.find(({ shareUs, isWait }) => shareUs > 0 || !isWait);
  if (main === undefined) return undefined;
  // A consumer that is slow enough to be put out of its group, or of its transaction, does its work again.
  const excuse = (main.excuse === "slow-consumer" && SETBACKS.find((each) => byExcuse.has(each))) || main.excuse;
  const overlapUs = ({ fromUs, untilUs }: Obstacle): number => Math.min(untilUs, timeUs) - Math.max(fromUs, startUs);
  const longest = (each: Excuse): Obstacle[] =>
    (byExcuse.get(each) ?? [])
      .filter(({ evidence }) => evidence.length > 0)
      .toSorted((left, right) => overlapUs(right) - overlapUs(left))
      .slice(0, MAX_OBSTACLES_SHOWN);
  const shown = [...longest(excuse), ...(excuse === "slow-disk" ? longest("faults-in-force").slice(0, 1) : [])];
  return allowed(excuse, ...shown.flatMap(({ evidence }) => evidence));
}

// The rules for a group's offsets, and for a consumer's being moved from where it had got to.

import type { PositionEvent } from "../../model/protocol/events.ts";
import { groupBy, listHas } from "../../sim/collections.ts";
import type { LostCommit } from "../detect/instances.ts";
import { dropOf } from "../history/copies.ts";
import type { Observation } from "../history/events.ts";
import { offsetIn, offsetLogs, offsetRecords } from "../history/offset-records.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { type ReaderHistory, readerName } from "../history/reader-history.ts";
import { isOrdinaryLoss, judgeDrop, judgeLossAt } from "./durability.ts";
import { allowed, broken, isBroken, type Ruling, type Run, withEvidence } from "./ruling.ts";

export type Move = Observation<PositionEvent>;

export function judgeLostCommit({ commit, drop, fence }: LostCommit, run: Run): Ruling {
  if (drop === undefined) return broken(fence);
  const ruling = withEvidence(judgeDrop(drop, run), commit);
  return run.terms.offsetsCommitAcks !== -1 && isOrdinaryLoss(drop, run)
    ? { ...ruling, excuse: "commit-acks" }
    : ruling;
}

function lostCommitsByReader(run: Run): Map<ReaderHistory, LostCommit[]> {
  return groupBy(run.instancesOf("lost-commit"), ({ reader }) => reader);
}

/** If a member took up a partition without an offset past this one because that had expired or been lost, the ruling on that. */
export function judgeMissingOffset(
  move: Move,
  offset: number,
  { name }: PartitionHistory,
  reader: ReaderHistory,
  run: Run,
): Ruling | undefined {
  const lastCommit = reader.commits.findLast(({ id }) => id < move.id);
  const expiry = run.history
    .all("offsets-expired")
    .findLast(
      ({ id, event }) => id < move.id && readerName("", event.group) === reader.name && listHas(event.partitions, name),
    );
  if (move.event.reason === "start" && expiry !== undefined) {
    const evidence = [lastCommit, expiry, move];
    return expiry.event.wasAbandoned || expiry.event.isRequested
      ? allowed("offsets-expired", ...evidence)
      : broken(...evidence);
  }
  // A commit that came after the loss, and is still there, has made it good.
  const lost = run
    .once(lostCommitsByReader)
    .get(reader)
    ?.findLast(({ timeUs }) => timeUs <= move.timeUs);
  if (lost === undefined || (lost.fence === undefined && lost.commit.event.offset <= offset)) return undefined;
  const isMadeGood = reader.answeredCommits.some(
    ({ answer, offset: own }) => answer.timeUs > lost.timeUs && answer.id < move.id && own >= lost.commit.event.offset,
  );
  return isMadeGood ? undefined : withEvidence(run.following(lost), lost.commit, move);
}

/**
 * If the offsets topic had lost every offset that the group had had by this event, the ruling on the first such loss.
 * An offset can take effect though its committer never hears so, and then its loss is no lost commit.
 */
export function judgeLostOffsets(
  { id, timeUs }: Observation,
  { name }: PartitionHistory,
  { commits }: ReaderHistory,
  run: Run,
): Ruling | undefined {
  const group = commits[0]?.event.group;
  if (group === undefined) return undefined;
  const drops = offsetRecords(offsetLogs(run.history), group, name)
    .filter((record) =>
      commits.some((each) => record.id < each.id && each.id < id && each.event.offset === offsetIn(record)),
    )
    .map((record) => dropOf(record, timeUs));
  const drop = drops.includes(undefined) ? undefined : drops.find((each) => each?.wasCommitted);
  return drop && judgeDrop(drop, run);
}

/** The ruling on a consumer's finding that its position is no longer in the log. */
export function judgeReset(move: Move, partition: PartitionHistory, reader: ReaderHistory, run: Run): Ruling {
  const { previousOffset, reason } = move.event;
  const retention = run.history
    .expiries(partition.name)
    .find(({ id, event }) => id < move.id && event.offset > previousOffset);
  const restart = partition.removals.find(
    ({ id, event }) =>
      id < move.id &&
      previousOffset < partition.expiredEndOffset &&
      event.logEndOffset > Math.max(event.previousEndOffset, previousOffset),
  );
  if (reason === "out-of-range" && (retention ?? restart) !== undefined)
    return allowed("retention", retention ?? restart, move);
  const loss = judgeLossAt(partition, previousOffset - 1, move.timeUs, run);
  if (loss !== undefined)
    return withEvidence(isBroken(loss) || reason === "truncation" ? loss : { ...loss, excuse: "offset-reset" }, move);
  const seek = reader.moves.findLast(
    ({ id, event }) => id < move.id && event.reason === "seek" && event.offset === previousOffset,
  );
  if (seek !== undefined) return allowed("offset-reset", seek, move);
  const deposal = reason === "out-of-range" ? unfencedDeposal(move, partition, reader, run) : undefined;
  if (deposal !== undefined) return allowed("offset-reset", ...deposal, move);
  // An offset that was reached before anything of this topic had been read is one in the deleted topic of that name.
  const reached = commitResumedFrom(move, reader) ?? move;
  const hasRead = reader.reads.length > 0 && reader.reads.at(0).id < reached.id;
  const deletion = hasRead ? undefined : partition.predecessor?.deletion;
  return deletion === undefined ? broken(move) : allowed("offset-reset", deletion, move);
}

/** The commit that gave a member the position from which it is now moved, if it has got no further. */
function commitResumedFrom({ id, node, event }: Move, { moves, commits }: ReaderHistory): Observation | undefined {
  const start = moves.findLast((each) => each.id < id && each.node === node);
  if (start?.event.reason !== "committed" || start.event.offset !== event.previousOffset) return undefined;
  return commits.findLast((each) => each.id < start.id && each.event.offset === start.event.offset);
}

/**
 * An offset with no epoch cannot tell a consumer that its metadata is stale. This finds where it took one up, and the
 * takeover from a broker that still acted as leader then, with a log that ended short of that offset.
 */
function unfencedDeposal(
  move: Move,
  partition: PartitionHistory,
  reader: ReaderHistory,
  { terms }: Run,
): Observation[] | undefined {
  const { previousOffset } = move.event;
  const own = terms.readers.get(reader.name);
  const start = reader.moves.findLast(({ id, node }) => id < move.id && node === move.node);
  if (!(own?.omitsEpochs || own?.isExternal) || start?.event.offset !== previousOffset) return undefined;
  const leaderships = partition.leaderships.filter(({ id }) => id < move.id);
  const deposed = leaderships.findIndex(
    ({ node, endId }) => endId > start.id && partition.replica(node).copyAt(previousOffset - 1, start.id) === undefined,
  );
  const takeover = deposed < 0 ? undefined : leaderships[deposed + 1];
  return takeover && [takeover, start];
}

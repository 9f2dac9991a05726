// The rules for a group's offsets, and for a consumer's being moved from where it had got to.

import type { OffsetCommitEvent, PositionEvent } from "../../model/protocol/events.ts";
import { groupBy, listHas } from "../../sim/collections.ts";
import type { LostCommit } from "../detect/instances.ts";
import { dropOf } from "../history/copies.ts";
import type { Observation } from "../history/events.ts";
import { offsetIn, offsetLogs, offsetRecords } from "../history/offset-records.ts";
import type { ControlEntry, PartitionHistory } from "../history/partition-history.ts";
import { type ReaderHistory, readerName } from "../history/reader-history.ts";
import { isOrdinaryLoss, judgeDrop, judgeLossAt } from "./durability.ts";
import { allowed, broken, isBroken, type Ruling, type Run, withEvidence } from "./ruling.ts";

export type Move = Observation<PositionEvent>;
type Commit = Observation<OffsetCommitEvent>;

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
 * The ruling on a group's having no offset at this event, though one had taken effect. An offset can do so though its committer
 * never hears of that, and then its loss is no lost commit. Undefined if none was ever replicated or answered, so that none was owed.
 */
export function judgeLostOffsets(
  { id, timeUs }: Observation,
  partition: PartitionHistory,
  { commits, answeredCommits }: ReaderHistory,
  run: Run,
): Ruling | undefined {
  const records = new Set(commits.flatMap((each) => (each.id < id ? recordsOf(each, partition, run) : [])));
  const drops = [...records].flatMap((record) => dropOf(record, timeUs) ?? []);
  if (records.size === 0 || drops.length < records.size) return broken();
  const losses = drops.filter(({ wasCommitted }) => wasCommitted).map((drop) => judgeDrop(drop, run));
  const wasAnswered = answeredCommits.some(({ answer }) => answer.id < id);
  return losses.find(isBroken) ?? losses[0] ?? (wasAnswered ? broken() : undefined);
}

/** The records of the offsets topic from which this offset may have taken effect. */
function recordsOf({ id, event }: Commit, { name }: PartitionHistory, { history }: Run): ControlEntry[] {
  return offsetRecords(offsetLogs(history), event.group, name).filter(
    (record) => record.id < id && offsetIn(record) === event.offset,
  );
}

/** When the offset was written. It takes effect later in a transaction, or when a coordinator loads it. */
export function writeIdOf(commit: Commit, partition: PartitionHistory, run: Run): number {
  return (recordsOf(commit, partition, run).at(-1) ?? commit).id;
}

/** The deletion of the topic that had this one's name, if a deleted one's log or this reader of it had got as far as the offset. */
export function deletionAfterReaching(
  offset: number,
  { predecessor }: PartitionHistory,
  { name }: ReaderHistory,
): Observation | undefined {
  for (let life = predecessor; life !== undefined; life = life.predecessor)
    if (offset <= Math.max(life.committedEndOffset, life.readers.get(name)?.highestPosition ?? -1))
      return predecessor?.deletion;
  return undefined;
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
  const commit = commitResumedFrom(move, reader);
  const reachedId = commit === undefined ? move.id : writeIdOf(commit, partition, run);
  const hasRead = reader.reads.length > 0 && reader.reads.at(0).id < reachedId;
  const deletion = hasRead ? undefined : deletionAfterReaching(previousOffset, partition, reader);
  return deletion === undefined ? broken(move) : allowed("offset-reset", deletion, move);
}

/** The commit that gave a member the position from which it is now moved, if it has got no further. */
function commitResumedFrom({ id, node, event }: Move, { moves, commits }: ReaderHistory): Commit | undefined {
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

// The rules for a record that took effect twice, or never.

import type { LogStartEvent } from "../../model/protocol/events.ts";
import { groupBy } from "../../sim/collections.ts";
import { type AnomalyInstance, type DuplicateProcessing, type SkippedRecord, sendIdOf } from "../detect/instances.ts";
import { lostAbortOf } from "../detect/markers.ts";
import { faultBefore } from "../detect/reader-start.ts";
import { dropOf } from "../history/copies.ts";
import type { Observation } from "../history/events.ts";
import { appendOf, type PartitionHistory } from "../history/partition-history.ts";
import { type Handling, type ReaderHistory, readerName } from "../history/reader-history.ts";
import type { Send } from "../history/send.ts";
import { judgeDrop, judgeLossAt } from "./durability.ts";
import { lastFaultOn } from "./faults.ts";
import {
  deletionAfterReaching,
  judgeLostOffsets,
  judgeMissingOffset,
  judgeReset,
  type Move,
  writeIdOf,
} from "./offsets.ts";
import { allowed, broken, isBroken, type Ruling, type Run, undecided, withEvidence } from "./ruling.ts";
import type { ReaderTerms } from "./terms.ts";
import { judgeTransaction } from "./transactions.ts";
import { judgeRetry } from "./writes.ts";

type LogStart = Observation<LogStartEvent>;

export function judgeDuplicateProcessing(instance: DuplicateProcessing, run: Run): Ruling {
  const { partition, reader, first, again, reads, timeUs } = instance;
  const own = run.terms.readers.get(reader.name) as ReaderTerms;
  if (own.destination === "unique-key") return broken();
  if (again.output !== undefined && again.output.id === first.output?.id) return judgeRetry(again.output, timeUs, run);
  const earlier = reads.filter(({ id }) => id < again.act.id);
  const [read, reread] = [earlier.findLast(({ id }) => id < first.act.id) ?? earlier[0], earlier.at(-1)];
  if (first.input.id !== again.input.id || earlier.some(({ event }) => event.offset !== read?.event.offset))
    return judgeRepeatedInput(instance, run);
  const copies = again.input.appends.length > 1 ? copiesReadInEachLife(instance) : [];
  if (copies.length > 1)
    return allowed("duplicate-input", partition.deletion ?? partition.predecessor?.deletion, ...copies);
  if (read === undefined || reread === undefined || own.destination === "with-offsets") return broken();
  if (own.isExternal && earlier.length === 1) return allowed("guest-code", read, first.act);

  const { offset } = read.event;
  // A zombie can go on reading after another member has taken up the partition, so that move may come before the record itself.
  const entry = again.input.appends.findLast((each) => each.offset === offset && each.id < reread.id);
  const sinceId = first.act.node === again.act.node ? (entry?.id ?? 0) : 0;
  const chances = reader.moves.filter(({ id, event }) => id < reread.id && event.offset <= offset);
  // Its first move is no move back, unless it had carried a position over from a deleted topic of this name.
  const hadStarted = hasMovedIn(partition.predecessor, reader.name);
  const movesBack = chances.filter(({ id }, index) => id > sinceId && (index > 0 || hadStarted || id > read.id));
  const move = movesBack.at(-1);
  const interruption = interruptionOf([first.act.node, again.act.node], reader, move ?? reread, read, run);
  const seek = movesBack.findLast(({ id, event }) => event.reason === "seek" && (id > read.id || id === move?.id));
  if (seek !== undefined) return allowed("seek", seek);
  const reset = movesBack.findLast(
    ({ id, event }) => id > read.id && ["out-of-range", "truncation"].includes(event.reason),
  );
  if (reset !== undefined) {
    const ruling = judgeReset(reset, partition, reader, run);
    return ruling.excuse === "retention" ? { ...ruling, excuse: "offset-reset" } : ruling;
  }
  const lateReset = resetAfterDeletion(instance, read, reread, run);
  if (lateReset !== undefined) return allowed("offset-reset", partition.deletion, lateReset);
  const missing = move && judgeMissingOffset(move, offset, partition, reader, run);
  if (missing !== undefined) return missing;
  // A pool's queue on disk is worked through again after a restart, with no move.
  if (move === undefined && !interruption.some(({ event, id }) => event.kind === "process-down" && id > read.id))
    // A real client that goes back for a record by itself, as kafkajs does when a handler throws, makes no move either.
    return own.isExternal && read.node === reread.node ? allowed("guest-code", first.act, reread) : broken();

  const evidence = [first.act, ...interruption, move];
  if (own.commits === "never") return allowed("no-commits", ...evidence);
  if (own.commits === "after" || own.commits === "mixed") {
    const fencing = run.history
      .all("exit")
      .findLast(
        ({ id, node }) => id < reread.id && id > read.id && node === first.act.node && run.terms.rivals.includes(node),
      );
    if (fencing?.event.reason.includes("Fenced")) return allowed("shared-id", first.act, fencing, move);
    const wasSlow = own.processingUs > 0 && interruption[0]?.event.kind === "poll-timeout";
    return allowed(wasSlow ? "max-poll-interval" : "commit-after-processing", ...evidence);
  }
  if (own.isUnfenced) return allowed("unfenced-commit", ...evidence);
  for (const { output } of [first, again]) {
    const ruling = output?.transaction && judgeTransaction(output.transaction, timeUs, run);
    if (ruling?.drop !== undefined) return withEvidence(ruling, move);
  }
  // A zombie's late commit can also send a partition's rightful owner back over its own work.
  const lowering =
    reader.commits.find(
      ({ id, event }, index) =>
        id > first.act.id && id < reread.id && event.offset < (reader.commits[index - 1]?.event.offset ?? 0),
    ) ?? overridingCommit(instance, reread);
  const isZombiesWork = first.act.node !== again.act.node || lowering !== undefined;
  if (own.sendsGroupIdOnly && isZombiesWork) return allowed("group-id-only", ...evidence, lowering);
  return own.isExternal ? undecided("real-code", ...evidence) : broken(...evidence);
}

/** A broker serves a deleted topic until it hears of that. A move back that the topic's successor brought about is kept with the successor. */
function resetAfterDeletion(
  { partition, reader }: DuplicateProcessing,
  read: Handling,
  reread: Handling,
  { history }: Run,
): Move | undefined {
  const { deletion, name } = partition;
  if (deletion === undefined) return undefined;
  const move = history
    .all("position")
    .findLast(({ id, node, event }) => id < reread.id && node === reread.node && event.partition === name);
  if (move === undefined || move.id < Math.max(deletion.id, read.id) || reader.moves.includes(move)) return undefined;
  const { reason, offset } = move.event;
  return offset <= reread.event.offset && ["start", "out-of-range", "truncation"].includes(reason) ? move : undefined;
}

function hasMovedIn(life: PartitionHistory | undefined, name: string): boolean {
  return life !== undefined && (Boolean(life.readers.get(name)?.moves.length) || hasMovedIn(life.predecessor, name));
}

/** A retry can put a record in a deleted topic and in its successor. This gives the first read of it in each. */
function copiesReadInEachLife({ reader, again: { input, act } }: DuplicateProcessing): Handling[] {
  return [...new Set(input.appends.map(({ partition }) => partition))].flatMap((life) => {
    const reads = life.readers.get(reader.name)?.reads.of("sendIds", [input.id]).get(input.id);
    return reads?.find(({ id }) => id < act.id) ?? [];
  });
}

/** Of two transactions that are open at once, the later commit wins, and the other's offset never takes effect. */
function overridingCommit(
  { partition, reader, first }: DuplicateProcessing,
  reread: Handling,
): Observation | undefined {
  const commits = reader.answeredCommits.filter(({ answer }) => answer.id > first.act.id && answer.id < reread.id);
  const own = commits.find(({ offset }) => offset > reread.event.offset)?.answer;
  if (own === undefined) return undefined;
  const other = commits.find(
    ({ answer, offset }) =>
      answer.id > own.id && offset <= reread.event.offset && answer.event.producerId !== own.event.producerId,
  );
  if (other === undefined) return undefined;
  const { answer, offset } = other;
  return {
    ...answer,
    event: { kind: "offset-accepted", group: answer.event.group, partition: partition.name, offset },
  };
}

/** Why a partition changed hands: a fault on a member that had it, and what that led to. */
function interruptionOf(
  consumers: readonly string[],
  reader: ReaderHistory,
  until: Observation,
  read: Observation,
  run: Run,
): Observation[] {
  const { history } = run;
  const earlierId = Math.min(read.id, until.id);
  const sinceId = reader.moves.findLast(({ id, node }) => id < earlierId && consumers.includes(node))?.id ?? 0;
  const isBetween = ({ id }: Observation): boolean => id > sinceId && id < until.id;
  const own = (kind: "process-down" | "poll-timeout"): Observation | undefined =>
    history.all(kind).findLast((each) => consumers.includes(each.node) && isBetween(each));
  const cause =
    own("process-down") ??
    own("poll-timeout") ??
    history.all("member-removed").findLast((each) => consumers.includes(each.event.clientId) && isBetween(each)) ??
    history
      .all("rebalance-start")
      .findLast((each) => readerName("", each.event.group) === reader.name && isBetween(each));
  if (cause === undefined) return [];
  const fault = lastFaultOn(
    run,
    cause.event.kind === "member-removed" ? cause.event.clientId : cause.node,
    cause.timeUs,
  );
  return fault === undefined ? [cause] : [fault, cause];
}

function instancesByRecord(run: Run): Map<number, AnomalyInstance[]> {
  const kinds = ["lost-write", "duplicate-write", "duplicate-processing", "vanished-read", "aborted-read"] as const;
  const instances = kinds.flatMap((kind): readonly AnomalyInstance[] => run.instancesOf(kind));
  return groupBy(instances, (each) => run.history.sends.originOf(sendIdOf(each) as number));
}

/** The consumer is not at fault, so this is allowed if whatever put the record in its input twice is. */
function judgeRepeatedInput(instance: DuplicateProcessing, run: Run): Ruling {
  const { first, again, reads } = instance;
  const inputIds = [first.input.id, again.input.id];
  const upstream = (run.once(instancesByRecord).get(run.history.sends.originOf(again.input.id)) ?? []).filter((each) =>
    each.kind === "duplicate-processing"
      ? inputIds.includes(each.again.output?.id ?? -1)
      : each.kind !== "lost-write" && inputIds.includes(sendIdOf(each) as number),
  );
  // A copy that vanished only afterwards is not why there were two.
  const earlier = upstream.filter(({ kind, timeUs }) => kind !== "vanished-read" || timeUs <= instance.timeUs);
  const rulings = earlier.map((each) => run.following(each));
  const cause = rulings.find(isBroken) ?? rulings.find(({ follows }) => follows?.kind === "vanished-read");
  const copies =
    first.input.id === again.input.id
      ? reads.map(({ event }) => again.input.appendAt(event.offset))
      : [first.input.appends[0], again.input.appends[0]];
  return withEvidence(cause ?? allowed("duplicate-input"), ...copies.map((entry) => entry && appendOf(entry)));
}

function outputsByInput({ history }: Run): Map<number | undefined, Send[]> {
  return groupBy(
    history.sends.filter(({ source }) => source !== undefined),
    ({ source }) => source?.id,
  );
}

export function judgeSkippedRecord(instance: SkippedRecord, run: Run): Ruling {
  const { partition, reader, send, offset, read, jump, output, timeUs } = instance;
  const own = run.terms.readers.get(reader.name) as ReaderTerms;
  const related = output && run.once(instancesByRecord).get(run.history.sends.originOf(output.id));
  const lostOutput = related?.find((each) => each.kind === "lost-write" && each.send.id === output?.id);
  if (lostOutput !== undefined) return run.following(lostOutput);
  // On the wire, what a seek passes over is not owed, so a seek is not why this was skipped.
  const isResumed = jump?.event.reason === "committed" || (own.isOnWire && jump?.event.reason === "seek");
  if (jump !== undefined && !isResumed) return judgeJump(jump, instance, run);

  // The reader had not gone past it when its topic went.
  if (jump === undefined && partition.deletion?.timeUs === timeUs) return allowed("topic-deleted", partition.deletion);

  const wasRead = read?.event.sendId === send.id;
  // It was aborted when the reader passed it.
  const abort = own.readsCommitted && !wasRead ? lostAbortOf(send, offset) : undefined;
  if (abort !== undefined && abort.timeUs <= timeUs) return withEvidence(judgeDrop(abort, run), appendOf(abort.entry));
  const replaced = judgeLossAt(partition, offset, timeUs, run);
  if (replaced !== undefined && replaced.drop?.entry.code !== send.id) {
    // A consumer is to notice a new leader's shorter log (KIP-320). An offset that was stored, or is kafkajs's, has no epoch to tell by.
    const isBlind = jump !== undefined || wasRead || own.destination === "with-offsets" || own.isExternal;
    const halt = lastPollTimeout(instance, run) ?? lastReturn(instance, replaced.drop?.id ?? 0);
    const isMissed = replaced.excuse === "unclean-election" && !isBlind && halt === undefined;
    return withEvidence(isMissed ? { evidence: replaced.evidence } : replaced, jump, halt);
  }
  // Retention on a deposed leader can remove a record that its successors had lost for good.
  if (replaced?.drop !== undefined && dropOf(replaced.drop.entry) !== undefined) return replaced;
  const commit = instance.commit ?? reader.commits.find((each) => each.event.offset > offset && each.timeUs <= timeUs);
  // A worker whose output has failed exits, and may not have started again when the run ends.
  const failure = run
    .once(outputsByInput)
    .get(send.id)
    ?.findLast(({ isAcked }) => !isAcked)?.callback;
  if (commit !== undefined && failure !== undefined && own.commits === "before")
    return allowed("commit-before-processing", commit, failure);
  if (
    jump !== undefined &&
    commit !== undefined &&
    (wasRead || !own.isOnWire) &&
    (own.commits === "before" || own.commits === "mixed")
  )
    return allowed(
      "commit-before-processing",
      commit,
      ...interruptionOf(own.members, reader, jump, read ?? commit, run),
      jump,
    );
  for (const { transaction, sender } of run.once(outputsByInput).get(send.id) ?? []) {
    const ruling =
      transaction && own.members.includes(sender.name)
        ? judgeTransaction(transaction, run.history.endUs, run)
        : undefined;
    if (ruling?.drop !== undefined) return ruling;
  }
  // The offset that it resumed from may have been committed by a member that had jumped.
  const earlier = reader.moves.findLast(
    ({ timeUs: movedUs, event }) =>
      movedUs <= timeUs && event.reason !== "committed" && event.offset > offset && event.previousOffset <= offset,
  );
  if (own.isOnWire) {
    if (earlier !== undefined && earlier.event.reason !== "seek" && !wasRead) return judgeJump(earlier, instance, run);
    return commit === undefined ? broken(jump) : allowed("guest-code", read, commit, jump);
  }
  if (earlier !== undefined && (jump !== undefined || own.destination === "with-offsets"))
    return judgeJump(earlier, instance, run);
  if (partition.deletion !== undefined && partition.deletion.timeUs <= timeUs)
    return allowed("topic-deleted", partition.deletion);
  // A position or a committed offset in the deleted topic was taken for one in the new.
  const deletion = deletionAfterReaching(offset + 1, partition, reader);
  const firstRead = reader.reads.length === 0 ? undefined : reader.reads.at(0);
  const isStale =
    firstRead === undefined ||
    firstRead.event.offset > offset ||
    (jump && commit && writeIdOf(commit, partition, run) < firstRead.id);
  if (deletion !== undefined && isStale) return allowed("topic-deleted", deletion, partition.creation, jump);
  // So was an offset that the sink had stored, below which it takes nothing.
  for (let life = partition.predecessor; life && own.destination === "with-offsets"; life = life.predecessor) {
    const stored = life.readers.get(reader.name)?.stores.last;
    if (stored !== undefined && stored.event.offset >= offset)
      return allowed("topic-deleted", stored, life.deletion, read);
  }
  if (!own.isExternal) return broken(commit, jump);
  return wasRead ? allowed("guest-code", read, commit) : undecided("real-code", commit, jump);
}

/** Where the partition's last reader stopped polling, if that was before the record was written and nobody took the partition up again. */
function lastPollTimeout({ reader, send, offset }: SkippedRecord, { history }: Run): Observation | undefined {
  const [read, entry] = [reader.reads.last, send.appendAt(offset)];
  if (read === undefined || entry === undefined) return undefined;
  const sinceId = Math.max(read.id, reader.moves.at(-1)?.id ?? 0);
  return history.all("poll-timeout").find(({ id, node }) => node === read.node && id > sinceId && id < entry.id);
}

/** The move that took the reader back before the offset after this event, if it has not got past it since that event. */
function lastReturn({ reader: { moves, reads, position }, offset }: SkippedRecord, sinceId: number): Move | undefined {
  for (let index = reads.length - 1; index >= 0 && reads.at(index).id > sinceId; index--)
    if (reads.at(index).event.offset >= offset) return undefined;
  const move = moves.at(-1);
  return move !== undefined && move.id > sinceId && position <= offset ? move : undefined;
}

function judgeJump(jump: Move, { partition, reader, offset, send }: SkippedRecord, run: Run): Ruling {
  const own = run.terms.readers.get(reader.name) as ReaderTerms;
  if (jump.event.reason === "seek") return allowed("seek", jump);
  if (jump.event.reason !== "start") {
    const ruling = judgeReset(jump, partition, reader, run);
    return ruling.excuse === "retention" && deletionOf(send, offset, jump, run) === undefined
      ? { ...ruling, excuse: "offset-reset" }
      : ruling;
  }
  const missing = judgeMissingOffset(jump, -1, partition, reader, run);
  if (missing !== undefined) return missing;
  // A member asks for the committed offset when it is given the partition, and a zombie may commit one just after.
  const asked =
    reader.servedOffsets.findLast(({ id, event }) => id < jump.id && event.offset < 0) ??
    run.history
      .all("group-stable")
      .findLast(({ id, event }) => id < jump.id && readerName("", event.group) === reader.name);
  const [commit] = reader.commits;
  const hadOffset = commit !== undefined && commit.id < (asked ?? jump).id;
  const loss = hadOffset ? judgeLostOffsets(asked ?? jump, partition, reader, run) : undefined;
  if (loss !== undefined) return withEvidence(loss, commit, jump);
  const [firstMove] = reader.moves;
  const before =
    firstMove === jump ? [faultBefore(jump, own, run.history)] : interruptionOf(own.members, reader, jump, jump, run);
  const retention = deletionOf(send, offset, jump, run);
  // Only a consumer that went to the start of the log would have had the record but for retention.
  return retention?.event.offset === jump.event.offset
    ? allowed("retention", ...before, retention, jump)
    : allowed("offset-reset", ...before, jump);
}

/** The last rise of the log's start before the move, if that had passed the record. */
function deletionOf(
  { partition }: Send,
  offset: number,
  { id: untilId }: Move,
  { history }: Run,
): LogStart | undefined {
  return history.expiries(partition).findLast(({ id, event }) => id < untilId && event.offset > offset);
}

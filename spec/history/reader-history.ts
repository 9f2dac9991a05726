import type { CommitAnsweredEvent, OffsetCommitEvent, PositionEvent } from "../../model/protocol/events.ts";
import type { TopicPartition } from "../../model/protocol/names.ts";
import { appended } from "../../sim/collections.ts";
import type { Observation, OffsetAnswerEvent, ReadEvent, StoreEvent } from "./events.ts";
import { Interned } from "./interned.ts";
import { NumberList } from "./number-list.ts";

/** The name under which a consumer's reading is judged. The members of a group count as one reader. */
export function readerName(consumer: string, group: string | null): string {
  return group === null ? consumer : `group ${group}`;
}

/** A consumer's reading of a record, or the storing of one for it. `node` is the consumer. */
export type Handling = Observation<ReadEvent | StoreEvent>;

/** Handlings in the order in which they happened, as columns. */
class Handlings {
  /** As its events name it, if they do. */
  reader: string | undefined = undefined;
  readonly offsets = new NumberList(Int32Array);
  readonly sendIds = new NumberList(Int32Array);
  readonly timesUs = new NumberList(Float64Array);
  readonly ids = new NumberList(Int32Array);
  private readonly consumerNumbers = new NumberList(Int32Array);
  private readonly consumers = new Interned<string>();

  constructor(
    private readonly kind: "read" | "store",
    private readonly partition: TopicPartition,
  ) {}

  get length(): number {
    return this.offsets.length;
  }

  add(consumer: string, offset: number, sendId: number, id: number, timeUs: number): void {
    this.offsets.push(offset);
    this.sendIds.push(sendId);
    this.timesUs.push(timeUs);
    this.ids.push(id);
    this.consumerNumbers.push(this.consumers.numberOf(consumer));
  }

  at(index: number): Handling {
    const { kind, partition, reader } = this;
    const consumer = this.consumers.values[this.consumerNumbers.at(index) as number] as string;
    const [offset, sendId] = [this.offsets.at(index) as number, this.sendIds.at(index) as number];
    const event = { kind, consumer, partition, offset, sendId, reader };
    return { id: this.ids.at(index) as number, timeUs: this.timesUs.at(index) as number, node: consumer, event };
  }

  get last(): Handling | undefined {
    return this.length === 0 ? undefined : this.at(this.length - 1);
  }

  /** The handlings of each of these records, or at each of these offsets. */
  of(column: "sendIds" | "offsets", keys: Iterable<number>): Map<number, Handling[]> {
    const found = new Map(Array.from(keys, (key): [number, Handling[]] => [key, []]));
    for (const [index, key] of this[column].values.entries()) found.get(key)?.push(this.at(index));
    return found;
  }
}

/** What one reader did with one partition, across all its restarts. */
export class ReaderHistory {
  readonly reads: Handlings;
  /** The records that its sink took. */
  private stored: Handlings | undefined = undefined;
  moves: Observation<PositionEvent>[] = [];
  /** The group's offset, each time that it changed. */
  commits: Observation<OffsetCommitEvent>[] = [];
  /** The commits that a coordinator answered with success. One that repeats the last, member and all, is left out. */
  answeredCommits: { readonly answer: Observation<CommitAnsweredEvent>; readonly offset: number }[] = [];
  /** What coordinators gave as the group's offset. */
  servedOffsets: Observation<OffsetAnswerEvent>[] = [];
  /** The furthest that it has got since it last moved; -1 before it first does. */
  position = -1;
  /** The furthest that it has ever got. */
  highestPosition = -1;
  /** The highest offset that it has read since it last moved, or -1. */
  lastReadOffset = -1;
  /** The group's offset, or -1. */
  committedOffset = -1;
  /** The highest that it has been since the last move. A commit that arrives late can lower it again. */
  highestCommittedOffset = -1;

  constructor(
    readonly name: string,
    readonly partition: TopicPartition,
  ) {
    this.reads = new Handlings("read", partition);
  }

  get stores(): Handlings {
    this.stored ??= new Handlings("store", this.partition);
    return this.stored;
  }

  recordRead(consumer: string, { offset, sendId, isUnfinished }: ReadEvent, id: number, timeUs: number): void {
    this.reads.add(consumer, offset, sendId, id, timeUs);
    this.lastReadOffset = Math.max(this.lastReadOffset, offset);
    if (!isUnfinished) this.recordPass(offset);
  }

  recordPass(offset: number): void {
    this.position = Math.max(this.position, offset + 1);
    this.highestPosition = Math.max(this.highestPosition, this.position);
  }

  recordMove(move: Observation<PositionEvent>): void {
    this.moves = appended(this.moves, move);
    this.position = move.event.offset;
    this.highestPosition = Math.max(this.highestPosition, this.position);
    this.lastReadOffset = -1;
    this.highestCommittedOffset = this.committedOffset;
  }

  recordCommit(commit: Observation<OffsetCommitEvent>): void {
    const { offset } = commit.event;
    if (offset === this.committedOffset) return;
    this.committedOffset = offset;
    this.highestCommittedOffset = Math.max(this.highestCommittedOffset, offset);
    this.commits = appended(this.commits, commit);
  }

  /** `changedUs` is when the group last had a new generation or lost a member. */
  recordAnswer(answer: Observation<CommitAnsweredEvent>, offset: number, changedUs: number): void {
    const last = this.answeredCommits.at(-1);
    const isRepeat =
      last?.offset === offset &&
      last.answer.node === answer.node &&
      last.answer.event.receivedUs > changedUs &&
      last.answer.event.generation === answer.event.generation &&
      last.answer.event.memberId === answer.event.memberId &&
      answer.event.producerId === undefined;
    if (!isRepeat) this.answeredCommits = appended(this.answeredCommits, { answer, offset });
  }
}

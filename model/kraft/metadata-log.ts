// One node's copy of the metadata log. Follows KafkaMetadataLog, with one segment and no snapshots.

import { assert } from "../../sim/assert.ts";
import { floorIndex } from "../../sim/collections.ts";
import type { AppendFile, Directory } from "../../sim/disk.ts";
import type { EpochEndOffset } from "../protocol/messages.ts";
import { endOffsetOf, type MetadataBatch } from "../protocol/metadata-records.ts";

export const NO_METADATA: readonly MetadataBatch[] = [];

export class MetadataLog {
  readonly file: AppendFile<MetadataBatch>;
  /** It is not stored, so after a restart a node learns it anew. */
  highWatermark = 0;
  /** When the last write that its node waits for ends. */
  flushedAtUs = 0;
  logEndOffset = 0;
  /** 0 for an empty log. */
  lastEpoch = 0;

  constructor(directory: Directory) {
    this.file = directory.open("metadata.log");
    this.file.truncate(this.file.items.length);
    this.noteEnd();
  }

  /** The latest epoch here that is no later than the one asked for, and the offset at which it ends. */
  endOffsetFor(epoch: number): EpochEndOffset {
    const { items } = this.file;
    const last = epoch >= this.lastEpoch ? items.at(-1) : items[floorIndex(items, (batch) => batch.epoch, epoch)];
    return last === undefined
      ? { leaderEpoch: 0, endOffset: 0 }
      : { leaderEpoch: last.epoch, endOffset: endOffsetOf(last) };
  }

  /** How many batches end at this offset or before it. */
  countBelow(offset: number): number {
    const { items } = this.file;
    return offset >= this.logEndOffset ? items.length : floorIndex(items, endOffsetOf, offset) + 1;
  }

  read(startOffset: number, endOffset: number = this.logEndOffset): readonly MetadataBatch[] {
    if (startOffset >= endOffset) return NO_METADATA;
    return this.file.items.slice(this.countBelow(startOffset), this.countBelow(endOffset));
  }

  append(batch: MetadataBatch): void {
    assert(batch.baseOffset === this.logEndOffset, "Raft: a batch does not start at the end of the log");
    assert(batch.epoch >= this.lastEpoch, "Raft: an epoch fell within a log");
    assert(batch.records.length > 0, "Raft: a batch has no records");
    assert(
      batch.epoch === this.lastEpoch || batch.records[0]?.type === "LeaderChange",
      "Raft: an epoch does not start with its leader's record",
    );
    this.file.append(batch);
    this.noteEnd();
  }

  /** Starts an fsync, and returns the time at which it ends. */
  flush(): number {
    this.flushedAtUs = this.file.sync();
    return this.flushedAtUs;
  }

  truncateTo(offset: number): void {
    assert(offset >= this.highWatermark, "Raft: a log was cut below its high watermark");
    this.file.truncate(this.countBelow(offset));
    this.noteEnd();
  }

  private noteEnd(): void {
    const last = this.file.items.at(-1);
    this.logEndOffset = last === undefined ? 0 : endOffsetOf(last);
    this.lastEpoch = last?.epoch ?? 0;
  }
}

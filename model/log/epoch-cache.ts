// Where each leader epoch starts in one replica's log. Every change is on disk before it returns.
// Follows LeaderEpochFileCache. Without `truncateByLeaderEpoch` the cache stays empty.

import { assert } from "../../sim/assert.ts";
import { appended, floorIndex } from "../../sim/collections.ts";
import type { Directory } from "../../sim/disk.ts";
import type { Switches } from "../config/switches.ts";
import type { Probe } from "../probes/probes.ts";
import type { EpochEndOffset } from "../protocol/messages.ts";
import { NO_EPOCH, NO_OFFSET } from "../protocol/names.ts";
import type { RecordBatch } from "../protocol/records.ts";

export interface EpochEntry {
  readonly epoch: number;
  readonly startOffset: number;
}

const CHECKPOINT_FILE = "leader-epoch-checkpoint";

export const UNDEFINED_EPOCH_END: EpochEndOffset = { leaderEpoch: NO_EPOCH, endOffset: NO_OFFSET };

export function storedEpochsOf(directory: Directory): readonly EpochEntry[] {
  return directory.read<readonly EpochEntry[]>(CHECKPOINT_FILE) ?? [];
}

export class LeaderEpochCache {
  /** Ascending in both epoch and offset. */
  entries: readonly EpochEntry[] = [];
  latestEpoch = NO_EPOCH;
  latestStartOffset = NO_OFFSET;

  constructor(
    private readonly directory: Directory,
    private readonly switches: Switches,
    private readonly probe: Probe,
  ) {
    this.store(storedEpochsOf(directory));
  }

  assign(epoch: number, startOffset: number): void {
    if (epoch === this.latestEpoch && startOffset >= this.latestStartOffset) return;
    if (!this.switches.truncateByLeaderEpoch) return;
    if (this.switches.epochCachedOnElection) {
      const earlier = this.entries.filter((entry) => entry.epoch < epoch && entry.startOffset < startOffset);
      if (earlier.length < this.entries.length) this.probe("epoch-entry-replaced");
      this.store(appended(earlier, { epoch, startOffset }));
    } else if (epoch > this.latestEpoch && startOffset >= this.latestStartOffset) {
      this.store([...this.entries, { epoch, startOffset }]);
    }
  }

  /** The latest epoch here that is no later than the one asked for, and the offset at which it ends. */
  endOffsetFor(epoch: number, logEndOffset: number): EpochEndOffset {
    if (epoch === NO_EPOCH) return UNDEFINED_EPOCH_END;
    if (epoch === this.latestEpoch) return { leaderEpoch: epoch, endOffset: logEndOffset };
    const floor = floorIndex(this.entries, (entry) => entry.epoch, epoch);
    const next = this.entries[floor + 1];
    if (next === undefined) this.probe("epoch-lookup-past-latest");
    else if (floor < 0) this.probe("epoch-lookup-before-earliest");
    else if (this.entries[floor]?.epoch !== epoch) this.probe("epoch-lookup-between-entries");
    if (next === undefined || (floor < 0 && !this.switches.epochCachedOnElection)) return UNDEFINED_EPOCH_END;
    const end = { leaderEpoch: this.entries[floor]?.epoch ?? epoch, endOffset: next.startOffset };
    assert(
      end.leaderEpoch === (this.entries.findLast((entry) => entry.epoch <= epoch)?.epoch ?? epoch),
      "an epoch lookup did not name the latest epoch up to the one asked for",
    );
    assert(
      end.endOffset === this.entries.find((entry) => entry.epoch > epoch)?.startOffset,
      "an epoch does not end where the next one starts",
    );
    return end;
  }

  epochAt(offset: number): number {
    return this.entries[floorIndex(this.entries, (entry) => entry.startOffset, offset)]?.epoch ?? NO_EPOCH;
  }

  /** Whether an epoch starts at one of the batch's offsets. */
  startsIn({ baseOffset, lastOffset }: RecordBatch): boolean {
    return this.epochAt(baseOffset - 1) !== this.epochAt(lastOffset);
  }

  truncateFromEnd(endOffset: number): void {
    if (this.latestStartOffset >= endOffset) this.probe("epoch-entry-truncated");
    this.store(this.entries.filter((entry) => entry.startOffset < endOffset));
  }

  truncateFromStart(startOffset: number): void {
    const epoch = this.epochAt(startOffset);
    if (epoch === NO_EPOCH) return;
    this.store([{ epoch, startOffset }, ...this.entries.filter((entry) => entry.startOffset > startOffset)]);
  }

  clear(): void {
    this.store([]);
  }

  private store(entries: readonly EpochEntry[]): void {
    for (const [index, { epoch, startOffset }] of entries.entries()) {
      const previous = entries[index - 1];
      assert(epoch > (previous?.epoch ?? NO_EPOCH), "the epoch cache is out of order by epoch");
      assert(startOffset >= (previous?.startOffset ?? 0), "the epoch cache is out of order by offset");
    }
    this.entries = entries;
    this.latestEpoch = entries.at(-1)?.epoch ?? NO_EPOCH;
    this.latestStartOffset = entries.at(-1)?.startOffset ?? NO_OFFSET;
    this.directory.replace(CHECKPOINT_FILE, entries);
  }
}

// Whether slow readers are still getting through what they have to read, and so deserve more time.
//
// A stuck pipeline can write for ever: health checks, or the same results again and again. So a partition's
// backlog is what it held at healing, and grows only while some worker is making headway.

import type { History } from "../../spec/history/history.ts";
import type { PartitionHistory } from "../../spec/history/partition-history.ts";
import type { ReaderHistory } from "../../spec/history/reader-history.ts";
import type { Terms } from "../../spec/judge/terms.ts";

export class Backlog {
  private readonly endOffsets = new Map<PartitionHistory, number>();
  /** How far each reader has got for good. */
  private readonly reached = new Map<ReaderHistory, number>();

  constructor(
    private readonly history: History,
    private readonly terms: Terms,
  ) {
    this.measure();
    this.hasShrunk();
  }

  /** Since it was last asked. */
  hasShrunk(): boolean {
    const advanced = [...this.history.partitions.values()].flatMap((partition) =>
      [...partition.readers.values()].filter((reader) => this.hasAdvanced(reader, this.endOffsets.get(partition) ?? 0)),
    );
    if (advanced.some(({ name }) => this.terms.readers.get(name)?.destination === "topic")) this.measure();
    return advanced.length > 0;
  }

  private hasAdvanced(reader: ReaderHistory, endOffset: number): boolean {
    const before = this.reached.get(reader) ?? 0;
    const { commits } = this.terms.readers.get(reader.name) ?? {};
    // An offset that is committed before its records are processed says nothing of how far they have been.
    const offset = commits === "never" ? reader.position : Math.min(reader.committedOffset, reader.highestPosition);
    this.reached.set(reader, Math.max(before, offset));
    return offset > before && before < endOffset;
  }

  private measure(): void {
    for (const partition of this.history.partitions.values())
      this.endOffsets.set(
        partition,
        Math.max(0, ...Array.from(partition.replicas.values(), ({ sendIds }) => sendIds.length)),
      );
  }
}

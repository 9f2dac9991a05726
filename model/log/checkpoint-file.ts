// One of the files in which a broker notes an offset for each of its logs. Follows OffsetCheckpointFile.

import type { Directory } from "../../sim/disk.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { CheckpointedOffsets, Log } from "./log.ts";

const FILE_NAMES: Readonly<Record<keyof CheckpointedOffsets, string>> = {
  recoveryPoint: "recovery-point-offset-checkpoint",
  logStartOffset: "log-start-offset-checkpoint",
  highWatermark: "replication-offset-checkpoint",
  firstDirtyOffset: "cleaner-offset-checkpoint",
};

/** An offset of 0 is left out, which reads the same. */
export class CheckpointFile {
  /** What is on disk, once this process has written it. */
  private written: Map<TopicPartition, number> | undefined = undefined;

  constructor(
    private readonly root: Directory,
    private readonly field: keyof CheckpointedOffsets,
  ) {}

  offsetOf(partition: TopicPartition): number {
    return this.root.read<ReadonlyMap<TopicPartition, number>>(FILE_NAMES[this.field])?.get(partition) ?? 0;
  }

  /** Leaves the file with the offsets of `logs` alone. Told which partitions may have `changed`, it looks only at those. */
  write(logs: ReadonlyMap<TopicPartition, Log>, changed?: Iterable<TopicPartition>): void {
    const partitions = (this.written && changed) ?? logs.keys();
    if (this.written === undefined || changed === undefined) this.written = new Map();
    for (const partition of partitions) {
      const offset = logs.get(partition)?.[this.field] ?? 0;
      if (offset === 0) this.written.delete(partition);
      else this.written.set(partition, offset);
    }
    this.root.replace(FILE_NAMES[this.field], this.written);
  }
}

// Puts flushes into the full trace. A disk works out what is durable from the clock, with no timer,
// so each flush is reported just before the first entry that comes after it. The run is not touched.

import { floorIndex } from "./collections.ts";
import type { AppendFile, Disk } from "./disk.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Tracer } from "./trace.ts";

interface DueFlush {
  readonly node: string;
  readonly disk: Disk;
  readonly file: AppendFile<unknown>;
  readonly dueUs: number;
  readonly count: number;
  readonly cause: number;
}

export class FlushTrace<E> {
  /** The soonest is last. */
  private readonly due: DueFlush[] = [];
  private lastStep = 0;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly output: Tracer<E>,
  ) {}

  readonly tracer: Tracer<E> = (entry) => {
    while ((this.due.at(-1)?.dueUs ?? Number.POSITIVE_INFINITY) <= entry.timeUs)
      this.report(this.due.pop() as DueFlush);
    this.lastStep = entry.step;
    this.output(entry);
  };

  watch(node: string, disk: Disk): void {
    disk.onFlushDue = (file, dueUs, count): void => {
      const place = floorIndex(this.due, (each) => -each.dueUs, -dueUs - 1) + 1;
      this.due.splice(place, 0, { node, disk, file, dueUs, count, cause: this.scheduler.step });
    };
  }

  private report({ node, disk, file, dueUs, count, cause }: DueFlush): void {
    const { directory, name } = file;
    if (disk.directories.get(directory)?.files.get(name) !== file) return;
    const last = file.items[Math.min(count, file.durableCount) - 1];
    if (last === undefined) return;
    this.output({ type: "flush", step: this.lastStep, timeUs: dueUs, node, cause, directory, file: name, last });
  }
}

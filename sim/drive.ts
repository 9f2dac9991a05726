// What a disk's work costs: seeks, transfers, and a page cache of limited size in front of them.
//
// The cache forgets in the order in which it took things in. Writing back starts early once a tenth
// of it is dirty, and writers wait while the round before is still under way, as under Linux's
// `vm.dirty_background_ratio` and `vm.dirty_ratio`. Each file costs one seek in each round.

import { getOrCreate } from "./collections.ts";
import type { AppendFile, Disk } from "./disk.ts";
import { transferUs } from "./time.ts";

export interface DriveOptions {
  readonly seekUs: number;
  readonly bytesPerSecond: number;
  readonly cacheBytes: number;
}

interface Sized {
  readonly sizeBytes: number;
}

const DIRTY_SHARE = 0.1;

export class Drive {
  /** The oldest first. */
  private readonly dirty = new Map<AppendFile<unknown>, { bytes: number; readonly dueUs: number }>();
  private dirtyBytes = 0;
  private roundEndsUs = 0;
  private throttledUntilUs = 0;
  /** How many bytes the cache has ever taken in, and what that count was as it took in each item. */
  private admittedBytes = 0;
  private readonly admissions = new WeakMap<Sized, number>();

  constructor(
    private readonly disk: Disk,
    private readonly options: DriveOptions,
  ) {}

  /** Takes note of items appended to the file, and returns the time at which the writer may go on. */
  write(file: AppendFile<unknown>, items: readonly Sized[]): number {
    const { disk } = this;
    for (const [aged, { dueUs }] of this.dirty) {
      if (dueUs > disk.clock.nowUs) break;
      disk.occupy(this.clean(aged));
    }
    const entry = getOrCreate(this.dirty, file, () => ({ bytes: 0, dueUs: disk.nextWritebackUs() }));
    for (const item of items) {
      this.admit(item);
      entry.bytes += item.sizeBytes;
      this.dirtyBytes += item.sizeBytes;
    }
    if (this.dirtyBytes >= DIRTY_SHARE * this.options.cacheBytes) {
      this.throttledUntilUs = this.roundEndsUs;
      for (const each of this.dirty.keys()) this.roundEndsUs = each.sync(0);
    }
    return this.throttledUntilUs;
  }

  /** Counts the file as written back, and returns how long that takes. */
  clean(file: AppendFile<unknown>): number {
    const bytes = this.dirty.get(file)?.bytes ?? 0;
    this.dirty.delete(file);
    this.dirtyBytes -= bytes;
    return this.accessUs(bytes);
  }

  /** Reads neighbouring items. Those that are not in the cache come from the device, with one seek. */
  read(items: readonly Sized[]): { readonly doneAtUs: number; readonly coldBytes: number } {
    let coldBytes = 0;
    for (const item of items) {
      if (this.admittedBytes - (this.admissions.get(item) ?? Number.NEGATIVE_INFINITY) <= this.options.cacheBytes)
        continue;
      coldBytes += item.sizeBytes;
      this.admit(item);
    }
    return { doneAtUs: coldBytes === 0 ? 0 : this.disk.occupy(this.accessUs(coldBytes)), coldBytes };
  }

  private admit(item: Sized): void {
    this.admissions.set(item, this.admittedBytes);
    this.admittedBytes += item.sizeBytes;
  }

  private accessUs(bytes: number): number {
    return bytes === 0 ? 0 : this.options.seekUs + transferUs(bytes, this.options.bytesPerSecond);
  }
}

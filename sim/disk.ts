// One host's disk, behind a page cache.
//
// An append is visible at once and durable only after an fsync or the operating system's
// background writeback. Replacing a small file, truncating and deleting are durable at once.
// Durability is worked out from the clock when it is needed, so writeback costs no events.

import { getOrCreate } from "./collections.ts";
import { Drive, type DriveOptions } from "./drive.ts";
import type { Random } from "./random.ts";
import type { Scheduler } from "./scheduler.ts";

export interface DiskOptions {
  readonly fsyncUs: number;
  /** How long a file may stay dirty (Linux: `vm.dirty_expire_centisecs`). */
  readonly writebackAfterUs: number;
  /** How often the operating system looks for such files (Linux: `vm.dirty_writeback_centisecs`). */
  readonly writebackEveryUs: number;
  /** Without it, only an fsync takes time. */
  readonly drive?: DriveOptions | undefined;
}

/** How much of each file's unflushed part a power cut destroys. */
export type PowerLossDamage = "some" | "all";

/** A file that grows at its end, one item at a time. */
export class AppendFile<T> {
  readonly items: T[] = [];
  /** The file ends in a partial write. Only a power cut sets this, and only truncation clears it. */
  torn = false;
  modifiedUs: number;
  private durable = 0;
  /** When writeback will reach this file, or -1 if it is clean. */
  private writebackAtUs = -1;
  private readonly syncs: { count: number; readonly doneAtUs: number }[] = [];

  constructor(
    private readonly disk: Disk,
    readonly directory: string,
    readonly name: string,
  ) {
    this.modifiedUs = disk.clock.nowUs;
  }

  /** How many leading items would survive a power cut now. */
  get durableCount(): number {
    this.catchUp();
    return this.durable;
  }

  append(item: T): void {
    this.catchUp();
    this.items.push(item);
    this.modifiedUs = this.disk.clock.nowUs;
    if (this.writebackAtUs >= 0) return;
    this.writebackAtUs = this.disk.nextWritebackUs();
    this.disk.onFlushDue?.(this, this.writebackAtUs, Number.MAX_SAFE_INTEGER);
  }

  /** Starts an fsync of everything appended so far, and returns the time at which it ends. */
  sync(overheadUs: number = this.disk.options.fsyncUs): number {
    const doneAtUs = this.disk.occupy(overheadUs + (this.disk.drive?.clean(this) ?? 0));
    this.syncs.push({ count: this.items.length, doneAtUs });
    this.disk.onFlushDue?.(this, doneAtUs, this.items.length);
    return doneAtUs;
  }

  /** Gives a new file its whole content, as when one that was written and flushed is renamed into place. */
  fill(items: readonly T[], modifiedUs: number): void {
    for (const item of items) this.items.push(item);
    this.durable = this.items.length;
    this.modifiedUs = modifiedUs;
  }

  truncate(count: number): void {
    this.catchUp();
    this.items.length = count;
    this.torn = false;
    this.durable = Math.min(this.durable, count);
    for (const sync of this.syncs) sync.count = Math.min(sync.count, count);
  }

  losePageCache(damage: PowerLossDamage, random: Random): void {
    const unflushed = this.items.length - this.durableCount;
    const lost = damage === "all" ? unflushed : random.below(unflushed + 1);
    this.items.length -= lost;
    this.torn ||= lost > 0;
    this.durable = this.items.length;
    this.writebackAtUs = -1;
    this.syncs.length = 0;
    this.disk.onFlushDue?.(this, this.disk.clock.nowUs, this.durable);
  }

  private catchUp(): void {
    const nowUs = this.disk.clock.nowUs;
    for (let sync = this.syncs[0]; sync !== undefined && sync.doneAtUs <= nowUs; sync = this.syncs[0]) {
      this.durable = Math.max(this.durable, sync.count);
      if (this.durable === this.items.length) this.writebackAtUs = -1;
      this.syncs.shift();
    }
    if (this.writebackAtUs >= 0 && this.writebackAtUs <= nowUs) {
      this.durable = this.items.length;
      this.writebackAtUs = -1;
    }
  }
}

/** A flat folder. Callers agree among themselves on what type each name holds. */
export class Directory {
  readonly files = new Map<string, AppendFile<unknown>>();
  /** Not a Map, which is three times the size, since every replica has a directory. */
  private readonly values: Record<string, unknown> = {};

  constructor(
    private readonly disk: Disk,
    private readonly name: string,
  ) {}

  /** Opens the file, creating it if need be. */
  open<T>(name: string): AppendFile<T> {
    return getOrCreate(this.files, name, () => new AppendFile(this.disk, this.name, name)) as AppendFile<T>;
  }

  /** Writes a whole small file atomically and durably, as a temporary file, fsync and rename do. */
  replace(name: string, value: unknown): void {
    this.values[name] = value;
  }

  read<T>(name: string): T | undefined {
    return this.values[name] as T | undefined;
  }

  delete(name: string): void {
    this.files.delete(name);
    if (name in this.values) this.values[name] = undefined;
  }
}

export class Disk {
  readonly directories = new Map<string, Directory>();
  /** What a slow disk adds to each write and fsync. */
  extraLatencyUs = 0;
  /** Its users count what they have written against this, and say when it is full. */
  sizeBytes = Number.POSITIVE_INFINITY;
  isFull = false;
  /** No write succeeds. */
  hasFailed = false;
  /** The folders that nothing can be copied into from another host. Those who copy look here first. */
  readonly stuckDirectories = new Set<string>();
  /** Hears that up to `count` leading items of a file may become durable at that time. Set only in a traced run. */
  onFlushDue: ((file: AppendFile<unknown>, dueUs: number, count: number) => void) | undefined = undefined;
  drive: Drive | undefined;
  private busyUntilUs = 0;

  constructor(
    readonly clock: Pick<Scheduler, "nowUs">,
    readonly options: DiskOptions,
    private readonly random: () => Random,
  ) {
    this.drive = this.coldDrive();
  }

  /** Opens the directory, creating it if need be. */
  directory(name: string): Directory {
    return getOrCreate(this.directories, name, () => new Directory(this, name));
  }

  /** When a write call made now returns: at once, unless the disk is slow. */
  writeReturnsAtUs(): number {
    return this.extraLatencyUs === 0 ? this.clock.nowUs : this.occupy(0);
  }

  /** Queues an operation on the device, and returns the time at which it ends. */
  occupy(durationUs: number): number {
    this.busyUntilUs = Math.max(this.busyUntilUs, this.clock.nowUs) + durationUs + this.extraLatencyUs;
    return this.busyUntilUs;
  }

  nextWritebackUs(): number {
    const { writebackAfterUs, writebackEveryUs } = this.options;
    return Math.ceil((this.clock.nowUs + writebackAfterUs) / writebackEveryUs) * writebackEveryUs;
  }

  losePower(damage: PowerLossDamage): void {
    for (const directory of this.directories.values()) {
      for (const file of directory.files.values()) file.losePageCache(damage, this.random());
    }
    this.busyUntilUs = 0;
    this.drive = this.coldDrive();
  }

  wipe(spared?: string): void {
    this.isFull = false;
    for (const name of this.directories.keys()) if (name !== spared) this.directories.delete(name);
  }

  private coldDrive(): Drive | undefined {
    return this.options.drive && new Drive(this, this.options.drive);
  }
}

// A broker's one log directory. The first write that fails takes it offline, and a broker with no directory
// left halts. Follows LogDirFailureChannel and LogManager.handleLogDirFailure.

import type { Disk } from "../../sim/disk.ts";
import { msToUs } from "../../sim/time.ts";
import type { ModelContext } from "../protocol/events.ts";

export const ROOT_DIRECTORY = ".";
const ID_FILE = "meta.properties";

/** KIP-858: the id that the directory got when it was formatted. An empty disk gets a new one. */
export function directoryIdOf({ disk, incarnation }: ModelContext): number {
  const root = disk.directory(ROOT_DIRECTORY);
  const directoryId = root.read<number>(ID_FILE) ?? incarnation;
  root.replace(ID_FILE, directoryId);
  return directoryId;
}

/** A server writes to its disk as it starts. Returns whether that has ended it. */
export function exitIfUnwritable(context: ModelContext): boolean {
  const isUnwritable = context.disk.hasFailed || context.disk.isFull;
  if (isUnwritable) context.exit(exitReason(context.disk));
  return isUnwritable;
}

function exitReason({ hasFailed }: Disk): string {
  return hasFailed ? "its disk has failed" : "its disk is full";
}

export class LogDirectory {
  private isOffline = false;
  /** No more than is really free, since it does not follow deletions. */
  private freeBytes: number;
  /** The size of the files that have been renamed for deletion. */
  private deletedBytes = 0;

  constructor(
    private readonly context: ModelContext,
    private readonly usedBytes: () => number,
  ) {
    this.freeBytes = context.disk.sizeBytes === Number.POSITIVE_INFINITY ? context.disk.sizeBytes : 0;
  }

  /** A deleted file takes up its space for a while longer, or until the broker next starts. */
  deleteLater(sizeBytes: number, delayMs: number): void {
    if (this.freeBytes === Number.POSITIVE_INFINITY) return;
    this.deletedBytes += sizeBytes;
    // The cleaner's new segment may have taken some of what was free.
    this.freeBytes = 0;
    this.context.after(msToUs(delayMs), () => {
      this.deletedBytes -= sizeBytes;
    });
  }

  /** Whether a write of this size succeeds. One that does not fit takes all the space that was left. */
  write(sizeBytes: number): boolean {
    const { context } = this;
    const { disk } = context;
    if (this.isOffline) return false;
    if (sizeBytes > this.freeBytes) this.freeBytes = disk.sizeBytes - this.usedBytes() - this.deletedBytes;
    this.freeBytes -= sizeBytes;
    if (this.freeBytes >= 0 && !disk.hasFailed) return true;
    this.isOffline = true;
    disk.isFull = !disk.hasFailed && this.deletedBytes === 0;
    context.emit({ kind: "log-directory-failed", isFull: !disk.hasFailed });
    context.after(0, () => context.exit(exitReason(disk)));
    return false;
  }
}

import type { Disk } from "../../sim/disk.ts";
import type { Message } from "../plan/producer-plan.ts";

interface Entry {
  readonly message: Message;
  readonly firstSendId: number;
}

/** The records that an application has begun to send and not seen succeed. It keeps them on its disk. */
export class Outbox {
  /** By the id of the latest send of each. */
  private readonly entries: Map<number, Entry>;

  constructor(disk: Disk) {
    const directory = disk.directory("application");
    this.entries = directory.read("outbox") ?? new Map();
    directory.replace("outbox", this.entries);
  }

  /** What earlier processes left, oldest first. */
  leftOver(): [sendId: number, entry: Entry][] {
    return [...this.entries].sort(([, left], [, right]) => left.firstSendId - right.firstSendId);
  }

  put(sendId: number, entry: Entry): void {
    this.entries.set(sendId, entry);
  }

  remove(sendId: number): void {
    this.entries.delete(sendId);
  }
}

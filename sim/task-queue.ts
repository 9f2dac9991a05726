import { spawn, type Task } from "./task.ts";

/** Runs tasks one at a time, in order, as one thread with a queue does. */
export class TaskQueue {
  private readonly waiting: { readonly run: () => Task; readonly preempt: (() => void) | undefined }[] = [];
  private busy = false;

  /** `preempt` is called in place of `run` if the queue is cleared first. */
  put(run: () => Task, preempt?: () => void): void {
    this.waiting.push({ run, preempt });
    if (!this.busy) spawn(this.drain());
  }

  /** Drops what has not started. The task under way carries on. */
  clear(): void {
    for (const { preempt } of this.waiting.splice(0)) preempt?.();
  }

  private *drain(): Task {
    this.busy = true;
    for (let next = this.waiting.shift(); next !== undefined; next = this.waiting.shift()) yield* next.run();
    this.busy = false;
  }
}

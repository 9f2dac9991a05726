import { spawn, type Task } from "./task.ts";

/** Runs tasks in order, each on the next thread that is free. */
export class TaskQueue {
  private readonly waiting: { readonly run: () => Task; readonly preempt: (() => void) | undefined }[] = [];

  constructor(private idleThreads = 1) {}

  /** How many tasks have yet to start. */
  get length(): number {
    return this.waiting.length;
  }

  /** `preempt` is called in place of `run` if the queue is cleared first. */
  put(run: () => Task, preempt?: () => void): void {
    this.waiting.push({ run, preempt });
    if (this.idleThreads > 0) spawn(this.drain());
  }

  /** Drops what has not started. A task under way carries on. */
  clear(): void {
    for (const { preempt } of this.waiting.splice(0)) preempt?.();
  }

  private *drain(): Task {
    this.idleThreads--;
    for (let next = this.waiting.shift(); next !== undefined; next = this.waiting.shift()) yield* next.run();
    this.idleThreads++;
  }
}

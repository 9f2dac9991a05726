// Blocking code, written as generators. A task stands for one thread of a real program: it runs
// synchronously until it waits, and resumes inside the step that ends the wait. Nothing here
// touches the JavaScript event loop.
//
// Declare a generator as a method or at the top of its module. V8 gives each closure of a `function*`
// expression a hidden class of its own, which keeps the whole run alive until a major collection.

import type { Context } from "./context.ts";
import { NEVER_US } from "./time.ts";

type Wait = (resume: (value: unknown) => void) => void;

export type Task<T = void> = Generator<Wait, T, unknown>;

/** Suspends the task until `start` calls back, which it may do at once. Only the first call counts. */
export function* wait<T = void>(start: (resume: (value: T) => void) => void): Task<T> {
  return (yield start as Wait) as T;
}

/** Wraps work that never waits, for a caller that takes tasks. */
export function atOnce(work: () => void): () => Task {
  return () => wait((resume) => resume(work()));
}

/** Waits for a task until a deadline, and returns undefined if that comes first. The task then carries on unheeded. */
export function within<T>(
  clock: Pick<Context<never>, "timer">,
  deadlineUs: number,
  task: Task<T>,
): Task<T | undefined> {
  return wait<T | undefined>((resume) => {
    const timeout = clock.timer(() => resume(undefined));
    if (deadlineUs < NEVER_US) timeout.setAt(deadlineUs);
    spawn(task, (result) => {
      timeout.cancel();
      resume(result);
    });
  });
}

/** Runs a task up to its first wait. */
export function spawn<T>(task: Task<T>, done?: (result: T) => void): void {
  advance(task, undefined, done);
}

function advance<T>(task: Task<T>, value: unknown, done: ((result: T) => void) | undefined): void {
  let input = value;
  // Waits that end at once continue this loop, so that a long run of them cannot exhaust the stack.
  for (;;) {
    const next = task.next(input);
    if (next.done) {
      done?.(next.value);
      return;
    }
    let resumed = false;
    let suspended = false;
    next.value((result) => {
      if (resumed) return;
      resumed = true;
      if (suspended) advance(task, result, done);
      else input = result;
    });
    if (!resumed) {
      suspended = true;
      return;
    }
  }
}

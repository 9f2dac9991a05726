// A run is written once, as a generator of the times to which the clock must move. Whoever drives it moves the clock:
// at once for the model alone, between turns of the event loop for real services, and by waiting for real Kafka.

import type { Scheduler } from "../../sim/scheduler.ts";

export type Steps<Result = void> = Generator<number, Result, void>;

/** Looks at the condition once a step. Returns false if the deadline comes first. */
export function* until(
  clock: Pick<Scheduler, "nowUs">,
  condition: () => boolean,
  stepUs: number,
  deadlineUs: number,
): Steps<boolean> {
  while (!condition()) {
    if (clock.nowUs >= deadlineUs) return false;
    yield Math.min(clock.nowUs + stepUs, deadlineUs);
  }
  return true;
}

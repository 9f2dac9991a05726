// Settings of V8 that make runs cheaper. They hold for the whole process, so only the command sets them.

import { setFlagsFromString } from "node:v8";

export function tuneForRuns(): void {
  // A run keeps its logs to the end, and V8 would otherwise let the heap grow to four times their size.
  setFlagsFromString("--heap-growing-percent=40");
  // After one long run V8 would make every history in its old generation, where each keeps its short run alive.
  setFlagsFromString("--no-allocation-site-pretenuring");
}

/**
 * Generated runs go through the whole model, and each rare branch has its function compiled again, with all that was
 * inlined in it. The compiler and the collector then take their time from the workers, which have every core.
 */
export function tuneForGeneratedRuns(): void {
  setFlagsFromString("--max-inlined-bytecode-size=60");
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=120");
  setFlagsFromString("--no-parallel-scavenge");
}

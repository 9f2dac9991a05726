// Loading this lets the runs on this thread see how full its heap is.

import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { USABLE_SHARE, useHeap } from "../../sim/heap.ts";

/** V8 counts this in its limit, though nothing stays there. */
const YOUNG_GENERATION_BYTES = 48 * 2 ** 20;

const limitBytes = getHeapStatistics().heap_size_limit - YOUNG_GENERATION_BYTES;

useHeap({
  roomBytes: USABLE_SHARE * limitBytes,
  usedShare: (): number => getHeapStatistics().used_heap_size / limitBytes,
  collectGarbage: (): void => {
    setFlagsFromString("--expose-gc");
    runInNewContext("gc()");
  },
});

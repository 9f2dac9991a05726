// The memory that runs have. It decides no result: a run that would not fit is refused, or ends with no verdict.

export interface Heap {
  /** The most that may be kept. */
  readonly roomBytes: number;
  /** How much of the heap is in use, from 0 to 1, with whatever garbage has not been collected. */
  usedShare(): number;
  collectGarbage(): void;
}

/** Past about this share of its heap, V8 spends its time collecting, and soon aborts the process. */
export const USABLE_SHARE = 0.78;
/** V8 collects by itself before this share is in use, unless most of that is live. */
const SUSPECT_SHARE = 0.85;
/** This leaves a served cluster room to go on, and to be judged. */
const NEARLY_FULL_SHARE = 0.7;
const LARGEST_DEFAULT_HEAP_BYTES = 4 * 2 ** 30;
const CALLS_PER_LOOK = 1024;

export class HeapFullError extends Error {
  override readonly name = "HeapFullError";
}

let heap: Heap = {
  roomBytes: USABLE_SHARE * LARGEST_DEFAULT_HEAP_BYTES,
  usedShare: () => 0,
  collectGarbage: () => undefined,
};
let calls = 0;

/** For a platform that can measure its heap. A browser cannot. */
export function useHeap(measured: Heap): void {
  heap = measured;
}

export function heapRoomBytes(): number {
  return heap.roomBytes;
}

/** For whatever can refuse to keep more, and so need not end. It never waits for a collection. */
export function isHeapNearlyFull(): boolean {
  return heap.usedShare() > NEARLY_FULL_SHARE;
}

function isHeapFull(): boolean {
  if (heap.usedShare() < SUSPECT_SHARE) return false;
  heap.collectGarbage();
  return heap.usedShare() > USABLE_SHARE;
}

/** For whatever keeps something each time that it is called. Most calls cost nothing. */
export function checkHeap(): void {
  calls = (calls + 1) % CALLS_PER_LOOK;
  if (calls === 0 && isHeapFull())
    throw new HeapFullError(
      `the run has outgrown the ${Math.round(heap.roomBytes / 1e6)} MB that Node's heap has room for`,
    );
}

// The memory that runs have. It decides no result: a run that would not fit is refused, or ends with no verdict.

export interface Heap {
  /** The most that may be kept. */
  readonly roomBytes: number;
  /** Whether more than that is being kept now. */
  isFull(): boolean;
}

/** Past about this share of its heap, V8 spends its time collecting, and soon aborts the process. */
export const USABLE_SHARE = 0.78;
const LARGEST_DEFAULT_HEAP_BYTES = 4 * 2 ** 30;
const CALLS_PER_LOOK = 1024;

export class HeapFullError extends Error {
  override readonly name = "HeapFullError";
}

let heap: Heap = { roomBytes: USABLE_SHARE * LARGEST_DEFAULT_HEAP_BYTES, isFull: () => false };
let calls = 0;

/** For a platform that can measure its heap. A browser cannot. */
export function useHeap(measured: Heap): void {
  heap = measured;
}

export function heapRoomBytes(): number {
  return heap.roomBytes;
}

/** For whatever keeps something each time that it is called. Most calls cost nothing. */
export function checkHeap(): void {
  calls = (calls + 1) % CALLS_PER_LOOK;
  if (calls === 0 && heap.isFull())
    throw new HeapFullError(
      `the run has outgrown the ${Math.round(heap.roomBytes / 1e6)} MB that Node's heap has room for`,
    );
}

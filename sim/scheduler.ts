// The event loop. Timers fire in order of time, and ties fire in the order they were set.
//
// Most timers are deadlines that get postponed or cancelled long before they are due. Neither
// operation touches the heap: a stale entry is put right, or dropped, when it reaches the top.

import { assert } from "./assert.ts";
import { Digest } from "./digest.ts";
import { NEVER_US } from "./time.ts";

/** Whoever a timer runs for. It may refuse the timer (it is dead) or keep it for later (it is paused). */
export interface TimerOwner {
  admit(timer: Timer): boolean;
}

/**
 * What a timer means for skipping an idle stretch. No role changes a run in which nothing is skipped.
 *
 * - `work`, the default: no stretch reaches it, and whatever was steady before it fired must be seen to be so again.
 * - `relay`: the next step of something under way, such as a message's delivery. Nothing is skipped while one is set.
 * - `chore`: a periodic task. It fires on time within a stretch too, so it must show any work that it starts by an event or a message.
 * - `liveness`: a heartbeat, a long poll, or a timeout that those keep away. It runs on `awakeUs`.
 */
export type TimerRole = "work" | "relay" | "chore" | "liveness";

const NOTHING = (): void => undefined;

export class EventLimitError extends Error {
  override readonly name = "EventLimitError";
}

/** A reusable one-shot timer. Setting it again replaces its previous time. */
export class Timer {
  armed = false;
  dueUs = 0;
  dueOrder = 0;
  /** The step during which the timer was last set. */
  causeStep = 0;
  /** The heap's key for this timer. It is never later than the due time. */
  heapUs = 0;
  heapOrder = 0;
  heapIndex = -1;

  constructor(
    private readonly scheduler: Scheduler,
    readonly owner: TimerOwner | undefined,
    public callback: () => void,
    public role: TimerRole = "work",
  ) {}

  /** A time in the past means now. */
  setAt(timeUs: number): this {
    this.scheduler.arm(this, timeUs);
    return this;
  }

  setIn(delayUs: number): this {
    return this.setAt(this.scheduler.nowUs + delayUs);
  }

  /** Makes sure that the timer fires at this time or sooner. */
  setNoLaterThan(timeUs: number): void {
    if (!this.armed || timeUs < this.dueUs) this.setAt(timeUs);
  }

  cancel(): void {
    this.armed = false;
  }
}

export class Scheduler {
  nowUs = 0;
  /** How much of that time has been skipped. */
  skippedUs = 0;
  /** How many timers have fired, which is also the number of the step under way. */
  step = 0;
  /** The step that led to the one under way. */
  causeStep = 0;
  /** The latest step that a `work` timer began. */
  workStep = 0;
  readonly digest = new Digest();
  private readonly heap: Timer[] = [];
  /** The timer at the root has been taken out. Most steps set one that is due soon, which then has not far to sink. */
  private isRootVacant = false;
  private nextOrder = 0;

  constructor(private readonly maxSteps: number) {}

  /** A timer that belongs to the world, not to a process: no crash or pause affects it. */
  timer(callback: () => void, role?: TimerRole): Timer {
    return new Timer(this, undefined, callback, role);
  }

  arm(timer: Timer, timeUs: number): void {
    assert(timeUs === Math.floor(timeUs), "a timer was set to a fraction of a microsecond");
    timer.armed = true;
    timer.dueUs = Math.max(timeUs, this.nowUs);
    timer.dueOrder = this.nextOrder++;
    timer.causeStep = this.step;
    if (timer.heapIndex >= 0 && timer.dueUs >= timer.heapUs) return;
    timer.heapUs = timer.dueUs;
    timer.heapOrder = timer.dueOrder;
    if (timer.heapIndex < 0 && this.isRootVacant) {
      this.isRootVacant = false;
      this.siftDown(timer);
    } else {
      // It cannot pass a vacant root, which still has the key of the step under way.
      this.siftUp(timer, timer.heapIndex >= 0 ? timer.heapIndex : this.heap.length);
    }
  }

  /** No timer is due before this. */
  get nextUs(): number {
    return this.first()?.heapUs ?? NEVER_US;
  }

  /** Every timer that is set, those due soon mostly first. Some that have been cancelled are among them. */
  get timers(): readonly Timer[] {
    this.first();
    return this.heap;
  }

  /** Moves the clock on, and every `liveness` timer with it. No other timer may be due before that time. */
  skipTo(timeUs: number): void {
    const spanUs = timeUs - this.nowUs;
    assert(spanUs >= 0, "time cannot run backwards");
    const { heap, timers } = this;
    let count = 0;
    // The heap is built anew in place, in the part that the loop has passed.
    for (const timer of timers) {
      timer.heapIndex = -1;
      if (!timer.armed) continue;
      if (timer.role === "liveness") timer.dueUs += spanUs;
      assert(timer.dueUs >= timeUs, "a skip passed over a timer");
      timer.heapUs = timer.dueUs;
      timer.heapOrder = timer.dueOrder;
      this.siftUp(timer, count++);
    }
    heap.length = count;
    this.nowUs = timeUs;
    this.skippedUs += spanUs;
  }

  /** Fires every timer due up to and including the given time, then moves the clock there. */
  runUntil(limitUs: number): void {
    assert(limitUs >= this.nowUs, "time cannot run backwards");
    while (this.fireNext(limitUs));
    this.nowUs = limitUs;
  }

  /** For an owner that will never admit another timer. Its timers would keep all that it had alive until they were due. */
  dropCallbacksOf(owner: TimerOwner): void {
    for (const timer of this.heap) if (timer.owner === owner) timer.callback = NOTHING;
  }

  /** Fires one timer, or returns false if none is due up to and including the given time. */
  fireNext(limitUs: number): boolean {
    for (let timer = this.first(); timer !== undefined; timer = this.first()) {
      if (timer.heapUs > limitUs) break;
      if (timer.armed && timer.heapOrder !== timer.dueOrder) {
        timer.heapUs = timer.dueUs;
        timer.heapOrder = timer.dueOrder;
        this.siftDown(timer);
        continue;
      }
      this.isRootVacant = true;
      timer.heapIndex = -1;
      if (!timer.armed) continue;
      this.fire(timer);
      return true;
    }
    return false;
  }

  private first(): Timer | undefined {
    const heap = this.heap;
    if (this.isRootVacant) {
      this.isRootVacant = false;
      const last = heap.pop() as Timer;
      if (heap.length > 0) this.siftDown(last);
    }
    return heap.length > 0 ? heap[0] : undefined;
  }

  private fire(timer: Timer): void {
    this.nowUs = timer.dueUs;
    if (timer.owner !== undefined && !timer.owner.admit(timer)) return;
    if (this.step >= this.maxSteps) throw new EventLimitError(`the run reached its limit of ${this.maxSteps} events`);
    timer.armed = false;
    this.step++;
    this.causeStep = timer.causeStep;
    if (timer.role === "work") this.workStep = this.step;
    this.digest.add(this.nowUs | 0);
    timer.callback();
  }

  private siftUp(timer: Timer, from: number): void {
    const heap = this.heap;
    let index = from;
    while (index > 0) {
      const parentIndex = (index - 1) >> 1;
      const parent = heap[parentIndex] as Timer;
      if (!precedes(timer, parent)) break;
      heap[index] = parent;
      parent.heapIndex = index;
      index = parentIndex;
    }
    heap[index] = timer;
    timer.heapIndex = index;
  }

  /** Puts the timer at the root, in place of whatever is there, and sinks it. */
  private siftDown(timer: Timer): void {
    const heap = this.heap;
    let index = 0;
    for (let childIndex = 1; childIndex < heap.length; childIndex = 2 * index + 1) {
      let child = heap[childIndex] as Timer;
      if (childIndex + 1 < heap.length && precedes(heap[childIndex + 1] as Timer, child)) {
        child = heap[++childIndex] as Timer;
      }
      if (!precedes(child, timer)) break;
      heap[index] = child;
      child.heapIndex = index;
      index = childIndex;
    }
    heap[index] = timer;
    timer.heapIndex = index;
  }
}

function precedes(left: Timer, right: Timer): boolean {
  return left.heapUs < right.heapUs || (left.heapUs === right.heapUs && left.heapOrder < right.heapOrder);
}

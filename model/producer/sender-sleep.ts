// The sender thread's sleep in `poll`. It looks for overdue requests only when it wakes, and with nothing
// to wake it, it sleeps for a whole request timeout. So a request can go unanswered for up to twice that.
// Whatever wakes it, it gives up on those requests before it sends or expires any batch.

import type { Timer } from "../../sim/scheduler.ts";
import type { ModelContext } from "../protocol/events.ts";

export class SenderSleep {
  private wokeUs = 0;
  private readonly chores: (() => void)[] = [];
  private readonly alarm: Timer;

  constructor(
    private readonly context: ModelContext,
    private readonly longestUs: number,
  ) {
    this.alarm = context.timer(() => {
      while (this.chores.length > 0) this.chores.shift()?.();
    });
  }

  /** Returns whether overdue requests are yet to be given up. A timer set now for no delay fires after that. */
  wake(): boolean {
    const hasChores = this.chores.length > 0;
    if (hasChores) this.alarm.setNoLaterThan(this.context.nowUs);
    this.wokeUs = this.context.nowUs;
    return hasChores;
  }

  whenAwake(chore: () => void): void {
    this.chores.push(chore);
    this.alarm.setAt(this.wokeUs === this.context.nowUs ? this.wokeUs : this.wokeUs + this.longestUs);
  }
}

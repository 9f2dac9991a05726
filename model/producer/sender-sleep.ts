// The sender thread's sleep in `poll`. It looks for overdue requests only when it wakes, and with nothing
// to wake it, it sleeps for a whole request timeout. So a request can go unanswered for up to twice that.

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
      for (const chore of this.chores.splice(0)) chore();
    });
  }

  wake(): void {
    this.wokeUs = this.context.nowUs;
    if (this.chores.length > 0) this.alarm.setIn(0);
  }

  whenAwake(chore: () => void): void {
    this.chores.push(chore);
    this.alarm.setAt(this.wokeUs === this.context.nowUs ? this.wokeUs : this.wokeUs + this.longestUs);
  }
}

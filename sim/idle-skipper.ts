// Runs a simulation, and skips the stretches in which its hosts would only show one another that they are alive.
//
// Nothing is predicted. In a stretch the `liveness` timers stand still between one `chore` and the next, each chore fires
// on time, and what it sends is delivered and answered as ever. Anything but routine ends the stretch at that step.
// So the run goes on from a state that it has really been in, with its heartbeats in another phase.

import type { Scheduler, Timer } from "./scheduler.ts";
import type { Simulation } from "./simulation.ts";
import { MS, SECOND } from "./time.ts";

/** `routine` goes on in an idle stretch. `traffic` is ordinary work, which sets no timeout running. All else is an `upset`. */
export type Activity = "routine" | "traffic" | "upset";

export interface IdleRules<E> {
  /** Longer than any timeout that an upset can set running. Nothing is skipped for this long after one, or before the world acts. */
  readonly recoveryUs: number;
  activityOfEvent(event: E): Activity;
  activityOfMessage(message: unknown): Activity;
  /** Whether the world is interfering, or waiting for an event on which to do so. */
  isUnderFault(): boolean;
  /** Whether all is well that no timer shows, and has been seen to be since this time on the `awakeUs` clock. */
  isHealthy(sinceUs: number): boolean;
}

const SHORTEST_STRETCH_US = 60 * SECOND;
/** How long everything runs before a process's own `work` timer. */
const LEAD_US = 1 * SECOND;
/** The first round may finish what the last activity began. The second is then a whole idle cycle. */
const IDLE_ROUNDS = 2;
const LOOK_EVERY_US = 100 * MS;
const GLANCE_EVERY_US = 10 * SECOND;

export class IdleSkipper<E> {
  private readonly scheduler: Scheduler;
  /** Set while events and messages are watched, which is only when a stretch may be near. */
  private stopWatching: (() => void) | undefined = undefined;
  private upsetUs = 0;
  private activeStep = 0;
  /** Since the last activity: when it was noticed, and how often every `liveness` timer has been set anew. */
  private quiet = { afterStep: -1, sinceUs: 0, rounds: 0, roundStep: 0 };

  constructor(
    private readonly simulation: Simulation<E>,
    private readonly rules: IdleRules<E>,
    /** Called whenever the clock has jumped. It must change nothing. */
    private readonly onSkip?: () => void,
  ) {
    this.scheduler = simulation.scheduler;
  }

  /** Like the scheduler's. Whoever asks may act or look at that time, so no stretch comes near it. */
  runUntil(limitUs: number): void {
    const { scheduler, rules } = this;
    const lastUs = limitUs - rules.recoveryUs;
    let hopefulUs = scheduler.nowUs;
    while (scheduler.nowUs + SHORTEST_STRETCH_US <= lastUs) {
      if (!rules.isUnderFault() && this.hasRoom()) {
        this.stopWatching ??= this.watch();
        if (this.isSteady()) this.skip(lastUs);
        hopefulUs = scheduler.nowUs;
      } else if (scheduler.nowUs - hopefulUs > rules.recoveryUs) this.unwatch();
      scheduler.runUntil(scheduler.nowUs + (this.stopWatching === undefined ? GLANCE_EVERY_US : LOOK_EVERY_US));
    }
    this.unwatch();
    scheduler.runUntil(limitUs);
  }

  private get lastActiveStep(): number {
    return Math.max(this.activeStep, this.scheduler.workStep);
  }

  /** What went unwatched may have been an upset. */
  private watch(): () => void {
    const { simulation, rules } = this;
    const { onSent } = simulation.network;
    this.note("upset");
    simulation.onEmitted = (event): void => this.note(rules.activityOfEvent(event));
    simulation.network.onSent = (message, isRequest, sender): void => {
      onSent?.(message, isRequest, sender);
      this.note(rules.activityOfMessage(message));
    };
    return () => {
      simulation.onEmitted = undefined;
      simulation.network.onSent = onSent;
    };
  }

  private unwatch(): void {
    this.stopWatching?.();
    this.stopWatching = undefined;
  }

  private note(activity: Activity): void {
    if (activity !== "routine") this.activeStep = this.scheduler.step;
    if (activity === "upset") this.upsetUs = this.scheduler.nowUs;
  }

  /** The time by which a stretch must end for this `work` timer's sake. */
  private wakeUs({ owner, dueUs }: Timer): number {
    return dueUs - (owner === undefined ? this.rules.recoveryUs : LEAD_US);
  }

  private hasRoom(): boolean {
    const { timers, nowUs } = this.scheduler;
    const endUs = nowUs + SHORTEST_STRETCH_US;
    return !timers.some((each) => each.armed && each.role === "work" && this.wakeUs(each) < endUs);
  }

  /** A timeout that is running out is not set anew, so it holds this up until it has fired. */
  private isSteady(): boolean {
    const { timers, nowUs, skippedUs, step } = this.scheduler;
    const { lastActiveStep, rules } = this;
    if (nowUs - this.upsetUs < rules.recoveryUs) return false;
    if (this.quiet.afterStep !== lastActiveStep)
      this.quiet = { afterStep: lastActiveStep, sinceUs: nowUs - skippedUs, rounds: 0, roundStep: lastActiveStep };
    const { quiet } = this;
    if (timers.some(({ armed, role, causeStep }) => armed && role === "liveness" && causeStep <= quiet.roundStep))
      return false;
    quiet.roundStep = step;
    return ++quiet.rounds >= IDLE_ROUNDS && rules.isHealthy(quiet.sinceUs);
  }

  private skip(lastUs: number): void {
    const { scheduler, lastActiveStep } = this;
    while (this.lastActiveStep === lastActiveStep && scheduler.nowUs < lastUs) {
      const { timers, nowUs } = scheduler;
      if (!timers.some(({ armed, role }) => armed && role === "relay")) {
        let [endUs, choreUs] = [lastUs, lastUs];
        for (const timer of timers) {
          if (timer.armed && timer.role === "work") endUs = Math.min(endUs, this.wakeUs(timer));
          if (timer.armed && timer.role === "chore") choreUs = Math.min(choreUs, timer.dueUs);
        }
        if (endUs <= nowUs) return;
        scheduler.skipTo(Math.min(endUs, choreUs));
        this.onSkip?.();
        if (endUs < choreUs) return;
      }
      if (!scheduler.fireNext(lastUs)) return;
    }
  }
}

// One incarnation of a program. Once it is dead, none of its timers or connections can reach it,
// and nothing that its last step still does has any effect. While it is paused they queue up.

import type { Context } from "./context.ts";
import type { Disk } from "./disk.ts";
import type { Host } from "./host.ts";
import type { Random } from "./random.ts";
import { type Scheduler, Timer, type TimerOwner, type TimerRole } from "./scheduler.ts";
import { Socket, type SocketHandler } from "./socket.ts";
import { type Task, wait } from "./task.ts";
import { MS } from "./time.ts";
import { young } from "./young.ts";

/** After a pause, all that queued up runs in a random order within this long. */
const RESUME_RACE_US = 1 * MS;
const VISITS_PER_UNUSUAL_CHOICE = 4;
const MAX_LATENESS_US = 3 * MS;

/** The one unusual choice that the kernel makes itself. */
export const LATE_TIMER = "late-timer";

export class Process implements Context<unknown>, TimerOwner {
  readonly name: string;
  readonly disk: Disk;
  readonly sockets = new Set<Socket>();
  /** By port. */
  readonly listeners: (((socket: Socket) => SocketHandler) | undefined)[] = [];
  alive = true;
  paused = false;
  private pauses = 0;
  /** The timers that are late, if the run allows any to be, and until when. */
  private readonly late: Set<Timer> | undefined;
  private lateUntilUs = -1;
  private readonly held = new Set<Timer>();
  private readonly scheduler: Scheduler;
  private terminateHandler: () => void = young(() => this.exit("stopped"));

  constructor(
    readonly host: Host,
    readonly incarnation: number,
  ) {
    this.name = host.name;
    this.disk = host.disk;
    this.scheduler = host.world.scheduler;
    this.late = host.world.buggified.has(LATE_TIMER) ? new Set() : undefined;
  }

  get nowUs(): number {
    return this.scheduler.nowUs;
  }

  get awakeUs(): number {
    return this.scheduler.nowUs - this.scheduler.skippedUs;
  }

  timer(callback: () => void, role?: TimerRole): Timer {
    const { tracer } = this.host.world;
    if (tracer === undefined) return new Timer(this.scheduler, this, callback, role);
    const traced = (): void => {
      const { step, nowUs, causeStep } = this.scheduler;
      tracer({ type: "timer", step, timeUs: nowUs, node: this.name, cause: causeStep });
      callback();
    };
    return new Timer(this.scheduler, this, traced, role);
  }

  after(delayUs: number, callback: () => void, role?: TimerRole): Timer {
    return this.timer(callback, role).setIn(delayUs);
  }

  every(periodUs: number, callback: () => void, firstDelayUs: number = periodUs): Timer {
    const timer = this.after(firstDelayUs, () => {
      timer.setIn(periodUs);
      callback();
    });
    return timer;
  }

  chore(periodUs: number, callback: () => void, firstDelayUs?: number): Timer {
    const timer = this.every(periodUs, callback, firstDelayUs);
    timer.role = "chore";
    return timer;
  }

  sleep(durationUs: number): Task {
    return wait((resume) => this.after(durationUs, resume));
  }

  connect(hostName: string, handler: SocketHandler, port = 0): Socket {
    const socket = Socket.connect(this, this.host.world.host(hostName), port, handler);
    if (!this.alive) socket.close();
    return socket;
  }

  listen(listener: ((socket: Socket) => SocketHandler) | undefined, port = 0): void {
    this.listeners[port] = listener;
  }

  random(purpose: string): Random {
    return this.host.random(purpose);
  }

  emit(event: unknown): void {
    if (this.alive) this.host.world.emit(event, this.name);
  }

  probe(name: string, subject?: string): void {
    if (this.alive) this.host.world.onProbe?.(name, this.name, subject);
  }

  buggify(name: string): boolean {
    return this.host.world.buggified.has(name) && this.random(name).below(VISITS_PER_UNUSUAL_CHOICE) === 0;
  }

  onTerminate(handler: () => void): void {
    this.terminateHandler = handler;
  }

  exit(reason: string): void {
    if (!this.alive) return;
    this.die();
    this.host.onExit(reason);
  }

  admit(timer: Timer): boolean {
    if (this.paused) this.hold(timer);
    return this.alive && !this.paused && !(this.late !== undefined && this.postpone(timer, this.late));
  }

  /** Keeps a timer that came due during a pause. */
  hold(timer: Timer): void {
    this.held.add(timer);
  }

  terminate(): void {
    this.after(0, () => {
      const handler = this.terminateHandler;
      this.terminateHandler = young(() => undefined);
      handler();
    });
  }

  /** Freezes the process, and returns the function that ends this pause. Pauses may overlap. */
  pause(): () => void {
    this.pauses++;
    this.paused = this.alive;
    return () => {
      if (--this.pauses === 0) this.release();
    };
  }

  /** The operating system closes a dead process's connections, if it is there to do so. */
  die(): void {
    this.alive = false;
    this.host.process = undefined;
    for (const socket of this.sockets) {
      if (this.host.powered) socket.close();
      else socket.vanish();
    }
    this.release();
    this.scheduler.dropCallbacksOf(this);
    this.listeners.length = 0;
    this.terminateHandler = young(() => undefined);
  }

  /** The timers that fall due behind a late one wait for it, so none overtakes it. Messages arrive meanwhile. */
  private postpone(timer: Timer, late: Set<Timer>): boolean {
    const { nowUs } = this;
    if (nowUs > this.lateUntilUs) {
      if (!this.buggify(LATE_TIMER)) return false;
      this.lateUntilUs = nowUs + 1 + this.random(LATE_TIMER).below(MAX_LATENESS_US);
      late.clear();
    }
    if (nowUs === this.lateUntilUs && late.has(timer)) return false;
    late.add(timer);
    timer.setAt(this.lateUntilUs);
    return true;
  }

  private release(): void {
    this.paused = false;
    for (const timer of this.held) {
      timer.setIn(this.random("resume").below(RESUME_RACE_US));
    }
    this.held.clear();
  }
}

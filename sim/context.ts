import type { Disk } from "./disk.ts";
import type { Random } from "./random.ts";
import type { Timer, TimerRole } from "./scheduler.ts";
import type { Socket, SocketHandler } from "./socket.ts";
import type { Task } from "./task.ts";

/** All that an actor can see and do. It lasts for one incarnation of one process. */
export interface Context<E, Probe extends string = string, Choice extends string = string> {
  /** The host's name, which is also its address. */
  readonly name: string;
  /** 1 for the host's first process, and one more for each restart. */
  readonly incarnation: number;
  readonly nowUs: number;
  /** A clock that stands still while an idle stretch is skipped. How long a peer has been silent is measured on it. */
  readonly awakeUs: number;
  readonly disk: Disk;

  /** Makes a timer, not yet set. */
  timer(callback: () => void, role?: TimerRole): Timer;
  after(delayUs: number, callback: () => void, role?: TimerRole): Timer;
  /** Calls back once a period, first after `firstDelayUs` (by default, one period). Cancelling the timer ends it. */
  every(periodUs: number, callback: () => void, firstDelayUs?: number): Timer;
  /** The same, with the role of a `chore`. */
  chore(periodUs: number, callback: () => void, firstDelayUs?: number): Timer;
  sleep(durationUs: number): Task;

  /** The default port is 0. */
  connect(hostName: string, handler: SocketHandler, port?: number): Socket;
  /** Starts accepting connections; until then, and after `undefined`, they are refused. */
  listen(listener: ((socket: Socket) => SocketHandler) | undefined, port?: number): void;

  /** The host's stream for this purpose. It carries on across restarts. */
  random(purpose: string): Random;
  emit(event: E): void;
  /** False once the process has ended. Code that was running goes on to its end, but nothing that it emits is seen. */
  readonly alive: boolean;
  /** Says that a branch was taken, and for what, such as a partition. A search steers by it. It never changes the run. */
  probe(name: Probe, subject?: string): void;
  /** Whether to make a legal but unusual choice here. Never, unless the run enables it, and then on one visit in four. */
  buggify(name: Choice): boolean;

  /** Says what to do when asked to stop, as a handler for SIGTERM does. The default is to exit. */
  onTerminate(handler: () => void): void;
  exit(reason: string): void;
}

/** The entry point of a process. It runs again, with a new context, at each restart. */
export type Program<E> = (context: Context<E>) => void;

// The two tiers of tracing. Events that actors emit always reach the observer and the digest.
// The full trace adds every message, timer and flush, and is built only when a tracer is given.

/** Receives every event that an actor emits, as it happens. */
export type Observer<E> = (event: E, node: string, timeUs: number) => void;

interface Stamp {
  /** The scheduler step that this entry belongs to. An event shares it with the message or timer that led to it. */
  readonly step: number;
  readonly timeUs: number;
  readonly node: string;
}

export interface MessageEntry extends Stamp {
  readonly type: "message";
  /** The step that sent the message. */
  readonly cause: number;
  readonly from: string;
  readonly sentUs: number;
  readonly connection: number;
  readonly direction: "request" | "response";
  readonly message: unknown;
}

export interface ConnectionEntry extends Stamp {
  readonly type: "connected" | "disconnected";
  readonly cause: number;
  readonly from: string;
  readonly connection: number;
}

export interface TimerEntry extends Stamp {
  readonly type: "timer";
  /** The step that set the timer. */
  readonly cause: number;
}

/** More of a file would now survive a power cut. It falls between steps, and has the number of the one before. */
export interface FlushEntry extends Stamp {
  readonly type: "flush";
  /** The step that asked for the fsync, or that made the file dirty. */
  readonly cause: number;
  readonly directory: string;
  readonly file: string;
  /** The last item that is durable. */
  readonly last: unknown;
}

export interface EventEntry<E> extends Stamp {
  readonly type: "event";
  readonly cause: number;
  readonly event: E;
}

export type KernelEntry = MessageEntry | ConnectionEntry | TimerEntry | FlushEntry;
export type TraceEntry<E> = KernelEntry | EventEntry<E>;
export type Tracer<E> = (entry: TraceEntry<E>) => void;

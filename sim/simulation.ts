import { assert, present } from "./assert.ts";
import type { Program } from "./context.ts";
import type { Digest } from "./digest.ts";
import type { DiskOptions } from "./disk.ts";
import { FlushTrace } from "./flush-trace.ts";
import { Host, type ProbeListener, type World } from "./host.ts";
import type { NetworkOptions } from "./link.ts";
import { Network } from "./network.ts";
import { Scheduler } from "./scheduler.ts";
import type { Observer, Tracer } from "./trace.ts";

export interface SimulationOptions<E> {
  readonly seed: number;
  readonly maxEvents: number;
  readonly network: NetworkOptions;
  readonly disk: DiskOptions;
  readonly observer: Observer<E>;
  /** Mixes an event's content into the digest. */
  readonly digestEvent: (event: E, digest: Digest) => void;
  readonly tracer?: Tracer<E> | undefined;
  readonly buggify?: readonly string[];
}

/** A world of hosts whose programs emit events of type `E`. */
export class Simulation<E> implements World {
  readonly seed: number;
  readonly scheduler: Scheduler;
  readonly network: Network;
  readonly tracer: Tracer<E> | undefined;
  readonly buggified: ReadonlySet<string>;
  onProbe: ProbeListener | undefined = undefined;
  /** Told of each event after the observer. It must not act on the run. */
  onEmitted: ((event: E) => void) | undefined = undefined;
  private readonly flushes: FlushTrace<E> | undefined;
  private readonly hosts = new Map<string, Host>();

  constructor(private readonly options: SimulationOptions<E>) {
    this.seed = options.seed;
    this.buggified = new Set(options.buggify);
    this.scheduler = new Scheduler(options.maxEvents);
    this.network = new Network(this.scheduler, options.seed, options.network);
    this.flushes = options.tracer && new FlushTrace(this.scheduler, options.tracer);
    this.tracer = this.flushes?.tracer;
  }

  /** Adds a host, powered but not yet running its program. */
  addHost(name: string, program: Program<E>): Host {
    assert(!this.hosts.has(name), `there are two hosts named ${name}`);
    const host = new Host(this, name, program, this.options.disk);
    this.hosts.set(name, host);
    this.flushes?.watch(name, host.disk);
    return host;
  }

  host(name: string): Host {
    return present(this.hosts.get(name), `host ${name}`);
  }

  emit(event: E, node: string): void {
    const { step, nowUs, causeStep, digest } = this.scheduler;
    this.options.digestEvent(event, digest);
    this.tracer?.({ type: "event", step, timeUs: nowUs, node, cause: causeStep, event });
    this.options.observer(event, node, nowUs);
    this.onEmitted?.(event);
  }
}

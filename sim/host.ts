import { assert } from "./assert.ts";
import { getOrCreate } from "./collections.ts";
import type { Program } from "./context.ts";
import { Disk, type DiskOptions, type PowerLossDamage } from "./disk.ts";
import type { Port } from "./link.ts";
import type { Network } from "./network.ts";
import { Process } from "./process.ts";
import { Random } from "./random.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Tracer } from "./trace.ts";
import { young } from "./young.ts";

export type ProbeListener = (name: string, node: string, subject: string | undefined) => void;

/** What hosts share. */
export interface World {
  readonly seed: number;
  readonly scheduler: Scheduler;
  readonly network: Network;
  readonly tracer: Tracer<never> | undefined;
  /** The unusual choices that this run enables. */
  readonly buggified: ReadonlySet<string>;
  readonly onProbe: ProbeListener | undefined;
  host(name: string): Host;
  emit(event: unknown, node: string): void;
}

/** A machine with a disk, running at most one process at a time. */
export class Host {
  readonly disk: Disk;
  readonly outbound: Port = { busyUntilUs: 0 };
  readonly inbound: Port = { busyUntilUs: 0 };
  process: Process | undefined = undefined;
  powered = true;
  /** How many times the power has been cut. */
  bootCount = 0;
  /** Called when the process ends of its own accord; not when it is killed. */
  onExit: (reason: string) => void = young(() => undefined);
  private incarnations = 0;
  private readonly streams = new Map<string, Random>();
  private readonly newStream = young((purpose: string) => new Random(this.world.seed, this.name, purpose));

  constructor(
    readonly world: World,
    readonly name: string,
    private readonly program: Program<unknown>,
    diskOptions: DiskOptions,
  ) {
    this.disk = new Disk(world.scheduler, diskOptions, () => this.random("power loss"));
  }

  random(purpose: string): Random {
    return getOrCreate(this.streams, purpose, this.newStream);
  }

  start(): void {
    assert(this.powered, "a host without power cannot start");
    assert(this.process === undefined, "the host is already running");
    const process = new Process(this, ++this.incarnations);
    this.process = process;
    process.after(0, () => this.program(process));
  }

  /** Ends the process at once. The page cache survives, and peers see their connections close. */
  kill(): void {
    this.process?.die();
  }

  /** Ends the process and loses unflushed writes. Peers hear nothing. */
  powerOff(damage: PowerLossDamage): void {
    if (!this.powered) return;
    this.powered = false;
    this.bootCount++;
    this.kill();
    this.disk.losePower(damage);
  }

  powerOn(): void {
    this.powered = true;
    this.world.network.hostPoweredOn(this);
  }
}

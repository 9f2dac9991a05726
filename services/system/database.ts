// The users' fake databases, on a host of their own. A call crosses the simulated network, so a write can land after its
// caller has died, and a crash can fall between the write and whatever the caller would do next.

import { durationUs } from "../../scenarios/schema/units.ts";
import { DATABASE_MESSAGE_BYTES } from "../../scenarios/workloads/database.ts";
import { getOrCreate } from "../../sim/collections.ts";
import type { Socket } from "../../sim/socket.ts";
import { DATABASE_HOST } from "../../spec/history/faults.ts";
import { currentService, type ServiceProcess } from "./service-process.ts";
import type { DatabaseOptions, Remote } from "./system.ts";

/** The scenario's own sinks use the default port. */
const PORT = 1;
const DEFAULT_LATENCY = "2ms";

interface Fake extends DatabaseOptions {
  /** How many times each id had taken effect when last looked at. */
  counts: ReadonlyMap<string, number>;
}

interface Call {
  readonly fake: Fake;
  readonly caller: ServiceProcess;
  run(): unknown;
  settle(outcome: Promise<unknown>): void;
  outcome?: Promise<unknown>;
}

interface Query {
  readonly api: "Query";
  readonly id: number;
}

interface Connection {
  readonly socket: Socket;
  readonly open: Set<Call>;
}

export class Databases {
  private readonly fakes: Fake[] = [];
  private readonly calls: Call[] = [];
  private readonly connections = new Map<ServiceProcess, Connection>();

  constructor(private readonly onEffect: (id: string, caller: ServiceProcess) => void) {}

  get isUsed(): boolean {
    return this.fakes.length > 0;
  }

  get countsEffects(): boolean {
    return this.fakes.some(({ effects }) => effects !== undefined);
  }

  get isBusy(): boolean {
    return [...this.connections].some(([service, { open }]) => service.isAlive && open.size > 0);
  }

  add<T extends object>(target: T, options: DatabaseOptions): Remote<T> {
    const fake = { ...options, counts: new Map() };
    this.fakes.push(fake);
    return this.remote(target, fake) as Remote<T>;
  }

  /** Takes the database's own process. What the fakes hold by then is no effect of the run. */
  serve(server: ServiceProcess): void {
    const { context } = server;
    if (context.incarnation === 1) server.enter(() => this.fakes.map((fake) => this.takeNewEffects(fake, server)));
    context.listen(
      (socket) => ({ received: (query) => this.answer(server, socket, query as Query), closed: () => undefined }),
      PORT,
    );
  }

  private remote(target: object, fake: Fake): object {
    // A proxy of the fake itself could not stand in for the methods of a frozen one.
    return new Proxy(
      {},
      {
        get: (_, key): unknown => {
          const member: unknown = Reflect.get(target, key);
          if (typeof member === "function")
            return (...args: unknown[]) => this.call(fake, () => member.apply(target, args));
          return typeof member === "object" && member !== null ? this.remote(member, fake) : member;
        },
        has: (_, key): boolean => key in target,
      },
    );
  }

  private call(fake: Fake, run: () => unknown): Promise<unknown> {
    const caller = currentService.getStore();
    if (caller === undefined || caller.context.name === DATABASE_HOST) return Promise.resolve().then(run);
    return new Promise((settle) => {
      const call = { fake, caller, run, settle };
      const { socket, open } = getOrCreate(this.connections, caller, () => this.connect(caller));
      open.add(call);
      caller.handles.add(call);
      socket.send({ api: "Query", id: this.calls.push(call) - 1 } satisfies Query, DATABASE_MESSAGE_BYTES);
    });
  }

  private connect(caller: ServiceProcess): Connection {
    const open = new Set<Call>();
    const finish = (call: Call, outcome: Promise<unknown>): void => {
      open.delete(call);
      caller.handles.delete(call);
      call.settle(outcome);
    };
    const received = (response: unknown): void => {
      const call = this.calls[(response as Query).id] as Call;
      caller.enter(() => finish(call, call.outcome as Promise<unknown>));
    };
    const closed = (): void => {
      this.connections.delete(caller);
      const lost = (): Error =>
        Object.assign(new Error("the connection to the database was lost"), { code: "ECONNRESET" });
      caller.enter(() => {
        for (const call of open) finish(call, Promise.reject(lost()));
      });
    };
    return { open, socket: caller.context.connect(DATABASE_HOST, { received, closed }, PORT) };
  }

  private answer(server: ServiceProcess, socket: Socket, query: Query): void {
    const call = this.calls[query.id] as Call;
    const halfUs = Math.floor(durationUs(call.fake.latency ?? DEFAULT_LATENCY) / 2);
    const respond = (): void => {
      if (!server.isAlive) return;
      for (const id of this.takeNewEffects(call.fake, server)) this.onEffect(id, call.caller);
      server.context.after(halfUs, () => socket.send(query, DATABASE_MESSAGE_BYTES));
    };
    server.context.after(halfUs, () =>
      server.enter(() => {
        call.outcome = Promise.resolve().then(call.run);
        call.outcome.then(respond, respond);
      }),
    );
  }

  private takeNewEffects(fake: Fake, { runState }: ServiceProcess): string[] {
    const counts = new Map<string, number>();
    const fresh: string[] = [];
    try {
      for (const each of fake.effects?.() ?? []) {
        const id = String(each);
        counts.set(id, (counts.get(id) ?? 0) + 1);
        if ((counts.get(id) as number) > (fake.counts.get(id) ?? 0)) fresh.push(id);
      }
    } catch (error) {
      runState.refuse(`A database's effects function threw ${error}`, error);
    }
    fake.counts = counts;
    return fresh;
  }
}

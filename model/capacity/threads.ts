// One broker's threads, and the cores that they share. Follows SocketServer, RequestChannel and KafkaRequestHandlerPool.
//
// Each connection belongs to one network thread, which reads its requests onto the one request queue, and
// writes its responses. Any I/O thread takes the next request. A full queue blocks the network thread.

import { Servers } from "../../sim/servers.ts";
import { type Task, wait } from "../../sim/task.ts";
import { TaskQueue } from "../../sim/task-queue.ts";
import type { BrokerConfig } from "../config/settings.ts";
import type { ModelContext } from "../protocol/events.ts";
import { type FetchResponse, fetchResponseBytes } from "../protocol/messages.ts";
import { listenerPort, TLS_PORT } from "../protocol/names.ts";
import { bytesNs, type Costs, nsToUs } from "./costs.ts";
import type { Usage } from "./usage.ts";

interface Listener {
  readonly threads: TaskQueue[];
  connectionCount: number;
}

export class BrokerThreads {
  private readonly cores: Servers;
  /** Each listener has network threads of its own. */
  private readonly plaintext: Listener = { threads: [], connectionCount: 0 };
  private readonly tls: Listener = { threads: [], connectionCount: 0 };
  private readonly io: TaskQueue;
  /** The network threads that wait for room in the request queue. */
  private readonly blocked: (() => void)[] = [];

  constructor(
    private readonly environment: { readonly context: ModelContext; readonly config: BrokerConfig },
    readonly costs: Costs,
    readonly usage: Usage,
  ) {
    this.cores = new Servers(costs.cores);
    this.io = new TaskQueue(environment.config["num.io.threads"]);
  }

  /** Connections are dealt to the network threads in turn. */
  accept(isTls: boolean): TaskQueue {
    const listener = isTls ? this.tls : this.plaintext;
    const index = listener.connectionCount++ % this.environment.config["num.network.threads"];
    listener.threads[index] ??= new TaskQueue();
    return listener.threads[index];
  }

  /** Runs on a network thread. */
  *enqueue(handle: () => Task): Task {
    while (this.io.length >= this.environment.config["queued.max.requests"])
      yield* wait((resume) => this.blocked.push(resume));
    this.io.put(() => this.serve(handle));
    this.usage.requests++;
    this.usage.longestRequestQueue = Math.max(this.usage.longestRequestQueue, this.io.length);
  }

  /** Books a core, and returns the time at which the work ends. */
  computeUntilUs(durationNs: number): number {
    return this.cores.occupy(this.environment.context.nowUs, nsToUs(durationNs));
  }

  /** A fetcher thread reads a response from its socket and writes it to the logs, before it fetches again. */
  replicateUntilUs(response: FetchResponse): number {
    const { messageNs, partitionNs, copyBytesPerSecond } = this.costs;
    const sizeBytes = fetchResponseBytes(response);
    const isTls = listenerPort(this.environment.config["security.inter.broker.protocol"]) === TLS_PORT;
    return this.computeUntilUs(
      2 * messageNs +
        response.partitions.length * partitionNs +
        this.socketNs(sizeBytes, isTls) +
        bytesNs(sizeBytes, copyBytesPerSecond),
    );
  }

  *until(timeUs: number): Task {
    const { context } = this.environment;
    if (timeUs > context.nowUs) yield* context.sleep(timeUs - context.nowUs);
  }

  /** What it costs to move bytes between a socket and the process. */
  socketNs(sizeBytes: number, isTls: boolean): number {
    const { copyBytesPerSecond, tlsBytesPerSecond } = this.costs;
    return bytesNs(sizeBytes, copyBytesPerSecond) + (isTls ? bytesNs(sizeBytes, tlsBytesPerSecond) : 0);
  }

  /** Counts the time that a task holds its thread. */
  *metered(pool: "plaintextBusyUs" | "tlsBusyUs" | "ioBusyUs", task: Task): Task {
    const { context } = this.environment;
    const startUs = context.nowUs;
    yield* task;
    this.usage[pool] += context.nowUs - startUs;
  }

  private *serve(handle: () => Task): Task {
    this.blocked.shift()?.();
    yield* this.metered("ioBusyUs", handle());
  }
}

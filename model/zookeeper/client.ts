// A ZooKeeper session, as Kafka's wrappers (ZkClient, later ZooKeeperClient) present it: a call
// blocks until it is answered, and is sent again after a lost connection, so it may run twice.
//
// A client learns that its session has expired only when it next reaches the server.

import { assert } from "../../sim/assert.ts";
import { getOrCreate } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import type { Socket } from "../../sim/socket.ts";
import { type Task, wait } from "../../sim/task.ts";
import { SECOND } from "../../sim/time.ts";
import type { ModelContext } from "../protocol/events.ts";
import { ZOOKEEPER_HOST } from "../protocol/names.ts";
import {
  type Watch,
  watchKey,
  ZK_MESSAGE_BYTES,
  type ZkOp,
  type ZkRequest,
  type ZkResponse,
  type ZkResult,
  type Znode,
} from "./messages.ts";

const MAX_RECONNECT_DELAY_US = 1 * SECOND;

export class SessionExpiredError extends Error {}

export interface ZkClientOptions {
  readonly sessionTimeoutUs: number;
  /**
   * If given, calls throw SessionExpiredError from the moment that the session is known to have
   * expired, until this calls `renew`. Otherwise they carry over into the next session.
   */
  readonly onExpiry?: ((renew: () => void) => void) | undefined;
  /** Called when a session opens in place of an expired one. The old session's watches are gone. */
  readonly onNewSession?: () => void;
}

interface Call {
  readonly ops: readonly ZkOp[];
  readonly resume: (results: readonly ZkResult[] | undefined) => void;
}

export type Watcher = () => void;

export class ZkClient {
  /** 0 while there is no session. */
  sessionId = 0;
  private state: "connecting" | "connected" | "expired" = "connecting";
  private hadSession = false;
  private timeoutUs: number;
  private lastZxidSeen = 0;
  private socket: Socket | undefined = undefined;
  private calls: Call[] = [];
  private readonly awaitingConnection: (() => void)[] = [];
  private onClosed: (() => void) | undefined = undefined;
  private readonly watches = new Map<string, { readonly watch: Watch; readonly watchers: Set<Watcher> }>();
  private readonly ping: Timer;
  private readonly silence: Timer;
  private readonly reconnect: Timer;

  constructor(
    private readonly context: ModelContext,
    private readonly options: ZkClientOptions,
  ) {
    this.timeoutUs = options.sessionTimeoutUs;
    this.ping = context.timer(() => this.send({ api: "ZkPing" }), "liveness");
    this.silence = context.timer(() => this.loseConnection(), "liveness");
    this.reconnect = context.timer(() => this.connect());
    this.connect();
  }

  /** Sends the operations together, and returns their results in order. */
  *all<T = unknown>(ops: readonly ZkOp[]): Task<readonly ZkResult<T>[]> {
    if (ops.length === 0) return [];
    const results = yield* wait<readonly ZkResult[] | undefined>((resume) => {
      if (this.state === "expired") resume(undefined);
      else this.calls.push({ ops, resume });
      if (this.state === "connected") this.send({ api: "ZkRequest", ops });
    });
    if (results === undefined) throw new SessionExpiredError();
    assert(results.length === ops.length, "a ZooKeeper call got another's results");
    return results as readonly ZkResult<T>[];
  }

  *call<T = unknown>(op: ZkOp): Task<ZkResult<T>> {
    return (yield* this.all<T>([op]))[0] as ZkResult<T>;
  }

  /** The watcher is called once, when the node is next created, changed or deleted. */
  *get<T>(path: string, watcher?: Watcher): Task<Znode<T> | undefined> {
    return (yield* this.read<T>("get", [path], watcher))[0]?.node;
  }

  *getAll<T>(paths: readonly string[]): Task<(Znode<T> | undefined)[]> {
    const results = yield* this.all<T>(paths.map((path) => ({ op: "get", path, watch: false })));
    return results.map(({ node }) => node);
  }

  /** The watcher is called once, when a child is next created or deleted. */
  *children(path: string, watcher?: Watcher): Task<readonly string[]> {
    return (yield* this.childrenOfEach([path], watcher))[0] ?? [];
  }

  *childrenOfEach(paths: readonly string[], watcher?: Watcher): Task<(readonly string[])[]> {
    return (yield* this.read("children", paths, watcher)).map(({ children = [] }) => children);
  }

  *untilConnected(): Task {
    if (this.state !== "connected") yield* wait((resume) => this.awaitingConnection.push(resume));
  }

  /** Ends the session, which deletes its ephemeral nodes. Without a connection, it is left to expire. */
  *close(): Task {
    if (this.state !== "connected") return;
    this.send({ api: "ZkClose" });
    yield* wait((resume) => {
      this.onClosed = resume;
    });
  }

  private *read<T>(
    op: Watch["op"],
    paths: readonly string[],
    watcher: Watcher | undefined,
  ): Task<readonly ZkResult<T>[]> {
    const results = yield* this.all<T>(paths.map((path) => ({ op, path, watch: watcher !== undefined })));
    if (watcher === undefined) return results;
    for (const watch of paths.map((path) => ({ op, path })))
      getOrCreate(this.watches, watchKey(watch), () => ({ watch, watchers: new Set<Watcher>() })).watchers.add(watcher);
    return results;
  }

  private connect(): void {
    this.state = "connecting";
    this.silence.setIn(this.timeoutUs);
    this.socket = this.context.connect(ZOOKEEPER_HOST, {
      opened: () => {
        const { sessionId, lastZxidSeen } = this;
        const watches = Array.from(this.watches.values(), ({ watch }) => watch);
        this.send({ api: "ZkConnect", sessionId, timeoutUs: this.options.sessionTimeoutUs, lastZxidSeen, watches });
      },
      received: (response) => this.receive(response as ZkResponse),
      closed: () => this.loseConnection(),
    });
  }

  private send(request: ZkRequest): void {
    this.socket?.send(request, ZK_MESSAGE_BYTES);
    if (this.state === "connected") this.ping.setIn(Math.floor(this.timeoutUs / 3));
  }

  private receive(response: ZkResponse): void {
    if (response.api === "ZkConnect" && response.sessionId !== 0) this.timeoutUs = response.timeoutUs;
    this.silence.setIn(Math.floor((2 * this.timeoutUs) / 3));
    switch (response.api) {
      case "ZkConnect":
        if (response.sessionId === 0) this.expire();
        else this.resumeSession(response.sessionId);
        return;
      case "ZkRequest":
        assert(response.zxid >= this.lastZxidSeen, "a client saw ZooKeeper go back in time");
        this.lastZxidSeen = response.zxid;
        this.calls.shift()?.resume(response.results);
        return;
      case "ZkWatch": {
        const key = watchKey(response.watch);
        const watchers = this.watches.get(key)?.watchers ?? [];
        this.watches.delete(key);
        for (const watcher of watchers) watcher();
        return;
      }
      case "ZkClose":
        this.hangUp();
        this.onClosed?.();
        return;
      case "ZkPing":
        return;
    }
  }

  private resumeSession(sessionId: number): void {
    assert(this.sessionId === 0 || sessionId === this.sessionId, "a client resumed another session than its own");
    const isReplacement = this.hadSession && sessionId !== this.sessionId;
    if (this.hadSession && this.calls.length > 0) this.context.probe("zookeeper-call-resent");
    this.hadSession = true;
    this.sessionId = sessionId;
    this.state = "connected";
    this.ping.setIn(Math.floor(this.timeoutUs / 3));
    for (const { ops } of this.calls) this.send({ api: "ZkRequest", ops });
    if (isReplacement) this.options.onNewSession?.();
    for (const resume of this.awaitingConnection.splice(0)) resume();
  }

  private expire(): void {
    this.hangUp();
    this.sessionId = 0;
    this.watches.clear();
    if (this.options.onExpiry === undefined) {
      this.connect();
      return;
    }
    this.state = "expired";
    const failed = this.calls;
    this.calls = [];
    this.options.onExpiry(() => this.connect());
    for (const { resume } of failed) resume(undefined);
  }

  private loseConnection(): void {
    this.hangUp();
    if (this.onClosed !== undefined) this.onClosed();
    else this.reconnect.setIn(this.context.random("zookeeper").below(MAX_RECONNECT_DELAY_US));
  }

  private hangUp(): void {
    this.socket?.close();
    this.socket = undefined;
    this.state = "connecting";
    this.ping.cancel();
    this.silence.cancel();
  }
}

/** Runs a task, and returns undefined if the session expires under it. */
export function* unlessExpired<T>(task: Task<T>): Task<T | undefined> {
  try {
    return yield* task;
  } catch (error) {
    if (error instanceof SessionExpiredError) return undefined;
    throw error;
  }
}

// The ZooKeeper ensemble, as one linearizable service: sessions, ephemeral nodes and one-shot
// watches. Every write is on disk before it is answered, so no crash loses one.

import { assert } from "../../sim/assert.ts";
import { getOrCreate } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import type { Socket } from "../../sim/socket.ts";
import type { ModelContext } from "../protocol/events.ts";
import { announce } from "./announce.ts";
import { DataTree, parentOf, type ZnodeChange } from "./data-tree.ts";
import { checkChange } from "./invariants.ts";
import {
  ANY_VERSION,
  type Watch,
  watchKey,
  ZK_MESSAGE_BYTES,
  type ZkOp,
  type ZkRequest,
  type ZkResponse,
  type ZkResult,
} from "./messages.ts";

/** What survives a restart. */
interface Database {
  readonly tree: DataTree;
  readonly sessions: Map<number, { readonly host: string; readonly timeoutUs: number }>;
  nextSessionId: number;
}

interface Session {
  readonly id: number;
  readonly host: string;
  readonly timeoutUs: number;
  readonly expiry: Timer;
  client: Client | undefined;
}

interface Client {
  readonly socket: Socket;
  session: Session | undefined;
}

/** The timeout that the server grants for the one that a client asks for. */
export function negotiatedTimeoutUs(requestedUs: number, tickUs: number): number {
  return Math.min(Math.max(requestedUs, 2 * tickUs), 20 * tickUs);
}

export class ZooKeeperServer {
  private readonly database: Database;
  private readonly sessions = new Map<number, Session>();
  private readonly watchers = new Map<string, Set<Client>>();
  /** Requests in order of arrival. The first is waiting for the disk. */
  private readonly queue: { readonly client: Client; readonly ops: readonly ZkOp[] }[] = [];
  private readonly synced: Timer;

  constructor(
    private readonly context: ModelContext,
    private readonly tickUs: number,
  ) {
    const directory = context.disk.directory("data");
    this.database = directory.read<Database>("snapshot") ?? {
      tree: new DataTree(),
      sessions: new Map(),
      nextSessionId: 1,
    };
    directory.replace("snapshot", this.database);
    for (const [id, { host, timeoutUs }] of this.database.sessions) this.track(id, host, timeoutUs);
    this.synced = context.timer(() => this.answerQueued());
    context.listen((socket) => {
      const client: Client = { socket, session: undefined };
      return {
        received: (request) => this.receive(client, request as ZkRequest),
        closed: () => undefined,
      };
    });
  }

  private receive(client: Client, request: ZkRequest): void {
    if (request.api === "ZkConnect") {
      this.connect(client, request);
      return;
    }
    const { session } = client;
    if (session === undefined) return;
    this.touch(session);
    if (request.api === "ZkRequest") {
      this.queue.push({ client, ops: request.ops });
      if (this.queue.length === 1) this.startNext();
      return;
    }
    reply(client, { api: request.api });
    if (request.api === "ZkClose") this.end(session);
  }

  private connect(client: Client, request: Extract<ZkRequest, { api: "ZkConnect" }>): void {
    let session = this.sessions.get(request.sessionId);
    if (request.sessionId === 0) {
      const id = this.database.nextSessionId++;
      const saved = {
        host: client.socket.peerHost.name,
        timeoutUs: negotiatedTimeoutUs(request.timeoutUs, this.tickUs),
      };
      this.database.sessions.set(id, saved);
      session = this.track(id, saved.host, saved.timeoutUs);
    }
    reply(client, { api: "ZkConnect", sessionId: session?.id ?? 0, timeoutUs: session?.timeoutUs ?? 0 });
    if (session === undefined) return;
    this.detach(session);
    session.client = client;
    client.session = session;
    this.touch(session);
    for (const watch of request.watches) {
      if (this.database.tree.changedSince(watch.op, watch.path, request.lastZxidSeen)) {
        this.context.probe("zookeeper-watch-missed");
        reply(client, { api: "ZkWatch", watch });
      } else {
        this.addWatch(client, watch);
      }
    }
  }

  private track(id: number, host: string, timeoutUs: number): Session {
    const expiry = this.context.timer(() => {
      this.context.emit({ kind: "session-expired", host });
      this.end(session);
    }, "liveness");
    const session: Session = { id, host, timeoutUs, expiry, client: undefined };
    this.sessions.set(id, session);
    this.touch(session);
    return session;
  }

  /** Sessions expire in batches, on the first tick after their timeout. */
  private touch(session: Session): void {
    session.expiry.setAt((Math.floor((this.context.nowUs + session.timeoutUs) / this.tickUs) + 1) * this.tickUs);
  }

  private detach(session: Session): void {
    if (session.client === undefined) return;
    session.client.socket.close();
    session.client.session = undefined;
    session.client = undefined;
  }

  private end(session: Session): void {
    session.expiry.cancel();
    this.sessions.delete(session.id);
    this.database.sessions.delete(session.id);
    this.detach(session);
    const deletes = this.database.tree.ephemeralsOf(session.id);
    const writes = deletes.map((path) => ({ op: "delete", path, version: ANY_VERSION }) as const);
    this.execute({ op: "multi", writes }, session);
    assert(this.database.tree.ephemeralsOf(session.id).length === 0, "an ephemeral znode outlasted its session");
  }

  private startNext(): void {
    const next = this.queue[0];
    if (next === undefined) return;
    const { disk } = this.context;
    if (next.ops.every(({ op }) => op === "get" || op === "children")) this.answerQueued();
    else this.synced.setAt(disk.occupy(disk.options.fsyncUs));
  }

  private answerQueued(): void {
    const next = this.queue.shift();
    const session = next?.client.session;
    if (next !== undefined && session !== undefined) {
      const results = next.ops.map((op) => this.execute(op, session));
      reply(next.client, { api: "ZkRequest", zxid: this.database.tree.zxid, results });
    }
    this.startNext();
  }

  private execute(op: ZkOp, session: Session): ZkResult {
    const { tree } = this.database;
    if ("watch" in op) {
      if (op.watch && session.client !== undefined) this.addWatch(session.client, op);
      return tree.read(op);
    }
    assert(
      this.sessions.has(session.id) || (op.op === "multi" && op.writes.every((write) => write.op === "delete")),
      "a session wrote after it had ended",
    );
    const changes: ZnodeChange[] = [];
    const result = tree.write(op.op === "multi" ? op.writes : [op], session.id, changes);
    for (const change of changes) {
      checkChange(tree, change);
      announce(this.context, tree, change, session.host);
      this.fire({ op: "get", path: change.path });
      if (!(change.before && change.after)) this.fire({ op: "children", path: parentOf(change.path) });
    }
    return result;
  }

  private addWatch(client: Client, watch: Watch): void {
    getOrCreate(this.watchers, watchKey(watch), () => new Set<Client>()).add(client);
  }

  private fire(watch: Watch): void {
    const key = watchKey(watch);
    for (const client of this.watchers.get(key) ?? []) reply(client, { api: "ZkWatch", watch });
    this.watchers.delete(key);
  }
}

function reply(client: Client, response: ZkResponse): void {
  client.socket.send(response, ZK_MESSAGE_BYTES);
}

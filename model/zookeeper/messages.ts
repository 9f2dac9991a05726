// ZooKeeper's client protocol, cut down to what Kafka uses. Parents are implied by their children.

export const ANY_VERSION = -1;

export type ZkWrite =
  | { readonly op: "create"; readonly path: string; readonly data: unknown; readonly mode: CreateMode }
  | { readonly op: "set"; readonly path: string; readonly data: unknown; readonly version: number }
  | { readonly op: "delete" | "check"; readonly path: string; readonly version: number };

export type CreateMode = "persistent" | "ephemeral" | "sequential";

export interface ZkRead {
  /** `get` leaves a watch even on a missing node, as `exists` does. */
  readonly op: "get" | "children";
  readonly path: string;
  readonly watch: boolean;
}

/** All of the writes take effect, or none. They must be on different paths. */
export interface ZkMulti {
  readonly op: "multi";
  readonly writes: readonly ZkWrite[];
}

export type ZkOp = ZkRead | ZkWrite | ZkMulti;

export interface Znode<T = unknown> {
  readonly data: T;
  readonly version: number;
  /** The transactions that created the node and that last changed it. */
  readonly czxid: number;
  readonly mzxid: number;
  /** The session that owns an ephemeral node, or 0. */
  readonly ephemeralOwner: number;
}

export interface ZkResult<T = unknown> {
  readonly code: "OK" | "NO_NODE" | "NODE_EXISTS" | "BAD_VERSION";
  /** The node read, or the last one written. */
  readonly node?: Znode<T> | undefined;
  readonly children?: readonly string[];
  /** The path of the write that failed. */
  readonly failedPath?: string;
}

export interface Watch {
  readonly op: ZkRead["op"];
  readonly path: string;
}

export type ZkRequest =
  | {
      readonly api: "ZkConnect";
      /** 0 asks for a new session. */
      readonly sessionId: number;
      readonly timeoutUs: number;
      readonly lastZxidSeen: number;
      readonly watches: readonly Watch[];
    }
  /** Pipelined: each operation succeeds or fails by itself. */
  | { readonly api: "ZkRequest"; readonly ops: readonly ZkOp[] }
  | { readonly api: "ZkPing" | "ZkClose" };

export type ZkResponse =
  /** A session id of 0 says that the session asked for has expired. */
  | { readonly api: "ZkConnect"; readonly sessionId: number; readonly timeoutUs: number }
  | { readonly api: "ZkRequest"; readonly zxid: number; readonly results: readonly ZkResult[] }
  | { readonly api: "ZkWatch"; readonly watch: Watch }
  | { readonly api: "ZkPing" | "ZkClose" };

export const ZK_MESSAGE_BYTES = 60;

export function watchKey({ op, path }: Watch): string {
  return `${op} ${path}`;
}

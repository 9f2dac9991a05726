// The requesting end of a connection to a broker. Responses come back in the order of their
// requests. If any request times out, or the connection breaks, every outstanding request fails,
// though the broker may still carry them out.

import { present } from "../../sim/assert.ts";
import type { Timer } from "../../sim/scheduler.ts";
import type { Socket } from "../../sim/socket.ts";
import { type Task, wait } from "../../sim/task.ts";
import { NEVER_US, SECOND } from "../../sim/time.ts";
import type { ApiRanges } from "../config/profile.ts";
import type { ModelContext } from "./events.ts";
import {
  type ApiName,
  type ApiVersionsResponse,
  type ProduceRequest,
  type Request,
  type ResponseTo,
  requestBytes,
} from "./messages.ts";
import { nodeHost } from "./names.ts";
import { chooseVersion, commonVersion, NO_VERSION, type Versioned } from "./versions.ts";

/** When Linux stops retrying a connection that nobody answers. */
export const OS_CONNECT_TIMEOUT_US = 127 * SECOND;

/** What Linux gives a socket whose buffer size is left to the system. */
export const OS_SOCKET_BUFFER_BYTES = 4 * 1024 * 1024;

export interface ConnectionOptions {
  readonly requestTimeoutUs: number;
  readonly port?: number | undefined;
  /** Whether to wait for the broker's answer to ApiVersions before the connection counts as ready. */
  readonly handshake?: boolean;
  /** The versions that this end can send. Without them, its requests name none. */
  readonly apiRanges?: ApiRanges | undefined;
  readonly onApiVersions?: ((response: ApiVersionsResponse) => void) | undefined;
  /** Called for a request that is not sent, because the broker has no version that will do. It fails with no response. */
  readonly onUnsupportedVersion?: (() => void) | undefined;
  readonly failsNewestFirst?: boolean;
  /** Called after any response, and when the connection becomes ready. */
  readonly onProgress?: () => void;
  /** Puts off giving up on an overdue request until its thread would notice. */
  readonly whenAwake?: ((chore: () => void) => void) | undefined;
  readonly onDisconnect?: (wasConnecting: boolean) => void;
}

interface InFlightRequest {
  readonly request: Request;
  readonly deadlineUs: number;
  readonly callback: (response: never) => void;
}

export class BrokerConnection {
  state: "disconnected" | "connecting" | "handshaking" | "ready" = "disconnected";
  /** Counts the attempts to connect. What the broker keeps for a connection does not outlast one. */
  generation = 0;
  /** Whether this end gave up the latest connection because an answer was overdue. */
  hasTimedOut = false;
  /** What the broker answered to ApiVersions on this connection. */
  private brokerRanges: ApiRanges | undefined = undefined;
  /** Most connections carry one kind of request, so its version is worked out once. */
  private lastApi: ApiName | undefined = undefined;
  private lastVersion: number | undefined = undefined;
  private socket: Socket | undefined = undefined;
  private outstanding: InFlightRequest[] = [];
  /** The callback of a request without a response that did not fit in the socket's buffer. */
  private blockedWrite: ((written: boolean) => void) | undefined = undefined;
  private readonly deadline: Timer;

  constructor(
    private readonly context: ModelContext,
    readonly brokerId: number,
    private readonly options: ConnectionOptions,
  ) {
    this.deadline = context.timer(() => {
      const oldest = this.outstanding[0];
      if (oldest === undefined || options.whenAwake === undefined) this.timeOut();
      else options.whenAwake(() => oldest === this.outstanding[0] && this.timeOut());
    });
  }

  get inFlightCount(): number {
    return this.outstanding.length;
  }

  get isWriteBlocked(): boolean {
    return this.blockedWrite !== undefined;
  }

  /** The newest version of this request that both ends have. */
  newest(api: ApiName): Versioned {
    return { api, version: this.commonVersion(api) };
  }

  /** Whether the broker has said that it has no version in which this could be sent. If so, that is reported. */
  refuses(request: Request): boolean {
    if (this.state !== "ready" || this.versionFor(request) !== NO_VERSION) return false;
    const { context } = this;
    const receiver = nodeHost(this.brokerId);
    context.emit({ kind: "unsupported-version", api: request.api, sender: context.name, receiver });
    this.options.onUnsupportedVersion?.();
    return true;
  }

  connect(timeoutUs: number): void {
    this.setBrokerRanges(undefined);
    this.state = "connecting";
    this.generation++;
    this.hasTimedOut = false;
    this.deadline.role = "relay";
    this.deadline.setIn(Math.min(timeoutUs, OS_CONNECT_TIMEOUT_US));
    this.socket = this.context.connect(
      nodeHost(this.brokerId),
      {
        opened: () => this.opened(),
        received: (response) => this.received(response),
        closed: () => this.disconnect(),
        drained: () => this.drained(),
      },
      this.options.port,
    );
  }

  /** Connects first if need be. The callback gets undefined if no response comes. */
  send<R extends Request>(
    request: R,
    callback: (response: ResponseTo<R> | undefined) => void,
    timeoutUs: number = this.options.requestTimeoutUs,
  ): void {
    if (this.refuses(request)) {
      this.context.after(0, () => callback(undefined));
      return;
    }
    if (this.state === "disconnected") this.connect(timeoutUs);
    const deadlineUs = timeoutUs === NEVER_US ? NEVER_US : this.context.nowUs + timeoutUs;
    this.outstanding.push({ request, deadlineUs, callback });
    if (this.state === "connecting") return;
    this.write(request);
    if (this.outstanding.length === 1) this.watchOldest();
    else this.deadline.role = "relay";
  }

  call<R extends Request>(request: R): Task<ResponseTo<R> | undefined> {
    return wait<ResponseTo<R> | undefined>((resume) => this.send(request, resume));
  }

  /** Sends a request that gets no response. It counts as written once it fits in the socket's buffer. */
  post(request: ProduceRequest, bufferBytes: number, callback: (written: boolean) => void): void {
    const socket = present(this.socket, "the socket of a ready connection");
    this.write(request);
    if (socket.queuedBytes <= bufferBytes) {
      callback(true);
      return;
    }
    this.blockedWrite = callback;
    socket.notifyWhenDrained();
    if (this.options.requestTimeoutUs !== NEVER_US) {
      this.deadline.role = "relay";
      this.deadline.setNoLaterThan(this.context.nowUs + this.options.requestTimeoutUs);
    }
  }

  /** Closes for good: outstanding requests are never called back. */
  close(): void {
    this.socket?.close();
    this.socket = undefined;
    this.state = "disconnected";
    this.outstanding = [];
    this.blockedWrite = undefined;
    this.deadline.cancel();
  }

  /** Closes, and fails every outstanding request. */
  disconnect(): void {
    const { outstanding, blockedWrite, state } = this;
    this.close();
    if (this.options.failsNewestFirst) outstanding.reverse();
    for (const { callback } of outstanding) callback(undefined as never);
    blockedWrite?.(false);
    this.options.onDisconnect?.(state === "connecting");
  }

  private timeOut(): void {
    this.hasTimedOut = true;
    const api = this.state === "connecting" ? undefined : (this.outstanding[0]?.request.api ?? "Produce");
    this.context.emit({ kind: "request-timeout", api, brokerId: this.brokerId });
    this.disconnect();
  }

  private setBrokerRanges(ranges: ApiRanges | undefined): void {
    this.brokerRanges = ranges;
    this.lastApi = undefined;
  }

  private commonVersion(api: ApiName): number | undefined {
    const { apiRanges } = this.options;
    if (api !== this.lastApi) this.lastVersion = apiRanges && commonVersion(api, apiRanges, this.brokerRanges);
    this.lastApi = api;
    return this.lastVersion;
  }

  private versionFor(request: Request): number | undefined {
    return this.options.apiRanges && chooseVersion(request, this.commonVersion(request.api));
  }

  private write(request: Request): void {
    const version = this.versionFor(request);
    // A request that has gone to another broker in another version must stay as it was sent.
    const sentAs = request.version;
    const own = version === sentAs || sentAs === undefined ? request : { ...request };
    if (version !== sentAs) (own as { version: number | undefined }).version = version;
    this.socket?.send(own, requestBytes(own));
  }

  private opened(): void {
    this.state = this.options.handshake ? "handshaking" : "ready";
    for (const { request } of this.outstanding) this.write(request);
    this.watchOldest();
    if (this.state === "ready") {
      this.options.onProgress?.();
      return;
    }
    this.send({ api: "ApiVersions" }, (response) => {
      if (response === undefined) return;
      this.state = "ready";
      this.setBrokerRanges(response.apiRanges);
      this.options.onApiVersions?.(response);
    });
  }

  private received(response: unknown): void {
    const { callback } = present(this.outstanding.shift(), "the request for a response");
    this.watchOldest();
    callback(response as never);
    this.options.onProgress?.();
  }

  private drained(): void {
    const callback = this.blockedWrite;
    this.blockedWrite = undefined;
    this.watchOldest();
    callback?.(true);
    this.options.onProgress?.();
  }

  private watchOldest(): void {
    const oldest = this.outstanding[0];
    if (oldest !== undefined && oldest.deadlineUs !== NEVER_US) {
      const { api } = oldest.request;
      const isLongPoll = this.outstanding.length === 1 && (api === "Fetch" || api === "QuorumFetch");
      this.deadline.role = isLongPoll ? "liveness" : "relay";
      this.deadline.setAt(oldest.deadlineUs);
    } else if (this.blockedWrite === undefined) this.deadline.cancel();
  }
}

import { assert } from "../../sim/assert.ts";
import { spawn, type Task, wait } from "../../sim/task.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { CoordinatorType } from "../protocol/group-messages.ts";
import type { ApiName, Request, ResponseTo } from "../protocol/messages.ts";
import { NO_BROKER } from "../protocol/names.ts";
import type { Versioned } from "../protocol/versions.ts";
import { dedicatedConnection, type NetworkClient } from "./network-client.ts";

const MOVED: readonly ErrorName[] = ["NOT_COORDINATOR", "COORDINATOR_NOT_AVAILABLE", "REQUEST_TIMED_OUT"];

/** What a consumer's link does that a producer's does not. It also has its own connection, so that a parked fetch does not hold up a heartbeat. */
export interface ConsumerLinkOptions {
  /** Whether giving up on a coordinator fails the requests in flight to it. */
  readonly disconnects: boolean;
  /** Whether it must never start from an offset while another is pending. Only an assertion reads it. */
  readonly needsStableOffsets?: boolean;
  onFound?(): void;
}

/** A client's way to one coordinator. It looks the coordinator up again whenever that seems to have moved. */
export class CoordinatorLink {
  /** That of the next commit, where commits carry one. */
  commitSequence = 0;
  private brokerId = NO_BROKER;
  /** The tasks that wait for the one lookup in flight. */
  private readonly seekers: ((isFound: boolean) => void)[] = [];

  constructor(
    private readonly client: NetworkClient,
    private readonly keyType: CoordinatorType,
    private readonly key: string,
    private readonly consumer?: ConsumerLinkOptions,
  ) {}

  get isKnown(): boolean {
    return this.brokerId !== NO_BROKER;
  }

  /** Makes one attempt, unless the coordinator is known, and says whether it is. */
  *find(): Task<boolean> {
    if (this.isKnown) return true;
    return yield* wait<boolean>((resume) => {
      if (this.seekers.push(resume) === 1) spawn(this.lookUp());
    });
  }

  /** Makes one attempt. Returns undefined if the coordinator could not be found or did not answer. */
  *call<R extends Request>(request: R, timeoutUs?: number): Task<ResponseTo<R> | undefined> {
    if (request.api === "OffsetFetch" && this.consumer?.needsStableOffsets)
      assert(request.requireStable, "a consumer asked for offsets that a transaction may be about to replace");
    if (!(yield* this.find())) return undefined;
    const { brokerId } = this;
    const response = yield* this.client.call(this.connectionTo(brokerId), request, timeoutUs);
    if (response === undefined && request.api === "OffsetCommit")
      this.client.context.emit({ kind: "commit-abandoned", offsets: request.offsets });
    const hasMoved = response === undefined || ("error" in response && MOVED.includes(response.error));
    if (hasMoved && this.brokerId === brokerId) {
      this.client.context.probe("client-loses-coordinator", this.key);
      this.forget();
    }
    return response;
  }

  /** The newest version of a request that the coordinator has too, if the coordinator is known. */
  newest(api: ApiName): Versioned | undefined {
    return this.isKnown ? this.client.connection(this.connectionTo(this.brokerId)).newest(api) : undefined;
  }

  forget(): void {
    const { brokerId } = this;
    this.brokerId = NO_BROKER;
    if (brokerId !== NO_BROKER && this.consumer?.disconnects) this.client.disconnect(this.connectionTo(brokerId));
  }

  private *lookUp(): Task {
    const response = yield* this.client.callAny({ api: "FindCoordinator", keyType: this.keyType, key: this.key });
    if (response?.error === "NONE") {
      this.brokerId = response.nodeId;
      this.consumer?.onFound?.();
    }
    for (const resume of this.seekers.splice(0)) resume(this.isKnown);
  }

  private connectionTo(brokerId: number): number {
    return this.consumer === undefined ? brokerId : dedicatedConnection(brokerId);
  }
}

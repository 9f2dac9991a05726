// A broker's standing with the controller: it registers, catches up, is unfenced, keeps its session
// by heartbeats, and at last asks to shut down. Follows BrokerLifecycleManager.

import { assert } from "../../sim/assert.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { spawn, type Task, wait } from "../../sim/task.ts";
import { MS, msToUs } from "../../sim/time.ts";
import { unusualDelayUs } from "../buggify/controller-choices.ts";
import { directoryIdOf } from "../log/log-directory.ts";
import { cleanShutdownEpoch } from "../log/log-manager.ts";
import { ControllerLink } from "../protocol/controller-link.ts";
import type { BrokerHeartbeatResponse } from "../protocol/kraft-messages.ts";
import { CONTROLLER_PORT, NO_EPOCH } from "../protocol/names.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";

const FIRST_BACKOFF_US = 100 * MS;
const CATCH_UP_POLL_US = 10 * MS;
const FIRST_SHUTDOWN_POLL_US = 50 * MS;

export interface LifecycleHost {
  readonly appliedOffset: number;
  /** That of the registration for its id in the metadata that it has applied, or NO_EPOCH. */
  readonly epochOnRecord: number;
  findController(): number;
  /** The controller has said that the broker has read as far as its own registration. */
  onCaughtUp(): void;
  /** The broker has been unfenced for the first time, and may serve. */
  onRunning(): void;
}

export class Lifecycle {
  brokerEpoch = NO_EPOCH;
  readonly directoryId: number;
  private state: "starting" | "recovering" | "running" | "stopping" = "starting";
  private readonly previousBrokerEpoch: number;
  private readonly link: ControllerLink;
  private readonly intervalUs: number;
  /** How long a request is tried before it counts as failed, and how many in a row have. */
  private readonly timeoutUs: number;
  private failures = 0;
  private readonly next: Timer;
  private readonly giveUp: Timer;
  private isRegistered = false;
  private hasAskedToStop = false;
  private onReleased: (() => void) | undefined = undefined;

  constructor(
    private readonly environment: BrokerEnvironment,
    private readonly host: LifecycleHost,
  ) {
    const { context, config, switches } = environment;
    this.previousBrokerEpoch = cleanShutdownEpoch(context.disk);
    this.directoryId = directoryIdOf(context);
    this.intervalUs = msToUs(config["broker.heartbeat.interval.ms"]);
    this.timeoutUs = switches.steadyHeartbeatRetry ? this.intervalUs : msToUs(config["broker.session.timeout.ms"]) / 2;
    this.link = new ControllerLink(context, () => host.findController(), {
      requestTimeoutUs: Math.min(this.timeoutUs, msToUs(config["controller.socket.timeout.ms"])),
      port: CONTROLLER_PORT,
    });
    this.next = context.after(0, () => spawn(this.isRegistered ? this.heartbeat() : this.register()), "liveness");
    this.giveUp = context.after(msToUs(config["initial.broker.registration.timeout.ms"]), () =>
      context.exit("it could not register with the controller"),
    );
  }

  get isStopping(): boolean {
    return this.state === "stopping";
  }

  /** Waits until the controller lets the broker go. */
  *controlledShutdown(): Task {
    assert(this.state === "running", "a broker that is not running began a controlled shutdown");
    this.state = "stopping";
    if (this.next.armed) this.next.setIn(0);
    yield* wait((resume) => Object.assign(this, { onReleased: resume }));
  }

  /** No more heartbeats. */
  stop(): void {
    this.next.cancel();
    this.link.close();
  }

  private *register(): Task {
    const { context, config, brokerId, profile } = this.environment;
    const { previousBrokerEpoch, directoryId } = this;
    const request = {
      api: "BrokerRegistration",
      brokerId,
      incarnationId: context.incarnation,
      rack: config["broker.rack"],
      previousBrokerEpoch,
      directoryId,
      supportedLevels: profile.supportedLevels,
    } as const;
    const response = yield* this.link.call(request, context.nowUs + this.timeoutUs);
    if (response?.error === "NONE") {
      assert(
        response.brokerEpoch > previousBrokerEpoch,
        "a process has no higher broker epoch than the last on its disk",
      );
      this.brokerEpoch = response.brokerEpoch;
      this.isRegistered = true;
      this.giveUp.cancel();
      this.failures = 0;
    }
    this.next.setIn(response?.error === "NONE" ? 0 : this.backoffUs());
  }

  private *heartbeat(): Task {
    const { context, brokerId, switches } = this.environment;
    assert(this.brokerEpoch !== NO_EPOCH, "a broker sent a heartbeat before it had registered");
    const request = {
      api: "BrokerHeartbeat",
      brokerId,
      brokerEpoch: this.brokerEpoch,
      currentMetadataOffset: this.host.appliedOffset,
      wantFence: this.state === "starting",
      wantShutDown: this.isStopping,
    } as const;
    const response = yield* this.link.call(request, context.nowUs + this.timeoutUs);
    if (response?.error !== "NONE" && this.failures === 0) context.probe("heartbeat-failed");
    if (response?.error === "NONE") this.failures = 0;
    assert(!response?.shouldShutDown || this.isStopping, "a broker that had not asked was told to shut down");
    // An unregistered broker is refused in the same way, perhaps before it has read of that.
    const isReplaced = response?.error === "STALE_BROKER_EPOCH" && this.host.epochOnRecord > this.brokerEpoch;
    if (isReplaced && switches.staleBrokerRegistersAgain) this.isRegistered = false;
    if (response?.error !== "NONE") this.next.setIn(this.backoffUs());
    else if (response.shouldShutDown) this.onReleased?.();
    else this.next.setIn(request.wantShutDown === this.isStopping ? this.advance(response) : 0);
  }

  private backoffUs(): number {
    const { config, switches } = this.environment;
    const doublings = Math.min(this.failures++, 20);
    if (switches.steadyHeartbeatRetry) return this.intervalUs;
    return Math.min(FIRST_BACKOFF_US * (1 << doublings), msToUs(config["broker.session.timeout.ms"]));
  }

  /** Returns the wait before the next heartbeat. */
  private advance({ isCaughtUp, isFenced }: BrokerHeartbeatResponse): number {
    if (this.state === "starting") {
      if (!isCaughtUp) return CATCH_UP_POLL_US;
      assert(isFenced, "a broker was unfenced while it was still catching up");
      this.state = "recovering";
      this.host.onCaughtUp();
      return unusualDelayUs(this.environment.context, "slow-recovery");
    }
    if (this.state === "recovering" && !isFenced) {
      this.state = "running";
      this.host.onRunning();
    }
    if (!this.isStopping || this.hasAskedToStop) return this.intervalUs;
    this.hasAskedToStop = true;
    return FIRST_SHUTDOWN_POLL_US;
  }
}

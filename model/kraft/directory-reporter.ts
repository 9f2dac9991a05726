// KIP-858: a broker tells the controller of each replica that is not in the directory on record, as after a change of disk.
// Follows AssignmentsManager.

import type { Timer } from "../../sim/scheduler.ts";
import { spawn, type Task } from "../../sim/task.ts";
import { MS, msToUs, SECOND } from "../../sim/time.ts";
import { ControllerLink } from "../protocol/controller-link.ts";
import { CONTROLLER_PORT, type TopicPartition } from "../protocol/names.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";
import type { Lifecycle } from "./lifecycle.ts";

const FIRST_DELAY_US = 100 * MS;
const MAX_DELAY_US = 10 * SECOND;
const TIMEOUT_US = 60 * SECOND;

export class DirectoryReporter {
  private readonly unreported = new Set<TopicPartition>();
  private readonly link: ControllerLink;
  private readonly next: Timer;
  private delayUs = FIRST_DELAY_US;
  private isInFlight = false;

  constructor(
    private readonly environment: BrokerEnvironment,
    private readonly lifecycle: Lifecycle,
    findController: () => number,
  ) {
    const { context, config } = environment;
    const requestTimeoutUs = msToUs(config["controller.socket.timeout.ms"]);
    this.link = new ControllerLink(context, findController, { requestTimeoutUs, port: CONTROLLER_PORT });
    this.next = context.timer(() => spawn(this.send()));
  }

  report(partition: TopicPartition): void {
    this.unreported.add(partition);
    this.schedule();
  }

  private schedule(): void {
    if (this.unreported.size > 0 && !this.isInFlight && !this.next.armed) this.next.setIn(this.delayUs);
  }

  /** Until the broker has registered it is refused, and each wait is twice the last. */
  private *send(): Task {
    const { context, brokerId } = this.environment;
    const { brokerEpoch, directoryId } = this.lifecycle;
    const partitions = [...this.unreported];
    this.isInFlight = true;
    const request = { api: "AssignReplicasToDirs", brokerId, brokerEpoch, directoryId, partitions } as const;
    const isDone = (yield* this.link.call(request, context.nowUs + TIMEOUT_US))?.error === "NONE";
    this.isInFlight = false;
    for (const partition of isDone ? partitions : []) this.unreported.delete(partition);
    this.delayUs = isDone ? FIRST_DELAY_US : Math.min(2 * this.delayUs, MAX_DELAY_US);
    this.schedule();
  }
}

// KIP-858: a broker tells the controller of each replica that is not in the directory on record, as after a change of disk.
// Follows AssignmentsManager.

import type { Timer } from "../../sim/scheduler.ts";
import { spawn, type Task } from "../../sim/task.ts";
import { MS, msToUs, SECOND } from "../../sim/time.ts";
import { ControllerLink } from "../protocol/controller-link.ts";
import type { PartitionRecord } from "../protocol/metadata-records.ts";
import { CONTROLLER_PORT, type TopicPartition } from "../protocol/names.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";
import type { Lifecycle } from "./lifecycle.ts";

const FIRST_BACKOFF_US = 100 * MS;
const DISPATCH_INTERVAL_US = 500 * MS;
const MAX_DELAY_US = 10 * SECOND;
const TIMEOUT_US = 60 * SECOND;

export class DirectoryReporter {
  private readonly unreported = new Set<TopicPartition>();
  private readonly onRecord = new Map<TopicPartition, number | undefined>();
  private readonly link: ControllerLink;
  private readonly next: Timer;
  private failures = 0;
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

  /** It looks only at a replica that is new to this process or whose record has moved, so raising metadata.version reports none. */
  notice({ partition, replicas, directories }: PartitionRecord): void {
    const { brokerId, switches } = this.environment;
    if (!replicas.includes(brokerId)) {
      this.onRecord.delete(partition);
      return;
    }
    const directoryId = directories[brokerId];
    if (this.onRecord.has(partition) && this.onRecord.get(partition) === directoryId) return;
    this.onRecord.set(partition, directoryId);
    if (!switches.directoryIds || directoryId === this.lifecycle.directoryId) return;
    this.unreported.add(partition);
    this.schedule();
  }

  private schedule(): void {
    if (this.unreported.size > 0 && !this.isInFlight && !this.next.armed) this.next.setIn(this.delayUs);
  }

  /** Until the broker has registered it is refused, and each backoff is twice the last. */
  private get delayUs(): number {
    const backoffUs = (doublings: number): number => Math.min(FIRST_BACKOFF_US * 2 ** doublings, MAX_DELAY_US);
    if (this.environment.switches.promptDirectoryReport) return backoffUs(this.failures);
    return DISPATCH_INTERVAL_US + (this.failures === 0 ? 0 : backoffUs(this.failures - 1));
  }

  private *send(): Task {
    const { context, brokerId } = this.environment;
    const { brokerEpoch, directoryId } = this.lifecycle;
    const partitions = [...this.unreported];
    this.isInFlight = true;
    const request = { api: "AssignReplicasToDirs", brokerId, brokerEpoch, directoryId, partitions } as const;
    const isDone = (yield* this.link.call(request, context.nowUs + TIMEOUT_US))?.error === "NONE";
    this.isInFlight = false;
    for (const partition of isDone ? partitions : []) this.unreported.delete(partition);
    this.failures = isDone ? 0 : this.failures + 1;
    this.schedule();
  }
}

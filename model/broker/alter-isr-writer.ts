// With KIP-497, a leader asks the controller to change the ISR, one change per partition at a time.
// An addition holds the high watermark back as soon as it is asked for; a removal frees it only
// once it is confirmed. Follows AlterIsrManager.

import type { Timer } from "../../sim/scheduler.ts";
import { MS, msToUs } from "../../sim/time.ts";
import { BrokerConnection } from "../protocol/connection.ts";
import type { AlterIsrPartitionResponse, AlterIsrResponse, IsrProposal } from "../protocol/control-messages.ts";
import { NO_BROKER } from "../protocol/names.ts";
import type { HostedPartitions } from "./hosted-partitions.ts";
import type { IsrWriter, Partition } from "./partition.ts";

const RETRY_US = 50 * MS;

export class AlterIsrWriter implements IsrWriter {
  private readonly pending = new Map<Partition, IsrProposal>();
  private connection: BrokerConnection | undefined = undefined;
  private readonly retry: Timer;

  constructor(
    private readonly hosted: HostedPartitions,
    private readonly brokerEpoch: () => number,
  ) {
    this.retry = hosted.environment.context.timer(() => this.send());
  }

  propose(partition: Partition, isr: readonly number[]): void {
    const { name, leaderEpoch, partitionEpoch } = partition;
    partition.setIsr(partition.isr, isr);
    this.pending.set(partition, { partition: name, leaderEpoch, newIsr: isr, partitionEpoch });
    this.retry.setNoLaterThan(this.hosted.environment.context.nowUs);
  }

  private send(): void {
    const { context, config, brokerId } = this.hosted.environment;
    // New state from the controller voids a proposal.
    for (const [partition, { newIsr }] of this.pending)
      if (partition.proposedIsr !== newIsr) this.pending.delete(partition);
    if (this.pending.size === 0 || this.hosted.isShuttingDown || this.connection?.inFlightCount) return;
    const { controllerId } = this.hosted.metadata;
    if (controllerId === NO_BROKER) {
      this.retry.setIn(RETRY_US);
      return;
    }
    if (this.connection?.brokerId !== controllerId) {
      this.connection?.close();
      const requestTimeoutUs = msToUs(config["controller.socket.timeout.ms"]);
      this.connection = new BrokerConnection(context, controllerId, { requestTimeoutUs });
    }
    const sent = new Map(this.pending);
    const request = {
      api: "AlterIsr",
      brokerId,
      brokerEpoch: this.brokerEpoch(),
      partitions: [...sent.values()],
    } as const;
    this.connection.send(request, (response) => this.receive(sent, response));
  }

  private receive(sent: ReadonlyMap<Partition, IsrProposal>, response: AlterIsrResponse | undefined): void {
    const answers = new Map(response?.partitions.map((answer) => [answer.partition, answer]));
    for (const [partition, proposal] of sent) {
      const answer = answers.get(partition.name);
      if (answer === undefined || partition.proposedIsr !== proposal.newIsr) continue;
      this.pending.delete(partition);
      this.apply(partition, proposal, answer);
    }
    this.retry.setIn(response?.error === "NONE" ? 0 : RETRY_US);
  }

  /**
   * A refused change stays proposed until the controller sends new state, since it may have been
   * made after all. A confirmed shrink does not move the high watermark: the next append or
   * follower progress does (KAFKA-13091, fixed in 3.1).
   */
  private apply(partition: Partition, proposal: IsrProposal, { error, state }: AlterIsrPartitionResponse): void {
    if (state === undefined) {
      const { newIsr: isr, partitionEpoch } = proposal;
      this.hosted.environment.context.emit({
        kind: "isr-update-failed",
        partition: partition.name,
        isr,
        partitionEpoch,
        error,
      });
    } else if (state.leaderEpoch === partition.leaderEpoch && state.partitionEpoch >= partition.partitionEpoch) {
      partition.partitionEpoch = state.partitionEpoch;
      partition.setIsr(state.isr, undefined);
    }
  }
}

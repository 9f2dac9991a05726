// The active controller's changes to leaders and ISRs. Follows ReplicationControlManager.

import { logConfig } from "../config/log-config.ts";
import type {
  AlterIsrPartitionResponse,
  AlterIsrRequest,
  AlterIsrResponse,
  IsrProposal,
} from "../protocol/control-messages.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { PartitionRecord } from "../protocol/metadata-records.ts";
import { NO_BROKER, NO_EPOCH } from "../protocol/names.ts";
import { type Change, changePartition } from "./partition-change.ts";
import type { ControllerTerm } from "./term.ts";

export class ReplicationControl {
  constructor(private readonly term: ControllerTerm) {}

  /** Without an `election`, it is unclean where the topic allows that. `excludedId` may not lead. Returns the new state. */
  change(before: PartitionRecord, change: Partial<Change>, excludedId: number = NO_BROKER): PartitionRecord {
    const { image, environment, leader } = this.term;
    const topic = image.topicOf(before.partition);
    const { minInsyncReplicas, uncleanLeaderElectionEnable } = logConfig(environment.config, topic.config);
    const after = changePartition(
      before,
      { election: uncleanLeaderElectionEnable ? "unclean" : "online", ...change },
      {
        switches: environment.switches,
        minIsr: Math.min(minInsyncReplicas, (topic.partitions[0] ?? before).replicas.length),
        isAcceptableLeader: (id) => id !== excludedId && image.isActive(id),
      },
    );
    if (after !== undefined) this.term.write({ ...after, controllerEpoch: leader.epoch });
    return after ?? before;
  }

  /** Takes a broker out of every ISR, and elects where it led. After an unclean shutdown it is no eligible leader either. */
  remove(brokerId: number, isUnclean: boolean): void {
    const holding = this.term.image.where(
      ({ isr, elr }) => isr.includes(brokerId) || (isUnclean && elr?.includes(brokerId) === true),
    );
    for (const partition of holding) {
      const isr = partition.isr.filter((id) => id !== brokerId);
      this.change(partition, { isr, uncleanBrokerId: isUnclean ? brokerId : NO_BROKER }, brokerId);
    }
  }

  electForLeaderless(): void {
    for (const partition of this.term.image.where(({ leader }) => leader === NO_BROKER)) this.change(partition, {});
  }

  electPreferred(partitions: readonly PartitionRecord[]): void {
    for (const partition of partitions.filter(({ leader, replicas }) => leader !== replicas[0])) {
      if (this.change(partition, { election: "preferred" }) !== partition)
        this.term.environment.context.emit({ kind: "preferred-election", partition: partition.partition });
    }
  }

  alterIsr({ brokerId, brokerEpoch, partitions: proposals }: AlterIsrRequest): AlterIsrResponse {
    const { image } = this.term;
    if (image.brokers.get(brokerId)?.brokerEpoch !== brokerEpoch)
      return { api: "AlterIsr", error: "STALE_BROKER_EPOCH", partitions: [] };
    const partitions = proposals.map((proposal): AlterIsrPartitionResponse => {
      const { partition } = proposal;
      const before = image.partitions.get(partition);
      if (before === undefined) return { partition, error: "UNKNOWN_TOPIC_OR_PARTITION" };
      const error = this.refusal(brokerId, before, proposal);
      if (error !== "NONE") return { partition, error };
      const { leader, leaderEpoch, isr, controllerEpoch, partitionEpoch } = this.change(before, {
        isr: proposal.newIsr,
      });
      // The change has completed a reassignment that takes the leader away.
      if (leader !== brokerId) return { partition, error: "NEW_LEADER_ELECTED" };
      return { partition, error, state: { leader, leaderEpoch, isr, controllerEpoch, partitionEpoch } };
    });
    return { api: "AlterIsr", error: "NONE", partitions };
  }

  private refusal(
    brokerId: number,
    state: PartitionRecord,
    { leaderEpoch, partitionEpoch, newIsr, brokerEpochs }: IsrProposal,
  ): ErrorName {
    const { image, environment } = this.term;
    if (leaderEpoch > state.leaderEpoch || partitionEpoch > state.partitionEpoch) return "NOT_CONTROLLER";
    if (leaderEpoch < state.leaderEpoch) return "FENCED_LEADER_EPOCH";
    if (brokerId !== state.leader) return "INVALID_REQUEST";
    if (partitionEpoch < state.partitionEpoch) return "INVALID_UPDATE_VERSION";
    if (!newIsr.includes(brokerId) || newIsr.some((id) => !state.replicas.includes(id))) return "INVALID_REQUEST";
    const isEligible = (id: number, index: number): boolean => {
      const epoch = brokerEpochs?.[index] ?? NO_EPOCH;
      return image.isActive(id) && (epoch === NO_EPOCH || epoch === image.brokers.get(id)?.brokerEpoch);
    };
    return !environment.switches.isrEligibilityCheck || newIsr.every(isEligible) ? "NONE" : "INELIGIBLE_REPLICA";
  }
}

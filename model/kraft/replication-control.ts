// The active controller's changes to leaders and ISRs. Follows ReplicationControlManager.

import type { ModelProbe } from "../probes/probes.ts";
import type {
  AlterIsrPartitionResponse,
  AlterIsrRequest,
  AlterIsrResponse,
  IsrProposal,
} from "../protocol/control-messages.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type { AssignReplicasToDirsRequest } from "../protocol/kraft-messages.ts";
import type { PartitionRecord } from "../protocol/metadata-records.ts";
import { NO_BROKER, NO_EPOCH, topicOf } from "../protocol/names.ts";
import { probeChange } from "./change-probes.ts";
import { type Change, changePartition } from "./partition-change.ts";
import type { ControllerTerm } from "./term.ts";

const REFUSAL_PROBES: Partial<Record<ErrorName, ModelProbe>> = {
  FENCED_LEADER_EPOCH: "isr-change-in-old-leader-epoch",
  INVALID_UPDATE_VERSION: "isr-change-in-old-partition-epoch",
  INELIGIBLE_REPLICA: "isr-change-with-ineligible-replica",
};

export class ReplicationControl {
  constructor(private readonly term: ControllerTerm) {}

  /** Without an `election`, it is unclean where the topic allows that. `excludedId` may not lead. Returns the new state. */
  change(before: PartitionRecord, change: Partial<Change>, excludedId: number = NO_BROKER): PartitionRecord {
    const { image, environment, leader } = this.term;
    const topic = image.topicOf(before.partition);
    const { minInsyncReplicas, uncleanLeaderElectionEnable } = environment.dynamicConfig.logConfigOf(
      topicOf(before.partition),
    );
    const minIsr = Math.min(minInsyncReplicas, (topic.partitions[0] ?? before).replicas.length);
    const { directories = before.directories } = environment.switches.directoryReportElects ? change : before;
    const after = changePartition(
      before,
      {
        election: uncleanLeaderElectionEnable && environment.switches.kraftUncleanElection ? "unclean" : "online",
        ...change,
      },
      {
        switches: environment.switches,
        minIsr,
        controllerEpoch: leader.epoch,
        isAcceptableLeader: (id) =>
          id !== excludedId && image.isActive(id) && this.hasOnlineDirectory({ directories }, id),
      },
    );
    if (after !== undefined) this.term.write(after);
    if (after !== undefined) probeChange(environment.context, before, after, minIsr);
    const state = after ?? before;
    for (const brokerId of state.leader === NO_BROKER
      ? [...state.isr, ...(state.elr ?? []), state.lastKnownLeader]
      : [])
      if (image.isActive(brokerId) && !this.hasOnlineDirectory(before, brokerId) && change.directories === undefined) {
        environment.context.probe("leader-passed-over-for-directory", before.partition);
        environment.context.emit({ kind: "directory-unknown", partition: before.partition, brokerId });
      }
    return state;
  }

  /** A new replica is put on record as being in its broker's one directory. */
  directoriesOf(added: readonly number[], known: PartitionRecord["directories"]): PartitionRecord["directories"] {
    const { image, environment } = this.term;
    if (!environment.switches.directoryIds || added.length === 0) return known;
    const entries = added.flatMap((id) => image.brokers.get(id) ?? []).map((each) => [each.brokerId, each.directoryId]);
    return { ...known, ...Object.fromEntries(entries) };
  }

  /** The election that comes with a report goes by the directory that was on record, so only a repeated report elects its sender. */
  assignDirectory({ brokerId, brokerEpoch, directoryId, partitions }: AssignReplicasToDirsRequest): ErrorName {
    const { image, environment } = this.term;
    if (image.brokers.get(brokerId)?.brokerEpoch !== brokerEpoch) return "STALE_BROKER_EPOCH";
    for (const before of partitions.flatMap((name) => image.partitions.get(name) ?? [])) {
      if (!before.replicas.includes(brokerId)) continue;
      const { partition, elr: brokerIds = [] } = before;
      const forgetsElr = !environment.switches.directoryReportKeepsElr && brokerIds.length > 0;
      if (forgetsElr)
        environment.context.emit({ kind: "eligible-leaders-forgotten", partition, brokerIds, cause: "directory" });
      const isMoved = before.directories[brokerId] !== directoryId;
      if (isMoved) environment.context.probe("directory-reassigned", partition);
      const directories = isMoved ? { ...before.directories, [brokerId]: directoryId } : before.directories;
      this.change(before, { election: "online", directories, forgetsElr });
    }
    return "NONE";
  }

  /** Takes a broker out of every ISR, and elects where it led. After an unclean shutdown it is no eligible leader either. */
  remove(brokerId: number, isUnclean: boolean): void {
    const holding = this.term.image
      .naming(brokerId)
      .filter(({ isr, elr }) => isr.includes(brokerId) || (isUnclean && elr?.includes(brokerId) === true));
    for (const partition of holding) {
      if (partition.elr?.includes(brokerId))
        this.term.environment.context.probe("elr-loses-unclean-member", partition.partition);
      const isr = partition.isr.filter((id) => id !== brokerId);
      this.change(partition, { isr, uncleanBrokerId: isUnclean ? brokerId : NO_BROKER }, brokerId);
    }
  }

  electForLeaderless(): void {
    for (const partition of this.term.image.leaderless()) this.change(partition, {});
  }

  /** The periodic check takes up only the partitions whose config allows an unclean election. */
  electUncleanWhereAllowed(): void {
    const { image, environment } = this.term;
    for (const each of image.leaderless())
      if (environment.dynamicConfig.logConfigOf(topicOf(each.partition)).uncleanLeaderElectionEnable)
        this.change(each, {});
  }

  /** Returns those that have changed. */
  electPreferred(partitions: readonly PartitionRecord[]): PartitionRecord[] {
    const changed: PartitionRecord[] = [];
    for (const partition of partitions.filter(({ leader, replicas }) => leader !== replicas[0])) {
      if (this.change(partition, { election: "preferred" }) === partition) continue;
      this.term.environment.context.emit({ kind: "preferred-election", partition: partition.partition });
      changed.push(partition);
    }
    return changed;
  }

  alterIsr({ brokerId, brokerEpoch, partitions: proposals }: AlterIsrRequest): AlterIsrResponse {
    const { image, environment } = this.term;
    if (image.brokers.get(brokerId)?.brokerEpoch !== brokerEpoch) {
      environment.context.probe("isr-change-from-old-process", proposals[0]?.partition);
      return { api: "AlterIsr", error: "STALE_BROKER_EPOCH", partitions: [] };
    }
    const partitions = proposals.map((proposal): AlterIsrPartitionResponse => {
      const { partition } = proposal;
      const before = image.partitions.get(partition);
      if (before === undefined) return { partition, error: "UNKNOWN_TOPIC_OR_PARTITION" };
      if ((proposal.topicId ?? before.topicId) !== before.topicId) return { partition, error: "UNKNOWN_TOPIC_ID" };
      const error = this.refusal(brokerId, before, proposal);
      const probe = REFUSAL_PROBES[error];
      if (probe !== undefined) environment.context.probe(probe, partition);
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

  private hasOnlineDirectory({ directories }: Pick<PartitionRecord, "directories">, brokerId: number): boolean {
    const directoryId = directories[brokerId];
    return directoryId === undefined || directoryId === this.term.image.brokers.get(brokerId)?.directoryId;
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

// What the model reports as it runs. The node and the time come with each event, not in it.

import type { Context } from "../../sim/context.ts";
import type { UnusualChoice } from "../buggify/choices.ts";
import type { ClusterLevels } from "../config/cluster-levels.ts";
import type { ConfigResource, StoredConfig } from "../config/dynamic-config.ts";
import type { TopicOverrides } from "../config/log-config.ts";
import type { ModelProbe } from "../probes/probes.ts";
import type { LeaderAndIsr, PartitionState } from "./control-messages.ts";
import type { ErrorName, SendError } from "./errors.ts";
import type { QuorumRole } from "./kraft-messages.ts";
import type { TopicPartition } from "./names.ts";
import type { KafkaRecord, RecordBatch } from "./records.ts";
import type { TransactionState } from "./transaction-messages.ts";

interface Event<Kind extends string> {
  readonly kind: Kind;
}

interface PartitionEvent<Kind extends string> extends Event<Kind> {
  readonly partition: TopicPartition;
}

export interface AppendEvent extends PartitionEvent<"append"> {
  readonly asLeader: boolean;
  readonly batches: readonly RecordBatch[];
}

export interface HighWatermarkEvent extends PartitionEvent<"high-watermark"> {
  readonly offset: number;
}

/** The rule that told a follower where to cut. */
export type TruncationRule = "high-watermark" | "leader-epoch" | "out-of-range";

export interface TruncateEvent extends PartitionEvent<"truncate"> {
  readonly rule: TruncationRule;
  /** The first offset removed. It is below the new end if the cut fell inside a batch. */
  readonly offset: number;
  readonly previousEndOffset: number;
  readonly logStartOffset: number;
  readonly logEndOffset: number;
}

/** Retention or DeleteRecords, here or on the leader, has moved the start of the log. */
export interface LogStartEvent extends PartitionEvent<"log-start"> {
  readonly offset: number;
  /** This leader has carried out a DeleteRecords. */
  readonly isRequested?: boolean;
  /** This follower has taken the offset from its leader. */
  readonly isCopied?: boolean;
}

export interface LoadedLog {
  readonly partition: TopicPartition;
  readonly logStartOffset: number;
  readonly logEndOffset: number;
  readonly highWatermark: number;
}

/** A starting broker has recovered these logs, and has no others. */
export interface LogsLoadedEvent extends Event<"logs-loaded"> {
  readonly cleanShutdown: boolean;
  readonly logs: readonly LoadedLog[];
}

export interface RoleEvent extends PartitionEvent<"become-leader" | "become-follower"> {
  readonly leader: number;
  readonly leaderEpoch: number;
  readonly logEndOffset: number;
  readonly highWatermark: number;
}

/** A leader's change to the ISR was refused. */
export interface IsrUpdateFailedEvent extends PartitionEvent<"isr-update-failed"> {
  readonly isr: readonly number[];
  readonly partitionEpoch: number;
  readonly error: ErrorName;
}

/** A follower has stopped copying the partition, because the leader's batch overlaps its log. */
export interface FetcherFailedEvent extends PartitionEvent<"fetcher-failed"> {
  readonly baseOffset: number;
  readonly logEndOffset: number;
}

export interface ControlRefusedEvent extends Event<"control-refused"> {
  readonly api: string;
  readonly controllerId: number;
  readonly controllerEpoch: number;
  readonly error: ErrorName;
}

/** The cleaner has removed these records: each was superseded, aborted, or a tombstone past its time. */
export interface CompactEvent extends PartitionEvent<"compact"> {
  readonly records: readonly KafkaRecord[];
  /** Where it has also removed markers, whose transactions had no batch left. */
  readonly markerOffsets?: readonly number[];
}

/** A broker has not appended a client's batch. */
export interface ProduceRefusedEvent extends PartitionEvent<"produce-refused"> {
  /** For a batch that is out of order, where the leader takes its producer's last batch to end. */
  readonly lastKnownOffset?: number | undefined;
  readonly error: ErrorName;
  readonly records: readonly KafkaRecord[];
}

/** An append has to wait unusually long for the disk. */
export interface SlowWriteEvent extends PartitionEvent<"slow-write"> {
  readonly waitUs: number;
}

/** A leader has been told that these members of its ISR are no longer replicas. */
export interface IsrMembersUnassignedEvent extends PartitionEvent<"isr-members-unassigned"> {
  readonly brokerIds: readonly number[];
  readonly leaderEpoch: number;
}

/** A leader takes a batch that is not its producer's first, though it has no state for that producer. */
export interface SequenceUncheckedEvent extends PartitionEvent<"sequence-unchecked"> {
  readonly baseSequence: number;
  /** Of the batch's first record. */
  readonly sendId: number;
}

/** A replica forgets an idle producer's batches, the last of which ends at this offset. */
export interface ProducerIdExpiredEvent extends PartitionEvent<"producer-id-expired"> {
  readonly lastOffset: number;
}

/** An UpdateMetadata request has replaced what a broker knew of a partition with the state of an older epoch. */
export interface MetadataRegressedEvent extends PartitionEvent<"metadata-regressed"> {
  readonly leader: number;
  readonly leaderEpoch: number;
  readonly previousEpoch: number;
  /** The brokers that the request has taken off its list of live ones. */
  readonly droppedBrokerIds?: readonly number[];
}

/** A broker does not take up the role of follower, because the leader is not on its list of live brokers. */
export interface LeaderNotLiveEvent extends PartitionEvent<"leader-not-live"> {
  readonly leader: number;
}

/** A write has failed, and the broker is about to halt. */
export interface LogDirectoryFailedEvent extends Event<"log-directory-failed"> {
  readonly isFull: boolean;
}

/** A replication quota has begun to hold back this follower, on the leader's side or on its own. */
export interface ReplicaThrottledEvent extends PartitionEvent<"replica-throttled"> {
  readonly brokerId: number;
}

export type ReplicaEvent =
  | ReplicaThrottledEvent
  | LogDirectoryFailedEvent
  | LeaderNotLiveEvent
  | IsrMembersUnassignedEvent
  | SequenceUncheckedEvent
  | ProducerIdExpiredEvent
  | MetadataRegressedEvent
  | ProduceRefusedEvent
  | SlowWriteEvent
  | CompactEvent
  | AppendEvent
  | HighWatermarkEvent
  | TruncateEvent
  | LogStartEvent
  | LogsLoadedEvent
  | RoleEvent
  | IsrUpdateFailedEvent
  | FetcherFailedEvent
  | ControlRefusedEvent
  | PartitionEvent<"replica-deleted">
  | PartitionEvent<"segment-roll">
  | Event<"hw-checkpoint">;

/** A partition's state of record has changed. */
export interface PartitionStateEvent extends PartitionEvent<"partition-state"> {
  readonly state: LeaderAndIsr;
  readonly previous: LeaderAndIsr | undefined;
  readonly partitionEpoch: number;
  /** The host that made the change. */
  readonly writer: string;
}

export interface AssignmentEvent extends Event<"assignment"> {
  readonly topic: string;
  readonly replicas: readonly (readonly number[])[];
  readonly config: TopicOverrides;
}

/** On KRaft, a broker has been unfenced or fenced. */
export interface RegistrationEvent extends Event<"broker-registered" | "broker-unregistered"> {
  readonly brokerId: number;
}

export interface ControllerElectedEvent extends Event<"controller-elected"> {
  readonly brokerId: number;
  readonly controllerEpoch: number;
}

export interface SessionExpiredEvent extends Event<"session-expired"> {
  readonly host: string;
}

/** The controller has begun to deal with brokers that it finds gone, or new. */
export interface BrokerChangeEvent extends Event<"broker-failure" | "broker-startup"> {
  readonly brokerIds: readonly number[];
}

/** A voter of the KRaft quorum has changed its role or its epoch. */
export interface QuorumRoleEvent extends Event<"quorum-role"> {
  readonly role: QuorumRole;
  readonly epoch: number;
  readonly leaderId: number;
}

/** A node has cut uncommitted records from its copy of the metadata log. */
export interface QuorumTruncateEvent extends Event<"quorum-truncate"> {
  readonly offset: number;
  readonly previousEndOffset: number;
}

/** A broker has read the metadata log up to this offset, and acted on these states. */
export interface MetadataAppliedEvent extends Event<"metadata-applied"> {
  readonly offset: number;
  readonly states: readonly PartitionState[];
}

/** The controller has registered a broker's new process, which found no mark of a clean shutdown. */
export interface UncleanShutdownEvent extends Event<"unclean-shutdown"> {
  readonly brokerId: number;
}

/** A topic is no longer on record. On KRaft its replicas have yet to hear of that. */
export interface TopicDeletedEvent extends Event<"topic-deleted"> {
  readonly topic: string;
}

/** A late request to register has replaced a broker's later registration. */
export interface RegistrationRegressedEvent extends Event<"registration-regressed"> {
  readonly brokerId: number;
}

/** What is on record for a topic, a broker or the whole cluster has changed. Brokers have yet to hear of it. */
export interface ConfigChangedEvent extends Event<"config-changed"> {
  readonly resource: ConfigResource;
  /** All that is now stored for it. */
  readonly config: StoredConfig;
}

export interface FeaturesChangedEvent extends Event<"features-changed"> {
  readonly levels: ClusterLevels;
}

/** The controller has passed over this broker as leader, since the replica is on record as being on a disk that has gone. */
export interface DirectoryUnknownEvent extends PartitionEvent<"directory-unknown"> {
  readonly brokerId: number;
}

/** A change of min ISR, or a broker's report of a new directory, has made the controller forget these eligible leader replicas. */
export interface EligibleLeadersForgottenEvent extends PartitionEvent<"eligible-leaders-forgotten"> {
  readonly cause: "min-isr" | "directory";
  readonly brokerIds: readonly number[];
}

/** Two hosts have no version of a request in common. The sender has not sent it, or the broker has closed the connection on it. */
export interface UnsupportedVersionEvent extends Event<"unsupported-version"> {
  readonly api: string;
  readonly sender: string;
  readonly receiver: string;
}

export type ClusterEvent =
  | ConfigChangedEvent
  | FeaturesChangedEvent
  | DirectoryUnknownEvent
  | EligibleLeadersForgottenEvent
  | UnsupportedVersionEvent
  | RegistrationRegressedEvent
  | TopicDeletedEvent
  | QuorumRoleEvent
  | QuorumTruncateEvent
  | MetadataAppliedEvent
  | UncleanShutdownEvent
  | PartitionStateEvent
  | AssignmentEvent
  | RegistrationEvent
  | ControllerElectedEvent
  | SessionExpiredEvent
  | BrokerChangeEvent
  | PartitionEvent<"preferred-election">
  | PartitionEvent<"state-exists">
  /** A server is about to exit: its release is too old for what the cluster has agreed to use. */
  | Event<"level-unsupported">
  | Event<"controller-resigned">
  | Event<"broker-started">;

export interface RetryEvent extends PartitionEvent<"retry"> {
  readonly error: ErrorName;
  readonly records: readonly Pick<KafkaRecord, "sendId">[];
}

/** A consumer's position was set by something other than reading. */
export interface PositionEvent extends PartitionEvent<"position"> {
  readonly reason: "start" | "committed" | "seek" | "out-of-range" | "truncation";
  readonly offset: number;
  readonly previousOffset: number;
  /** The reader's name, where one host has several. */
  readonly reader?: string;
}

/** A client asked for the latest offset and got this answer. */
export interface EndOffsetEvent extends PartitionEvent<"end-offset"> {
  readonly offset: number;
  readonly brokerId: number;
}

/** A node has given up waiting for an answer or, with no `api`, for a connection. */
export interface RequestTimeoutEvent extends Event<"request-timeout"> {
  readonly api: string | undefined;
  readonly brokerId: number;
}

/** A call to `send` waits for room in `buffer.memory`, or for a partition that its topic lacks. One a second is reported. */
export interface SendBlockedEvent extends Event<"send-blocked"> {
  readonly sendId: number;
  readonly waitsFor: "memory" | "partition";
}

/** A client can reach no broker of its metadata, and has been told not to go back to its bootstrap servers. One a second is reported. */
export type RebootstrapDeclinedEvent = Event<"rebootstrap-declined">;

/** A transactional producer can only abort its transaction, or only close. */
export interface TransactionErrorEvent extends Event<"transaction-error"> {
  readonly error: string;
  readonly severity: "abortable" | "fatal";
}

/** An idempotent producer has raised its epoch, and will send these records as new though it has sent them before. */
export interface BatchesRenumberedEvent extends PartitionEvent<"batches-renumbered"> {
  readonly sendIds: readonly number[];
  /** The error that made it do so, and the first record of the batch that got it. */
  readonly error: SendError;
  readonly failedSendId: number;
  /** Whether an earlier batch had expired after being sent. */
  readonly followsExpiry: boolean;
}

/** A consumer has asked where its position's epoch ends, and trusts what it has read below `offset` though the answer is about an older epoch. */
export interface OlderEpochAcceptedEvent extends PartitionEvent<"older-epoch-accepted"> {
  readonly offset: number;
  readonly positionEpoch: number;
  readonly leaderEpoch: number;
}

/** A consumer has stopped waiting for the answer to an OffsetCommit, which may still be on its way. */
export interface CommitAbandonedEvent extends Event<"commit-abandoned"> {
  readonly offsets: readonly PartitionOffset[];
}

/** A group's static leader has come back, and takes the present assignment to cover these partition counts. */
export interface AssignmentSkippedEvent extends Event<"assignment-skipped"> {
  readonly group: string;
  readonly topics: readonly { readonly topic: string; readonly partitions: number }[];
}

export type ClientEvent =
  | BatchesRenumberedEvent
  | OlderEpochAcceptedEvent
  | CommitAbandonedEvent
  | AssignmentSkippedEvent
  | RetryEvent
  | PositionEvent
  | EndOffsetEvent
  | RequestTimeoutEvent
  | SendBlockedEvent
  | RebootstrapDeclinedEvent
  | TransactionErrorEvent;

export interface CoordinatorLoadedEvent extends PartitionEvent<"coordinator-loaded"> {
  /** The groups or transactional ids found in the partition's log. */
  readonly keys: readonly string[];
}

export interface RebalanceEvent extends Event<"rebalance-start"> {
  readonly group: string;
  readonly reason: string;
}

/** A generation has its assignment. */
export interface GroupStableEvent extends Event<"group-stable"> {
  readonly group: string;
  readonly generation: number;
  readonly members: readonly {
    readonly clientId: string;
    /** Given under KIP-848, where a member holds a partition from one epoch into the next. */
    readonly memberId?: string;
    readonly partitions: readonly TopicPartition[];
  }[];
}

export interface MemberRemovedEvent extends Event<"member-removed"> {
  readonly group: string;
  readonly clientId: string;
  readonly memberId: string;
  /** Under KIP-848, the group's epoch until then. The member may join again with the same id, at a higher one. */
  readonly groupEpoch?: number;
  readonly reason: "left" | "session-timeout" | "rebalance-timeout";
}

/** A group's offset has been stored, wherever it keeps them. */
export interface OffsetCommitEvent extends PartitionEvent<"offset-commit"> {
  readonly group: string;
  readonly offset: number;
}

export interface OffsetsExpiredEvent extends Event<"offsets-expired"> {
  readonly group: string;
  readonly partitions: readonly TopicPartition[];
  /** Whether the coordinator had seen the group's last member go. */
  readonly wasAbandoned: boolean;
  /** An admin client has deleted them, whatever their age. */
  readonly isRequested?: boolean;
}

/** A consumer has gone too long between polls, and leaves its group. */
export interface PollTimeoutEvent extends Event<"poll-timeout"> {
  readonly group: string;
}

/** A change of a transaction's state has been committed to its coordinator's log. */
export interface TransactionStateEvent extends Event<"transaction-state"> {
  readonly transactionalId: string;
  readonly state: TransactionState;
  readonly producerId: number;
  readonly producerEpoch: number;
  /** Set when the coordinator aborts a transaction without being asked. */
  readonly fence: "timeout" | "new-producer" | undefined;
}

export interface PartitionOffset {
  readonly partition: TopicPartition;
  readonly offset: number;
}

/** A coordinator has answered OffsetCommit or TxnOffsetCommit with success. */
export interface CommitAnsweredEvent extends Event<"commit-answered"> {
  readonly group: string;
  readonly memberId: string;
  /** Under KIP-848, the member epoch. Below 0 if the request named none. */
  readonly generation: number;
  /** Set if the commit is part of a transaction. */
  readonly producerId: number | undefined;
  readonly offsets: readonly (PartitionOffset & { readonly leaderEpoch?: number })[];
  readonly receivedUs: number;
}

/** A coordinator has answered OffsetFetch. The offset is -1 where it has none. */
export interface OffsetsFetchedEvent extends Event<"offsets-fetched"> {
  readonly group: string;
  readonly offsets: readonly PartitionOffset[];
}

export interface TransactionalIdExpiredEvent extends Event<"transactional-id-expired"> {
  readonly transactionalId: string;
}

/** A coordinator's topic cannot be created, for want of brokers. Each broker process reports it once. */
export interface InternalTopicRefusedEvent extends Event<"internal-topic-refused"> {
  readonly topic: string;
  readonly replicationFactor: number;
}

export type CoordinatorEvent =
  | CommitAnsweredEvent
  | OffsetsFetchedEvent
  | TransactionalIdExpiredEvent
  | InternalTopicRefusedEvent
  | CoordinatorLoadedEvent
  | RebalanceEvent
  | GroupStableEvent
  | MemberRemovedEvent
  | OffsetCommitEvent
  | OffsetsExpiredEvent
  | PollTimeoutEvent
  | TransactionStateEvent;

export type ModelEvent = ReplicaEvent | ClusterEvent | ClientEvent | CoordinatorEvent;

export type ModelContext = Context<ModelEvent, ModelProbe, UnusualChoice>;

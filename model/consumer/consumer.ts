// Kafka's consumer. With a `group.id` it reads the partitions that its group gives it; without one,
// every partition of its topics. It sends fetches only while the application is in `poll`.

import { assert } from "../../sim/assert.ts";
import { sameItems } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { spawn, type Task, wait } from "../../sim/task.ts";
import { msToUs, NEVER_US } from "../../sim/time.ts";
import type { TopicInfo } from "../client/cluster-metadata.ts";
import type { ClientEnvironment } from "../client/environment.ts";
import { NetworkClient } from "../client/network-client.ts";
import type { ConsumerConfig } from "../config/settings.ts";
import type { ConsumerError } from "../protocol/errors.ts";
import { NO_BROKER } from "../protocol/names.ts";
import type { AssignedPartition } from "./assigned-partition.ts";
import { ClassicGroup } from "./classic-group.ts";
import { type ConsumedRecord, Fetcher } from "./fetcher.ts";
import type { GroupHost, GroupMembership, RebalanceListener } from "./group.ts";
import { IncrementalGroup } from "./incremental-group.ts";
import { OffsetFetcher } from "./offset-fetcher.ts";
import { Subscription } from "./subscription.ts";
import { ZooKeeperGroup } from "./zookeeper-group.ts";

const MAX_IN_FLIGHT = 100;

export type PollResult = readonly ConsumedRecord[] | ConsumerError;

export class Consumer implements GroupHost {
  readonly client: NetworkClient;
  /** Positions, and `seek`, `pause` and `resume`. */
  readonly subscription: Subscription;
  /** Commits and committed offsets. */
  readonly group: GroupMembership | undefined;
  private readonly offsets: OffsetFetcher;
  readonly fetcher: Fetcher;
  private readonly wakeUp: Timer;
  private readonly maxPollRecords: number;
  private polling: ((result: PollResult) => void) | undefined = undefined;
  private pollDeadlineUs = NEVER_US;
  private isInCallback = false;
  private hasNewMetadata = false;
  /** What was known of its topics when it last looked for new partitions. */
  private followed: readonly TopicInfo[] = [];
  /** Callbacks that wait for the application to poll. */
  private readonly callbacks: (() => void)[] = [];

  constructor(
    readonly environment: ClientEnvironment<ConsumerConfig>,
    readonly topics: readonly string[],
    readonly listener: RebalanceListener,
  ) {
    const { context, config, switches } = environment;
    this.maxPollRecords = config["max.poll.records"];
    this.wakeUp = context.timer(() => this.advance(), "relay");
    this.client = new NetworkClient(environment, {
      requestTimeoutUs: msToUs(config["request.timeout.ms"]),
      maxInFlight: MAX_IN_FLIGHT,
      onProgress: () => this.advance(),
      onMetadata: () => this.followMetadata(),
      onUnsupportedVersion: () => {
        this.subscription.error ??= { exception: "UnsupportedVersionException" };
        this.wake();
      },
    });
    this.subscription = new Subscription(environment, this.client.metadata, (partition) =>
      this.fetcher.exclude(partition),
    );
    this.offsets = new OffsetFetcher(environment, this.client, this.subscription);
    this.fetcher = new Fetcher(environment, this.client, this.subscription, (partition) =>
      this.offsets.backOff(partition),
    );
    for (const topic of topics) this.client.metadata.topic(topic);
    const groupId = config["group.id"];
    const Coordinated = config["group.protocol"] === "consumer" ? IncrementalGroup : ClassicGroup;
    const Group = switches.brokerGroupCoordinator ? Coordinated : ZooKeeperGroup;
    this.group = groupId === null ? undefined : new Group(this, groupId);
  }

  /** Calls back with records or an exception, which may be at once; or with nothing at the deadline. */
  poll(callback: (result: PollResult) => void, deadlineUs: number): void {
    assert(this.polling === undefined, "a consumer was polled during a poll");
    this.polling = callback;
    this.pollDeadlineUs = deadlineUs;
    this.advance();
  }

  /** Makes the poll under way return as soon as it can. */
  interrupt(): void {
    this.pollDeadlineUs = 0;
    this.wake();
  }

  askEndOffsets(): void {
    this.offsets.askEndOffsets();
  }

  wake(): void {
    this.wakeUp.setIn(0);
  }

  *insidePoll(task: () => Task): Task {
    this.wake();
    yield* wait((resume) => this.callbacks.push(resume));
    yield* task();
    this.isInCallback = false;
    this.wake();
  }

  private advance(): void {
    const { polling, subscription, fetcher, group } = this;
    if (polling === undefined || this.isInCallback) return;
    if (this.hasNewMetadata) this.followLeaders();
    let mayRead = subscription.error === undefined && (group?.onPoll() ?? true);
    if (this.callbacks.length > 0) {
      this.isInCallback = true;
      group?.onLeavePoll();
      this.callbacks.shift()?.();
      return;
    }
    if (mayRead && subscription.unsettled.size > 0) mayRead = this.settlePartitions();
    mayRead &&= subscription.error === undefined;
    const records = mayRead ? fetcher.collect(this.maxPollRecords) : [];
    if (mayRead) fetcher.sendFetches();
    if (
      records.length === 0 &&
      subscription.error === undefined &&
      this.environment.context.nowUs < this.pollDeadlineUs
    ) {
      if (this.pollDeadlineUs !== NEVER_US) this.wakeUp.setNoLaterThan(this.pollDeadlineUs);
      return;
    }
    this.polling = undefined;
    group?.onLeavePoll();
    polling(subscription.error ?? records);
  }

  /** Asks for whatever the partitions that cannot be fetched are waiting for. Returns whether the others may be read meanwhile. */
  private settlePartitions(): boolean {
    const { subscription, environment } = this;
    const waiting = {
      unplaced: [] as AssignedPartition[],
      resetting: [] as AssignedPartition[],
      validating: [] as AssignedPartition[],
    };
    for (const partition of subscription.unsettled) {
      const { status } = partition;
      if (partition.isAsking || status === "revoked") continue;
      if (status === "unplaced") {
        waiting.unplaced.push(partition);
      } else if (partition.retryAtUs > environment.context.nowUs) {
        this.wakeUp.setNoLaterThan(partition.retryAtUs);
      } else if (partition.leaderId === NO_BROKER) {
        this.client.requestMetadataUpdate();
      } else if (status === "fetching") {
        subscription.unsettled.delete(partition);
        this.fetcher.include(partition);
      } else {
        waiting[status].push(partition);
      }
    }
    if (waiting.unplaced.length > 0) spawn(this.place(waiting.unplaced));
    this.offsets.reset(waiting.resetting);
    this.offsets.validate(waiting.validating);
    if (waiting.validating.some(({ status }) => status === "fetching")) this.wake();
    return (
      environment.switches.resetDoesNotBlockPoll ||
      ![...subscription.unsettled].some(({ status }) => status === "resetting")
    );
  }

  /** A new partition starts from a seek, else from the committed offset, else by the reset policy. */
  private *place(partitions: readonly AssignedPartition[]): Task {
    for (const partition of partitions) partition.isAsking = true;
    const committed = this.group === undefined ? [] : yield* this.group.committed(partitions.map(({ name }) => name));
    for (const partition of partitions) partition.isAsking = false;
    this.subscription.placeAt(
      partitions.filter(({ status }) => status === "unplaced").map(({ name }) => name),
      committed,
    );
    this.wake();
  }

  private followMetadata(): void {
    const { subscription, client, group } = this;
    const topics = this.topics.map((topic) => client.metadata.topic(topic));
    if (topics.some(({ partitions }) => partitions.length === 0)) client.requestMetadataUpdate();
    group?.onMetadata();
    if (group === undefined && !sameItems(topics, this.followed)) {
      this.followed = topics;
      const added = subscription.add(topics.flatMap(({ partitions }) => partitions.map(({ name }) => name)));
      if (added.length > 0) spawn(this.insidePoll(() => this.listener.onAssigned(added)));
    }
    this.hasNewMetadata = true;
  }

  /** Only `poll` acts on a new leader, so a commit after it still covers the records that it returned. */
  private followLeaders(): void {
    const { subscription, client } = this;
    this.hasNewMetadata = false;
    for (const partition of subscription.partitions.values()) subscription.followLeader(partition);
    this.fetcher.abandonPreferredReplicas((brokerId) => client.metadata.brokerIds.includes(brokerId));
  }
}

// Kafka's consumer, reading every partition of one topic. It sends fetches only while the
// application is in `poll`.

import type { Timer } from "../../sim/scheduler.ts";
import { msToUs } from "../../sim/time.ts";
import type { ClientEnvironment } from "../client/environment.ts";
import { NetworkClient } from "../client/network-client.ts";
import type { ConsumerConfig } from "../config/settings.ts";
import { NO_BROKER } from "../protocol/names.ts";
import type { AssignedPartition, ResetTarget } from "./assigned-partition.ts";
import { type ConsumedRecord, Fetcher } from "./fetcher.ts";
import { OffsetFetcher } from "./offset-fetcher.ts";
import { type ConsumerError, Subscription } from "./subscription.ts";

const MAX_IN_FLIGHT = 100;

export type PollResult = readonly ConsumedRecord[] | ConsumerError;

export class Consumer {
  private readonly client: NetworkClient;
  private readonly subscription: Subscription;
  private readonly offsets: OffsetFetcher;
  private readonly fetcher: Fetcher;
  private readonly wakeUp: Timer;
  private readonly maxPollRecords: number;
  private polling: ((result: PollResult) => void) | undefined = undefined;

  /** `seekTo` is where the application seeks in each partition that it is given; without it, the reset policy decides. */
  constructor(
    private readonly environment: ClientEnvironment<ConsumerConfig>,
    private readonly topic: string,
    private readonly seekTo: ResetTarget | undefined,
  ) {
    const { context, config } = environment;
    this.maxPollRecords = config["max.poll.records"];
    this.wakeUp = context.timer(() => this.advance());
    this.client = new NetworkClient(environment, {
      requestTimeoutUs: msToUs(config["request.timeout.ms"]),
      maxInFlight: MAX_IN_FLIGHT,
      onProgress: () => this.advance(),
      onMetadata: () => this.followMetadata(),
    });
    this.subscription = new Subscription(environment, (partition) => this.fetcher.exclude(partition));
    this.offsets = new OffsetFetcher(environment, this.client, this.subscription);
    this.fetcher = new Fetcher(environment, this.client, this.subscription, (partition) =>
      this.offsets.backOff(partition),
    );
    this.client.metadata.topic(topic);
  }

  /** Calls back once there are records or an exception, which may be at once. */
  poll(callback: (result: PollResult) => void): void {
    this.polling = callback;
    this.advance();
  }

  askEndOffsets(): void {
    this.offsets.askEndOffsets();
  }

  private advance(): void {
    const { polling, subscription, fetcher } = this;
    if (polling === undefined) return;
    if (subscription.unsettled.size > 0) {
      this.settlePartitions();
      const isResetting = [...subscription.unsettled].some(({ status }) => status === "resetting");
      if (isResetting && !this.environment.switches.resetDoesNotBlockPoll) return;
    }
    const result = subscription.error ?? fetcher.collect(this.maxPollRecords);
    if (subscription.error === undefined) fetcher.sendFetches();
    if (Array.isArray(result) && result.length === 0) return;
    this.polling = undefined;
    polling(result);
  }

  private settlePartitions(): void {
    const { subscription } = this;
    const resetting: AssignedPartition[] = [];
    const validating: AssignedPartition[] = [];
    for (const partition of subscription.unsettled) {
      if (partition.status === "unplaced") subscription.resetByPolicy(partition, "NoOffsetForPartitionException");
      if (partition.isAsking || partition.status === "unplaced") continue;
      if (partition.retryAtUs > this.environment.context.nowUs) {
        this.wakeUp.setNoLaterThan(partition.retryAtUs);
      } else if (partition.leaderId === NO_BROKER) {
        this.client.requestMetadataUpdate();
      } else if (partition.status === "fetching") {
        subscription.unsettled.delete(partition);
        this.fetcher.include(partition);
      } else {
        (partition.status === "resetting" ? resetting : validating).push(partition);
      }
    }
    this.offsets.reset(resetting);
    this.offsets.validate(validating);
  }

  private followMetadata(): void {
    const { subscription, client } = this;
    const { partitions } = client.metadata.topic(this.topic);
    if (partitions.length === 0) client.requestMetadataUpdate();
    for (const info of partitions) {
      if (subscription.partitions.has(info.name)) continue;
      const partition = subscription.add(info);
      if (this.seekTo !== undefined) subscription.requestReset(partition, this.seekTo);
    }
    for (const partition of subscription.partitions.values()) subscription.followLeader(partition);
    this.fetcher.abandonPreferredReplicas((brokerId) => client.metadata.brokerIds.includes(brokerId));
  }
}

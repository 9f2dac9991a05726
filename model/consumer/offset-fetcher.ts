// A consumer's questions about offsets: where to start, whether its position survived a leader
// change (KIP-320), and where the log ends.

import { assert } from "../../sim/assert.ts";
import { groupBy } from "../../sim/collections.ts";
import { retryBackoffUs } from "../client/backoff.ts";
import type { ClientEnvironment } from "../client/environment.ts";
import type { NetworkClient } from "../client/network-client.ts";
import type { ConsumerConfig } from "../config/settings.ts";
import type { BrokerConnection } from "../protocol/connection.ts";
import { EARLIEST_TIMESTAMP, type EpochPartitionResponse, LATEST_TIMESTAMP } from "../protocol/messages.ts";
import { NO_BROKER, NO_EPOCH, NO_OFFSET } from "../protocol/names.ts";
import { carries } from "../protocol/versions.ts";
import type { AssignedPartition } from "./assigned-partition.ts";
import type { Subscription } from "./subscription.ts";

function trustPosition(partition: AssignedPartition): void {
  partition.status = "fetching";
  partition.checkedInEpoch = partition.leaderEpoch;
}

function assertAnswered(
  { name, leaderEpoch }: AssignedPartition,
  askedInEpoch: number | undefined,
  answer: EpochPartitionResponse | undefined,
): void {
  assert(answer?.error === "NONE" && answer.partition === name, "a check of a position ended without its answer");
  assert(askedInEpoch === leaderEpoch, "a position was checked against an earlier leader");
}

export class OffsetFetcher {
  /** The brokers that have yet to answer a request for end offsets. */
  private readonly askedForEnd = new Set<number>();

  constructor(
    private readonly environment: ClientEnvironment<ConsumerConfig>,
    private readonly client: NetworkClient,
    private readonly subscription: Subscription,
  ) {}

  private get readCommitted(): boolean {
    return this.environment.config["isolation.level"] === "read_committed";
  }

  reset(partitions: readonly AssignedPartition[]): void {
    const { subscription } = this;
    this.askLeaders(partitions, (connection, asked) => {
      const request = asked.map((partition) => ({
        partition: partition.name,
        currentLeaderEpoch: subscription.requestEpoch(partition),
        timestamp: partition.resetTo === "earliest" ? (EARLIEST_TIMESTAMP as -2) : (LATEST_TIMESTAMP as -1),
      }));
      for (const partition of asked) partition.isAsking = true;
      connection.send(
        { api: "ListOffsets", replicaId: NO_BROKER, readCommitted: this.readCommitted, partitions: request },
        (response) => {
          for (const [index, partition] of asked.entries()) {
            const answer = response?.partitions[index];
            partition.isAsking = false;
            // A seek may have asked for the other end meanwhile.
            const isWanted = (request[index]?.timestamp === LATEST_TIMESTAMP) === (partition.resetTo === "latest");
            if (partition.status !== "resetting" || !isWanted) continue;
            if (answer?.error !== "NONE") {
              this.environment.context.probe("offset-reset-failed", partition.name);
              this.backOff(partition);
              continue;
            }
            if (partition.resetTo === "latest" && partition.leaderId === connection.brokerId)
              this.reportEnd(partition, answer.offset, connection);
            // The position gets no epoch, so it is not checked for truncation until a record has been read.
            subscription.moveTo(partition, answer.offset, NO_EPOCH, partition.resetReason);
          }
        },
      );
    });
  }

  /** A position counts as valid at once if its leader is too old to be asked. */
  validate(partitions: readonly AssignedPartition[]): void {
    this.askLeaders(partitions, (connection, led) => {
      const mayAsk = carries(connection.newest("OffsetForLeaderEpoch"), "consumerDetectsTruncation");
      for (const partition of led) if (!mayAsk || partition.leaderEpoch === NO_EPOCH) trustPosition(partition);
      const asked = led.filter(({ status }) => status === "validating");
      if (asked.length === 0) return;
      const request = asked.map(({ name, leaderEpoch, positionEpoch }) => ({
        partition: name,
        currentLeaderEpoch: leaderEpoch,
        leaderEpoch: positionEpoch,
      }));
      for (const partition of asked) partition.isAsking = true;
      connection.send({ api: "OffsetForLeaderEpoch", replicaId: NO_BROKER, partitions: request }, (response) => {
        for (const [index, partition] of asked.entries()) {
          const answer = response?.partitions[index];
          if (partition.leaderEpoch !== request[index]?.currentLeaderEpoch) {
            this.environment.context.probe("validation-overtaken", partition.name);
            continue;
          }
          if (partition.status === "validating" && partition.positionEpoch !== request[index]?.leaderEpoch) continue;
          if (answer?.error !== "NONE") this.environment.context.probe("validation-failed", partition.name);
          partition.isAsking = false;
          if (partition.status !== "validating") continue;
          if (answer?.error === "NONE") this.completeValidation(partition, answer);
          else this.backOff(partition);
          if (partition.status !== "validating") assertAnswered(partition, request[index]?.currentLeaderEpoch, answer);
        }
      });
    });
  }

  /** Asks each leader that is not busy with the last such question. The answers go to the history. */
  askEndOffsets(): void {
    const { partitions } = this.subscription;
    const led = [...partitions.values()].filter(({ info }) => info.leaderId !== NO_BROKER);
    if (led.length < partitions.size) this.client.requestMetadataUpdate();
    this.askLeaders(led, (connection, asked) => {
      if (this.askedForEnd.has(connection.brokerId)) return;
      this.askedForEnd.add(connection.brokerId);
      const request = asked.map((partition) => ({
        partition: partition.name,
        currentLeaderEpoch: this.subscription.requestEpoch(partition),
        timestamp: LATEST_TIMESTAMP as -1,
      }));
      connection.send(
        { api: "ListOffsets", replicaId: NO_BROKER, readCommitted: this.readCommitted, partitions: request },
        (response) => {
          this.askedForEnd.delete(connection.brokerId);
          for (const [index, partition] of asked.entries()) {
            const answer = response?.partitions[index];
            if (answer?.error !== "NONE") this.client.requestMetadataUpdate();
            // A call waits for one answer at a time, so an answer from a leader since replaced is never used.
            else if (partition.leaderId === connection.brokerId) this.reportEnd(partition, answer.offset, connection);
          }
        },
      );
    });
  }

  backOff(partition: AssignedPartition): void {
    const { context, config } = this.environment;
    partition.retryAtUs = context.nowUs + retryBackoffUs(config);
    this.subscription.unsettle(partition);
    this.client.requestMetadataUpdate();
  }

  /** A position past the end of its epoch goes back to that end, whichever way the reset policy points. */
  private completeValidation(partition: AssignedPartition, { leaderEpoch, endOffset }: EpochPartitionResponse): void {
    const { subscription } = this;
    const canRewind = endOffset !== NO_OFFSET && this.environment.config["auto.offset.reset"] !== "none";
    const { name, position, positionEpoch } = partition;
    assert(leaderEpoch <= positionEpoch, "a position was checked against the end of a later epoch than its own");
    if (endOffset !== NO_OFFSET && leaderEpoch < positionEpoch) {
      if (this.environment.switches.consumerKnowsEpochStarts) {
        this.leaveLostEpochs(partition, leaderEpoch, endOffset);
        return;
      }
      const facts = { offset: Math.min(position, endOffset), positionEpoch, leaderEpoch };
      this.environment.context.emit({ kind: "older-epoch-accepted", partition: name, ...facts });
    }
    if (endOffset === position) this.environment.context.probe("position-at-end-of-epoch", name);
    if (endOffset >= position) trustPosition(partition);
    else if (canRewind) subscription.moveTo(partition, endOffset, leaderEpoch, "truncation");
    else subscription.resetByPolicy(partition, "LogTruncationException");
    assert(
      partition.status !== "fetching" || partition.position <= endOffset,
      "a position was kept beyond the end of its epoch",
    );
    assert(
      partition.status !== "fetching" || partition.position === Math.min(position, endOffset),
      "a check of a position moved it further than the truncation",
    );
  }

  /** The leader has no epoch between `leaderEpoch` and the position's, so nothing that was read in those is in its log. */
  private leaveLostEpochs(partition: AssignedPartition, leaderEpoch: number, endOffset: number): void {
    const { subscription } = this;
    const lostOffset = partition.epochStarts.find(({ epoch }) => epoch > leaderEpoch)?.offset ?? NO_OFFSET;
    if (lostOffset === NO_OFFSET || this.environment.config["auto.offset.reset"] === "none") {
      subscription.resetByPolicy(partition, "LogTruncationException");
      return;
    }
    partition.epochStarts = partition.epochStarts.filter(({ epoch }) => epoch <= leaderEpoch);
    const keptEpoch = partition.epochStarts.at(-1)?.epoch ?? NO_EPOCH;
    subscription.moveTo(partition, Math.min(partition.position, lostOffset, endOffset), keptEpoch, "truncation");
    // As a follower does, it asks again until the answer is about an epoch that both have.
    if (keptEpoch !== NO_EPOCH && keptEpoch !== leaderEpoch) partition.status = "validating";
  }

  private reportEnd({ name }: AssignedPartition, offset: number, { brokerId }: BrokerConnection): void {
    this.environment.context.emit({ kind: "end-offset", partition: name, offset, brokerId });
  }

  private askLeaders(
    partitions: readonly AssignedPartition[],
    ask: (connection: BrokerConnection, partitions: readonly AssignedPartition[]) => void,
  ): void {
    for (const [leaderId, led] of groupBy(partitions, (partition) => partition.leaderId)) {
      if (leaderId === NO_BROKER) this.client.requestMetadataUpdate();
      const connection = leaderId === NO_BROKER ? undefined : this.client.ready(leaderId);
      if (connection !== undefined) ask(connection, led);
    }
  }
}

// A broker's part in groups and transactions: its two coordinators, and the markers that it writes as a partition's leader.

import { assert } from "../../sim/assert.ts";
import { spawn, type Task } from "../../sim/task.ts";
import { LocalWriter } from "../coordinator/local-writer.ts";
import { administerGroups, type GroupAdminRequest } from "../group/group-admin.ts";
import { GroupCoordinator } from "../group/group-coordinator.ts";
import type { GroupApis } from "../protocol/group-messages.ts";
import type { ProduceRequest, Response } from "../protocol/messages.ts";
import { NO_EPOCH, OFFSETS_TOPIC, topicOf } from "../protocol/names.ts";
import type {
  TransactionApis,
  TxnOffsetCommitRequest,
  WriteTxnMarkersRequest,
} from "../protocol/transaction-messages.ts";
import { carries } from "../protocol/versions.ts";
import type { HostedPartitions } from "../replica/hosted-partitions.ts";
import type { Partition } from "../replica/partition.ts";
import type { ProduceHandler } from "../replica/produce.ts";
import { Peers } from "../transaction/peers.ts";
import { describeTransactions, type TransactionAdminRequest } from "../transaction/transaction-admin.ts";
import { TransactionCoordinator } from "../transaction/transaction-coordinator.ts";
import { verifyPartitions } from "../transaction/verification.ts";

export type CoordinatorRequest =
  | Omit<GroupApis, "FindCoordinator">[Exclude<keyof GroupApis, "FindCoordinator">][0]
  | GroupAdminRequest
  | TransactionAdminRequest
  | TransactionApis[keyof TransactionApis][0];

export class Coordinators {
  private readonly writer: LocalWriter;
  readonly groups: GroupCoordinator;
  readonly transactions: TransactionCoordinator;
  private readonly verifiers: Peers;

  constructor(
    private readonly hosted: HostedPartitions,
    idBlock: () => number,
  ) {
    this.writer = new LocalWriter(hosted);
    this.groups = new GroupCoordinator(hosted, this.writer);
    this.transactions = new TransactionCoordinator(hosted, this.writer, idBlock);
    this.verifiers = new Peers(hosted);
  }

  onRole(partition: Partition): void {
    (topicOf(partition.name) === OFFSETS_TOPIC ? this.groups : this.transactions).shards.onRole(partition);
  }

  shutDown(): void {
    this.transactions.shards.shutDown();
    this.groups.shards.shutDown();
  }

  onTopicDeleted(topic: string): void {
    if (!this.hosted.environment.switches.topicDeletionDropsOffsets) return;
    for (const shard of this.groups.shards.loaded.values()) shard.dropOffsetsOf(topic);
  }

  handle(request: CoordinatorRequest, respond: (response: Response) => void): void {
    switch (request.api) {
      case "InitProducerId":
      case "AddPartitionsToTxn":
      case "AddOffsetsToTxn":
      case "EndTxn":
        spawn(this.transactions.handle(request), respond);
        return;
      case "TxnOffsetCommit":
        spawn(this.commitInTransaction(request, respond));
        return;
      case "WriteTxnMarkers":
        this.writeMarkers(request, respond);
        return;
      case "DescribeGroups":
      case "ListGroups":
      case "DeleteGroups":
      case "OffsetDelete":
        administerGroups(this.groups.shards, this.hosted.metadata, request, respond);
        return;
      case "DescribeTransactions":
      case "ListTransactions":
        respond(describeTransactions(this.transactions.shards, request));
        return;
      default:
        this.groups.handle(request, respond);
    }
  }

  produceInTransaction(request: ProduceRequest, handler: ProduceHandler): void {
    if (!this.hosted.environment.switches.verifyTxnPartition) {
      handler.handle(request);
      return;
    }
    const writes = request.partitions.map(({ partition, batch: { producer } }) => ({
      partition,
      stamp: producer?.isTransactional ? producer : undefined,
    }));
    const { hosted } = this;
    const isChecked =
      carries(request, "epochBumpPerTransaction") ||
      hosted.environment.config["transaction.partition.verification.enable"];
    const targets = writes.map(({ partition, stamp }) => ({ partition, stamp, led: hosted.led(partition, NO_EPOCH) }));
    spawn(verifyPartitions(request, writes, hosted, this.verifiers), (refusals) => {
      for (const { partition, stamp, led } of isChecked ? targets : []) {
        if (stamp === undefined || refusals.has(partition)) continue;
        // No check was begun for it, so it is refused even if this broker has taken the lead meanwhile.
        if (typeof led === "string") refusals.set(partition, led);
        else
          assert(
            led.log.producers.hasOpenTransaction(stamp) || led.log.producers.verifications.has(stamp.producerId),
            "a batch would open a transaction unverified",
          );
      }
      handler.handle(request, refusals);
    });
  }

  private *commitInTransaction(request: TxnOffsetCommitRequest, respond: (response: Response) => void): Task {
    const { hosted, groups } = this;
    const partition = groups.shards.partitionOf(request.groupId);
    const writes = hosted.environment.switches.verifyTxnOffsetCommit ? [{ partition, stamp: request }] : [];
    const error = (yield* verifyPartitions(request, writes, hosted, this.verifiers)).get(partition);
    if (error === undefined) groups.handle(request, respond);
    else
      respond({ api: "TxnOffsetCommit", error: error === "NOT_ENOUGH_REPLICAS" ? "COORDINATOR_NOT_AVAILABLE" : error });
  }

  /** A marker is appended even where the producer has no transaction open. */
  private writeMarkers(request: WriteTxnMarkersRequest, respond: (response: Response) => void): void {
    const { producerId, producerEpoch, isCommit, coordinatorEpoch, isVersion1 } = request;
    const producer = {
      producerId,
      producerEpoch,
      baseSequence: -1,
      isTransactional: true,
      marker: { isCommit, coordinatorEpoch, isVersion1 },
    };
    const { coordinatorRuntime } = this.hosted.environment.switches;
    const { loaded } = this.groups.shards;
    // The new coordinator writes the markers of its own partitions, and cannot until it has loaded them.
    const unloaded = request.partitions.filter(
      (name) => coordinatorRuntime && topicOf(name) === OFFSETS_TOPIC && !loaded.has(name),
    );
    const partitions = request.partitions.filter((name) => !unloaded.includes(name));
    const refused = unloaded.map((partition) => ({ partition, error: "NOT_LEADER_OR_FOLLOWER" }) as const);
    const endOffsets = partitions
      .map((name) => loaded.get(name))
      .filter((shard) => shard !== undefined)
      .map((shard) => [shard, shard.logEndOffset] as const);
    this.writer.write(
      {
        partitions,
        records: [["marker", isCommit]],
        producer,
        acks: -1,
        timeoutMs: this.hosted.environment.config["request.timeout.ms"],
      },
      (results) => {
        for (const { partition, error, baseOffset } of results) {
          // With several partitions, one may have lost its leader while the answer waited for another.
          if (error === "NONE" && results.length === 1)
            assert(
              baseOffset < (this.hosted.byName.get(partition)?.log.highWatermark ?? 0),
              "a marker was confirmed before it was committed",
            );
          if (error === "NONE")
            this.hosted.environment.coordinatorInvariants.marked(partition, producer, producer.marker);
          if (error === "NONE" && !coordinatorRuntime) loaded.get(partition)?.completeTransaction(producerId, isCommit);
        }
        respond({
          api: "WriteTxnMarkers",
          partitions: [...results.map(({ partition, error }) => ({ partition, error })), ...refused],
        });
      },
    );
    for (const [shard, endOffset] of endOffsets)
      if (coordinatorRuntime && shard.logEndOffset > endOffset) shard.onMarkerAppended(producerId, isCommit);
  }
}

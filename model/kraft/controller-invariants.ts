// Watches one active controller: the requests that it gets, the records that it writes and the answers that it gives.
// It keeps its own account of the brokers' sessions, and the controller learns nothing from it.

import { assert } from "../../sim/assert.ts";
import { sameItems } from "../../sim/collections.ts";
import { msToUs } from "../../sim/time.ts";
import { supports } from "../config/cluster-levels.ts";
import type { AlterIsrPartitionResponse, IsrProposal } from "../protocol/control-messages.ts";
import type { BrokerHeartbeatRequest, BrokerHeartbeatResponse, ControllerRequest } from "../protocol/kraft-messages.ts";
import type { Response } from "../protocol/messages.ts";
import type { BrokerRecord, MetadataRecord, PartitionRecord } from "../protocol/metadata-records.ts";
import { NO_BROKER, NO_OFFSET, type TopicPartition, topicOf } from "../protocol/names.ts";
import type { NodeEnvironment } from "./environment.ts";
import type { MetadataImage } from "./image.ts";
import { canLead, checkPartition } from "./partition-invariants.ts";

export class ControllerInvariants {
  private request: ControllerRequest | undefined = undefined;
  private readonly proposals = new Map<TopicPartition, IsrProposal>();
  private uncleanBrokerId = NO_BROKER;
  private hasUnfenced = false;
  /** The min ISR from before the request of each topic whose config it has written. */
  private readonly oldMinIsrs = new Map<string, number>();
  /** By broker: when its present process was last heard from, and how far it had read. */
  private readonly contactsUs = new Map<number, number>();
  private readonly readOffsets = new Map<number, number>();
  /** By broker in a controlled shutdown: the offset of the record that began it. */
  private readonly shutdownOffsets = new Map<number, number>();

  constructor(
    private readonly environment: NodeEnvironment,
    private readonly image: MetadataImage,
  ) {
    for (const { brokerId, fenced } of image.brokers.values())
      if (!fenced) this.contactsUs.set(brokerId, environment.context.awakeUs);
  }

  received(request: ControllerRequest): void {
    const { context, switches } = this.environment;
    const broker = "brokerId" in request ? this.image.brokers.get(request.brokerId) : undefined;
    this.request = request;
    if (request.api === "AlterIsr") for (const each of request.partitions) this.proposals.set(each.partition, each);
    if (request.api === "BrokerHeartbeat" && request.brokerEpoch === broker?.brokerEpoch) {
      this.contactsUs.set(request.brokerId, context.awakeUs);
      this.readOffsets.set(request.brokerId, request.currentMetadataOffset);
    }
    if (
      request.api === "BrokerRegistration" &&
      switches.eligibleLeaderReplicas &&
      request.previousBrokerEpoch !== broker?.brokerEpoch
    )
      this.uncleanBrokerId = request.brokerId;
  }

  /** The record is about to take this offset, and is not in the image yet. */
  writing(record: MetadataRecord, offset: number): void {
    const { request, image } = this;
    if (request !== undefined && "brokerEpoch" in request)
      assert(
        request.brokerEpoch === image.brokers.get(request.brokerId)?.brokerEpoch,
        "a request with another broker epoch changed the metadata",
      );
    if (record.type === "Config" && (request?.api === "AlterConfigs" || request?.api === "IncrementalAlterConfigs")) {
      const { type, name } = record.resource;
      for (const topic of { topic: [name], broker: image.topics.keys(), group: [] }[type])
        if (!this.oldMinIsrs.has(topic)) this.oldMinIsrs.set(topic, this.minIsrOf(topic));
    }
    if (record.type === "Partition") this.checkPartition(record);
    if (record.type === "Broker") this.checkBroker(record, offset);
    if (record.type === "UnregisterBroker") {
      this.checkRemoved(record.brokerId);
      this.contactsUs.delete(record.brokerId);
    }
    if (record.type === "FeatureLevel" && request?.api === "UpdateFeatures")
      for (const { supportedLevels } of image.brokers.values())
        assert(
          supports(supportedLevels, request.levels),
          "a feature got a level that a registered broker does not support",
        );
  }

  answered(response: Response): void {
    const { request, image } = this;
    if (request?.api === "BrokerHeartbeat" && response.api === request.api) this.checkHeartbeat(request, response);
    if (request?.api === "BrokerRegistration" && response.api === request.api && response.error === "NONE") {
      const broker = image.brokers.get(request.brokerId);
      assert(broker?.incarnationId === request.incarnationId, "a process was told that it is registered, and is not");
      assert(broker.brokerEpoch === response.brokerEpoch, "a broker was told another epoch than the one on record");
    }
    if (
      request?.api === "BrokerRegistration" &&
      "error" in response &&
      response.error === "DUPLICATE_BROKER_REGISTRATION"
    )
      assert(!this.isSessionOver(request.brokerId), "a process was refused though no other had a session");
    if (request?.api === "AlterIsr" && response.api === request.api)
      for (const each of response.partitions) this.checkIsrAnswer(request.brokerId, each);
    if (request?.api === "AssignReplicasToDirs" && response.api === request.api && response.error === "NONE")
      for (const { replicas, directories } of request.partitions.flatMap((name) => image.partitions.get(name) ?? []))
        assert(
          !replicas.includes(request.brokerId) || directories[request.brokerId] === request.directoryId,
          "a reported directory is not on record",
        );
    if (this.oldMinIsrs.size > 0) this.checkMinIsrChange();
    this.request = undefined;
    this.uncleanBrokerId = NO_BROKER;
    this.hasUnfenced = false;
    if (this.proposals.size > 0) this.proposals.clear();
  }

  private minIsrOf(topic: string): number {
    return this.environment.dynamicConfig.logConfigOf(topic).minInsyncReplicas;
  }

  private isSessionOver(brokerId: number): boolean {
    const { context, config } = this.environment;
    const contactUs = this.contactsUs.get(brokerId);
    return contactUs === undefined || context.awakeUs - contactUs > msToUs(config["broker.session.timeout.ms"]);
  }

  private checkPartition(record: PartitionRecord): void {
    const { image, request, uncleanBrokerId } = this;
    const { switches, dynamicConfig } = this.environment;
    const topic = topicOf(record.partition);
    const isAllowedByConfig =
      dynamicConfig.logConfigOf(topic).uncleanLeaderElectionEnable &&
      (switches.kraftUncleanElection || request?.api === "AlterPartitionReassignments");
    checkPartition(record, {
      image,
      switches,
      request,
      proposal: this.proposals.get(record.partition),
      minIsr: Math.min(this.minIsrOf(topic), (image.topicOf(record.partition).partitions[0] ?? record).replicas.length),
      allowsUnclean: isAllowedByConfig || (request?.api === "ElectLeaders" && request.electionType === "unclean"),
      uncleanBrokerId,
    });
  }

  private checkBroker(record: BrokerRecord, offset: number): void {
    const { request } = this;
    const { brokerId } = record;
    const before = this.image.brokers.get(brokerId);
    if (before?.incarnationId !== record.incarnationId) {
      this.checkRegistration(before, record, offset);
      return;
    }
    const mayChangeEpoch = request?.api === "BrokerRegistration" && !this.environment.switches.registrationKeepsEpoch;
    assert(
      mayChangeEpoch || record.brokerEpoch === before.brokerEpoch,
      "a registered process got another broker epoch",
    );
    assert(
      record.inControlledShutdown || !before.inControlledShutdown,
      "a process came back from a controlled shutdown",
    );
    if (record.fenced && !before.fenced) this.checkFencing(brokerId);
    if (record.inControlledShutdown && !before.inControlledShutdown) {
      assert(
        request?.api === "BrokerHeartbeat" && request.wantShutDown,
        "a broker that had not asked was put in a controlled shutdown",
      );
      this.shutdownOffsets.set(brokerId, offset);
    }
    if (record.fenced || !before.fenced) return;
    assert(
      request?.api === "BrokerHeartbeat" && request.brokerId === brokerId,
      "a broker was unfenced without a heartbeat",
    );
    assert(!request.wantFence && !request.wantShutDown, "a broker was unfenced though it was not ready to serve");
    assert(
      request.currentMetadataOffset >= before.registeredAtOffset,
      "a broker was unfenced before it had read its own registration",
    );
    this.hasUnfenced = true;
  }

  private checkRegistration(before: BrokerRecord | undefined, record: BrokerRecord, offset: number): void {
    const { switches, features } = this.environment;
    const { brokerId } = record;
    assert(record.fenced, "a new process was unfenced as it registered");
    assert(!record.inControlledShutdown, "a new process inherited a controlled shutdown");
    assert(record.registeredAtOffset === offset, "a registration does not know its own offset");
    assert(
      record.brokerEpoch > (before?.registeredAtOffset ?? NO_OFFSET),
      "a new process did not get a higher broker epoch",
    );
    assert(record.brokerEpoch <= offset, "a broker epoch is past the end of the metadata log");
    assert(
      supports(record.supportedLevels, features.levels),
      "a broker registered that does not support the cluster's feature levels",
    );
    assert(
      this.isSessionOver(brokerId) || (!switches.heartbeatTracker && before?.fenced !== false),
      "a process registered while another had a session",
    );
    this.contactsUs.delete(brokerId);
    this.readOffsets.delete(brokerId);
    this.shutdownOffsets.delete(brokerId);
    if (switches.eligibleLeaderReplicas ? switches.lastKnownLeaderMustBeActive : switches.heartbeatTracker)
      this.checkRemoved(brokerId);
    if (brokerId !== this.uncleanBrokerId) return;
    for (const { elr } of this.image.naming(brokerId))
      assert(!elr?.includes(brokerId), "a broker stayed an eligible leader after an unclean shutdown");
  }

  private checkFencing(brokerId: number): void {
    const { request, image } = this;
    const shutdownOffset = this.shutdownOffsets.get(brokerId);
    this.shutdownOffsets.delete(brokerId);
    this.checkRemoved(brokerId);
    if (request === undefined) {
      assert(this.isSessionOver(brokerId), "a broker was fenced while it had a session");
      return;
    }
    assert(
      request.api === "BrokerHeartbeat" && request.brokerId === brokerId,
      "a broker was fenced by another's request",
    );
    assert(request.wantFence || request.wantShutDown, "a broker was fenced by a heartbeat that did not ask for it");
    if (shutdownOffset === undefined || request.wantFence) return;
    for (const id of image.brokers.keys())
      assert(
        !image.isActive(id) || (this.readOffsets.get(id) ?? NO_OFFSET) >= shutdownOffset,
        "a broker was let go before the others had read of its shutdown",
      );
  }

  /** Without eligible leader replicas, the last member of an ISR stays on record. */
  private checkRemoved(brokerId: number): void {
    const keepsLastMember = !this.environment.switches.eligibleLeaderReplicas;
    for (const { leader, isr } of this.image.naming(brokerId)) {
      assert(leader !== brokerId, "a broker that is out of service still leads");
      assert(
        !isr.includes(brokerId) || (keepsLastMember && isr.length === 1),
        "a broker that is out of service is still in an ISR",
      );
    }
  }

  private checkIsrAnswer(brokerId: number, { partition, error, state }: AlterIsrPartitionResponse): void {
    const record = this.image.partitions.get(partition);
    const isUnchanged = this.proposals.get(partition)?.partitionEpoch === record?.partitionEpoch;
    // The leader takes this refusal to mean that no earlier attempt got through either.
    assert(error !== "INELIGIBLE_REPLICA" || isUnchanged, "an ISR change that may have been made was ruled out");
    assert(error !== "INVALID_UPDATE_VERSION" || !isUnchanged, "an ISR change from the latest state was called stale");
    if (state === undefined) return;
    assert(record?.leader === brokerId, "an ISR change was confirmed to a broker that does not lead");
    assert(state.partitionEpoch === record.partitionEpoch, "a leader was told another state than the one on record");
    assert(sameItems(state.isr, record.isr), "a leader was told another ISR than the one on record");
  }

  private checkHeartbeat(
    { brokerId, brokerEpoch, currentMetadataOffset, wantFence, wantShutDown }: BrokerHeartbeatRequest,
    response: BrokerHeartbeatResponse,
  ): void {
    const { image } = this;
    const broker = image.brokers.get(brokerId);
    if (response.error !== "NONE") return;
    assert(broker?.brokerEpoch === brokerEpoch, "a heartbeat with another broker epoch was accepted");
    assert(response.isFenced === broker.fenced, "a broker was told that its fencing is other than on record");
    assert(
      response.isCaughtUp === currentMetadataOffset >= broker.registeredAtOffset,
      "a broker was misinformed of whether it had caught up",
    );
    assert(!response.shouldShutDown || broker.fenced, "a broker was let go before it was fenced");
    assert(
      !broker.fenced || !response.isCaughtUp || wantFence || wantShutDown,
      "a broker that was ready stayed fenced",
    );
    if (wantShutDown && !broker.fenced) {
      assert(broker.inControlledShutdown, "a broker that has asked to stop can still be elected");
      for (const { leader } of image.naming(brokerId))
        assert(
          leader !== brokerId || !this.environment.switches.lastKnownLeaderMustBeActive,
          "a stopping broker still leads",
        );
    }
    if (this.hasUnfenced) for (const each of image.leaderless()) this.checkLeaderless(each);
  }

  private checkLeaderless(record: PartitionRecord): void {
    const { switches, dynamicConfig } = this.environment;
    const { partition, replicas, isr, elr = [], lastKnownLeader } = record;
    const allowsUnclean =
      switches.kraftUncleanElection && dynamicConfig.logConfigOf(topicOf(partition)).uncleanLeaderElectionEnable;
    const candidates = allowsUnclean ? replicas : ([isr, elr].find((ids) => ids.length > 0) ?? [lastKnownLeader]);
    assert(
      !candidates.some((id) => canLead(this.image, record, id)),
      "a partition stayed without a leader though an unfenced replica could lead it",
    );
  }

  /** Under a lower min ISR the high watermark may move on without the eligible leaders. */
  private checkMinIsrChange(): void {
    if (this.environment.switches.eligibleLeaderReplicas)
      for (const [topic, oldMinIsr] of this.oldMinIsrs) {
        if (oldMinIsr === this.minIsrOf(topic)) continue;
        for (const { leader, elr } of this.image.topics.get(topic)?.partitions ?? [])
          assert(leader === NO_BROKER || !elr?.length, "eligible leaders outlasted a change of min ISR");
      }
    this.oldMinIsrs.clear();
  }
}

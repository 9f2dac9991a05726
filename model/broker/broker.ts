// What a broker is on ZooKeeper and on KRaft alike: its logs, replicas and coordinators, and the requests that it serves.
// It starts from its disk alone, and has no role in any partition until the controller gives it one.

import { spawn, type Task } from "../../sim/task.ts";
import { BrokerThreads } from "../capacity/threads.ts";
import { LogManager } from "../log/log-manager.ts";
import { TLS_PORT, type TopicPartition } from "../protocol/names.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";
import { FetchSessionCache } from "../replica/fetch-session-cache.ts";
import { HostedPartitions } from "../replica/hosted-partitions.ts";
import { shrinkIsrsForever } from "../replica/isr-expiration.ts";
import type { IsrWriter } from "../replica/partition.ts";
import { ReplicaManager } from "../replica/replica-manager.ts";
import { AdminHandler, type AdminLinks } from "./admin-handler.ts";
import { ClientChannel, type ControlHandler, type Services } from "./client-channel.ts";
import { Coordinators } from "./coordinators.ts";
import { MetadataHandler, type TopicCreator } from "./metadata-handler.ts";
import { TimedChannel } from "./timed-channel.ts";

/** A broker's ties to the rest of its cluster. */
export interface ClusterLinks extends AdminLinks {
  readonly createTopic: TopicCreator;
  brokerEpoch(): number;
  /** A number that no other process in the run has had. Producer ids are made from it. */
  idBlock(): number;
  isrWriter(hosted: HostedPartitions): IsrWriter;
}

const PORTS = [0, TLS_PORT];

export class Broker {
  readonly logs: LogManager;
  readonly hosted: HostedPartitions;
  readonly replicas: ReplicaManager;
  readonly coordinators: Coordinators;
  private readonly services: Omit<Services, "control">;
  private readonly channels = new Set<ClientChannel>();
  private readonly threads: BrokerThreads | undefined;
  private isHolding = false;

  constructor(
    private readonly environment: BrokerEnvironment,
    links: ClusterLinks,
  ) {
    const { context, dynamicConfig, switches, capacity } = environment;
    this.threads = capacity && new BrokerThreads(environment, capacity.costs, capacity.usage);
    this.logs = new LogManager(context, dynamicConfig, switches);
    const hosted = new HostedPartitions(environment, links.brokerEpoch, this.logs.directory);
    const coordinators = new Coordinators(hosted, links.idBlock);
    this.hosted = hosted;
    this.coordinators = coordinators;
    this.replicas = new ReplicaManager(hosted, this.logs, this.threads, (partition) => coordinators.onRole(partition));
    const isrWriter = links.isrWriter(hosted);
    spawn(shrinkIsrsForever(hosted, isrWriter));
    const metadataHandler = new MetadataHandler(environment, hosted.metadata, links.createTopic);
    const fetchSessions = new FetchSessionCache(hosted, isrWriter);
    this.services = {
      hosted,
      coordinators,
      isrWriter,
      fetchSessions,
      metadataHandler,
      adminHandler: new AdminHandler(hosted, this.logs, links),
    };
  }

  /** With `holds`, requests wait until `release`. */
  listen(control: ControlHandler | undefined, holds: boolean): void {
    const { hosted, coordinators, isrWriter, fetchSessions, metadataHandler, adminHandler } = this.services;
    const services = { hosted, coordinators, isrWriter, fetchSessions, metadataHandler, adminHandler, control };
    coordinators.transactions.assertOwnsIdBlock();
    this.isHolding = holds;
    const { threads } = this;
    const forget = (closed: ClientChannel): unknown => this.channels.delete(closed);
    for (const port of PORTS) {
      this.environment.context.listen((socket) => {
        const channel = threads
          ? new TimedChannel(services, socket, forget, threads, port === TLS_PORT)
          : new ClientChannel(services, socket, forget);
        this.channels.add(channel);
        if (this.isHolding) channel.hold();
        return channel;
      }, port);
    }
  }

  /** Forgets a topic that is being deleted, and its groups' offsets. Its logs go when the controller says so. */
  forgetTopic(topic: string): void {
    this.hosted.metadata.remove(topic);
    this.coordinators.onTopicDeleted(topic);
  }

  /** Does now what a leader does once this follower has lagged for too long, unless another change of the ISR is under way. */
  expireFollower(name: TopicPartition, brokerId: number): void {
    const partition = this.hosted.byName.get(name);
    if (brokerId === this.environment.brokerId) return;
    if (!partition?.isr.includes(brokerId) || partition.isLocked || partition.proposedIsr !== undefined) return;
    partition.follower(brokerId)?.restartClock(false, partition.log.logEndOffset, this.environment.context.awakeUs);
    this.services.isrWriter.propose(
      partition,
      partition.isr.filter((id) => id !== brokerId),
    );
  }

  release(): void {
    this.isHolding = false;
    for (const channel of this.channels) channel.release();
  }

  *shutDown(): Task {
    const { context } = this.environment;
    for (const port of PORTS) context.listen(undefined, port);
    for (const channel of this.channels) channel.close();
    this.coordinators.shutDown();
    this.replicas.shutDown();
    yield* context.sleep(this.logs.flushAll() - context.nowUs);
    this.logs.markCleanShutdown(this.hosted.brokerEpoch());
  }
}

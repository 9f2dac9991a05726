// A client's connections to the brokers, and the refreshing of its metadata. Follows NetworkClient.

import { assert } from "../../sim/assert.ts";
import { getOrCreate } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { type Task, wait } from "../../sim/task.ts";
import { MS, msToUs, SECOND } from "../../sim/time.ts";
import { young } from "../../sim/young.ts";
import type { ClusterLevels } from "../config/cluster-levels.ts";
import type { ClientConfig } from "../config/settings.ts";
import type { BrokerConnection } from "../protocol/connection.ts";
import type { ModelContext } from "../protocol/events.ts";
import type { LeaderAndEpoch, MetadataResponse, Request, ResponseTo } from "../protocol/messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import type { Versioned } from "../protocol/versions.ts";
import { growingBackoffUs, retryBackoffUs } from "./backoff.ts";
import { ClientNode, type NodeOptions } from "./client-node.ts";
import { ClusterMetadata } from "./cluster-metadata.ts";
import type { ClientEnvironment } from "./environment.ts";

/** The default of `metadata.recovery.rebootstrap.trigger.ms`. */
const REBOOTSTRAP_TRIGGER_US = 300 * SECOND;
const EARLY_REFRESH_US = 2 * SECOND;

/** Tasks that wait for any progress or, given a broker, for its connection to be ready or to fail once more. */
interface Waiters {
  readonly resumes: (() => void)[];
  readonly brokerId?: number;
  readonly disconnections?: number;
}

export interface NetworkClientOptions {
  readonly requestTimeoutUs: number;
  readonly maxInFlight: number;
  /** Something has happened that may let the client send more. */
  readonly onProgress: () => void;
  readonly onMetadata: () => void;
  /** A broker has no version in which some request could be sent. */
  readonly onUnsupportedVersion: () => void;
  readonly whenAwake?: NodeOptions["whenAwake"];
}

/** Stands in for a broker's id, to mean a second connection to that broker. It is its own inverse. */
export function dedicatedConnection(brokerId: number): number {
  return -2 - brokerId;
}

export class NetworkClient {
  readonly context: ModelContext;
  readonly metadata: ClusterMetadata;
  /** The latest that any broker has told of. A broker is asked only as a connection to it opens. */
  finalizedFeatures: ClusterLevels = {};
  private finalizedFeaturesEpoch = -1;
  private readonly nodes = new Map<number, ClientNode>();
  private readonly nodeOptions: NodeOptions;
  /** When the metadata is next to be fetched. A request in flight suspends this. */
  private refreshAtUs = 0;
  private lastRefreshUs = Number.MIN_SAFE_INTEGER;
  private isRefreshing = false;
  private refreshCount = 0;
  private nextReportUs = 0;
  /** Since when it has been trying for metadata in vain. */
  private wantedSinceUs: number | undefined = undefined;
  /** Tasks that wait for anything to change. */
  private readonly waiters: Waiters[] = [];
  private isBootstrapping = true;
  private readonly refresh: Timer;
  private readonly reconnect: Timer;
  /** The least time between two refreshes. It grows while they fail or bring no news. */
  private backoffUs: number;
  private fruitlessRefreshes = 0;
  private readonly fixedStart: number;

  constructor(
    private readonly environment: ClientEnvironment<ClientConfig>,
    private readonly options: NetworkClientOptions,
  ) {
    const { context, config, bootstrapBrokers } = environment;
    this.context = context;
    this.metadata = new ClusterMetadata(bootstrapBrokers, environment);
    this.backoffUs = retryBackoffUs(config);
    this.fixedStart = context.random("metadata").below(1 << 30);
    this.refresh = context.after(0, () => this.advance(), "chore");
    this.reconnect = context.timer(() => this.advance());
    this.nodeOptions = {
      requestTimeoutUs: options.requestTimeoutUs,
      maxInFlight: options.maxInFlight,
      whenAwake: options.whenAwake,
      onUnsupportedVersion: options.onUnsupportedVersion,
      onApiVersions: ({ finalizedFeatures, finalizedFeaturesEpoch }) => {
        if (finalizedFeaturesEpoch <= this.finalizedFeaturesEpoch) return;
        this.finalizedFeatures = finalizedFeatures;
        this.finalizedFeaturesEpoch = finalizedFeaturesEpoch;
      },
      onProgress: () => this.advance(),
      onDisconnect: () => {
        this.requestMetadataUpdate();
        this.advance();
      },
    };
  }

  /**
   * The connection, if a request may be sent on it now. Otherwise this starts connecting, and
   * `onProgress` is called when it is worth asking again. A due metadata request goes before all others.
   */
  ready(brokerId: number): BrokerConnection | undefined {
    const node = this.node(brokerId);
    if (node.canSend) return this.isRefreshDue ? undefined : node.connection;
    node.connectIfAllowed();
    if (node.isBackingOff) this.reconnect.setNoLaterThan(node.retryAtUs);
    return undefined;
  }

  /** Waits for the connection, and makes one attempt. Returns undefined if the connection fails. */
  *call<R extends Request>(brokerId: number, request: R, timeoutUs?: number): Task<ResponseTo<R> | undefined> {
    const node = this.node(brokerId);
    const { disconnections } = node;
    while (this.ready(brokerId) === undefined) {
      yield* this.progressTowards(brokerId, disconnections);
      if (node.disconnections !== disconnections) return undefined;
    }
    const response = yield* wait<ResponseTo<R> | undefined>((resume) =>
      node.connection.send(request, resume, timeoutUs),
    );
    assert(response === undefined || response.api === request.api, "a request got the answer to another");
    return response;
  }

  /** The same, with whichever broker is least loaded. */
  *callAny<R extends Request>(request: R): Task<ResponseTo<R> | undefined> {
    while (this.isBootstrapping) yield* this.anyProgress();
    const node = this.leastLoadedNode();
    return node === undefined ? undefined : yield* this.call(node.connection.brokerId, request);
  }

  connection(brokerId: number): BrokerConnection {
    return this.node(brokerId).connection;
  }

  disconnect(brokerId: number): void {
    const connection = this.connection(brokerId);
    if (connection.state !== "disconnected") connection.disconnect();
  }

  *refreshMetadata(): Task {
    this.requestMetadataUpdate();
    for (const { refreshCount } = this; refreshCount === this.refreshCount; ) yield* this.anyProgress();
  }

  /** Takes up the leader that a broker named when it refused a request. */
  learnLeader(partition: TopicPartition, leader: LeaderAndEpoch | undefined): void {
    if (leader !== undefined && this.metadata.learnLeader(partition, leader)) this.options.onMetadata();
  }

  requestMetadataUpdate(): void {
    const earliestUs = this.lastRefreshUs + this.backoffUs;
    if (this.isRefreshing || this.isRefreshDue || earliestUs >= this.refreshAtUs) return;
    this.refreshAtUs = earliestUs;
    this.refresh.setAt(earliestUs);
  }

  private get isRefreshDue(): boolean {
    return !this.isRefreshing && this.refreshAtUs <= this.environment.context.nowUs;
  }

  private node(brokerId: number): ClientNode {
    return getOrCreate(this.nodes, brokerId, this.newNode);
  }

  private readonly newNode = young(
    (id: number): ClientNode =>
      new ClientNode(this.environment, id < 0 ? dedicatedConnection(id) : id, this.nodeOptions),
  );

  private anyProgress(): Task {
    return wait((resume) => this.waiters.push({ resumes: [resume] }));
  }

  /** Calls that wait for one connection share a place, so that a long queue of them costs no more than one. */
  private progressTowards(brokerId: number, disconnections: number): Task {
    return wait((resume) => {
      const last = this.waiters.at(-1);
      if (last?.brokerId === brokerId && last.disconnections === disconnections) last.resumes.push(resume);
      else this.waiters.push({ resumes: [resume], brokerId, disconnections });
    });
  }

  private wakeUp(waiters: Waiters): void {
    const { resumes, brokerId, disconnections } = waiters;
    const isStuck = (): boolean =>
      brokerId !== undefined && this.node(brokerId).disconnections === disconnections && !this.ready(brokerId);
    while (resumes.length > 0 && !isStuck()) resumes.shift()?.();
    if (resumes.length > 0) this.waiters.push(waiters);
  }

  private advance(): void {
    if (this.isRefreshDue) this.tryRefresh();
    if (this.waiters.length > 0) for (const waiters of this.waiters.splice(0)) this.wakeUp(waiters);
    this.options.onProgress();
  }

  private tryRefresh(): void {
    const { config, switches } = this.environment;
    if (config["metadata.recovery.strategy"] === "rebootstrap") this.rebootstrapIfStuck();
    else if (switches.rebootstrap) this.reportIfStuck();
    const node = this.leastLoadedNode();
    if (node === undefined || !node.canSend) {
      const isConnecting = this.metadata.brokerIds.some(
        (id) => this.node(id).connection.state === "connecting" && !this.avoids(this.node(id)),
      );
      if (!(isConnecting && switches.oneMetadataConnectAtATime)) node?.connectIfAllowed();
      this.refresh.setIn(Math.max(10 * MS, msToUs(this.environment.config["reconnect.backoff.ms"])));
      return;
    }
    assert(!this.isRefreshing, "a client has two requests for metadata in flight");
    this.isRefreshing = true;
    const topics = [...this.metadata.topics.keys()];
    node.connection.send({ api: "Metadata", topics, allowAutoTopicCreation: true }, (response) =>
      this.accept(response, topics.length, node.connection.newest("Metadata")),
    );
  }

  private get areAllBackingOff(): boolean {
    return this.metadata.brokerIds.every((brokerId) => this.node(brokerId).isBackingOff);
  }

  private reportIfStuck(): void {
    const { context, bootstrapBrokers } = this.environment;
    if (context.nowUs < this.nextReportUs || !this.areAllBackingOff) return;
    if (bootstrapBrokers.every((brokerId) => this.metadata.brokerIds.includes(brokerId))) return;
    this.nextReportUs = context.nowUs + SECOND;
    context.emit({ kind: "rebootstrap-declined" });
  }

  private rebootstrapIfStuck(): void {
    const { context, switches, bootstrapBrokers } = this.environment;
    this.wantedSinceUs ??= context.nowUs;
    const isOverdue = switches.rebootstrap && context.nowUs - this.wantedSinceUs > REBOOTSTRAP_TRIGGER_US;
    if (isOverdue) this.wantedSinceUs = context.nowUs;
    if (!isOverdue && !this.areAllBackingOff) return;
    context.probe("client-back-to-bootstrap");
    this.metadata.brokerIds = bootstrapBrokers;
  }

  private accept(response: MetadataResponse | undefined, topicCount: number, request: Versioned): void {
    const { context, config } = this.environment;
    this.isRefreshing = false;
    if (context.nowUs - this.lastRefreshUs >= msToUs(config["metadata.max.age.ms"])) this.fruitlessRefreshes = 0;
    this.lastRefreshUs = context.nowUs;
    // A broker that has yet to hear from the controller knows of no brokers, not even itself.
    const isUsable = response !== undefined && response.brokers.length > 0;
    const isComplete = isUsable && topicCount === this.metadata.topics.size && !this.mustAskAgain(response);
    if (isUsable && this.metadata.update(response, request)) this.fruitlessRefreshes = 0;
    this.backoffUs = Math.max(MS, growingBackoffUs(this.environment, Math.max(0, this.fruitlessRefreshes++ - 1)));
    const maxAgeUs = msToUs(config["metadata.max.age.ms"]);
    const ageUs = context.buggify("early-metadata-refresh") ? Math.min(maxAgeUs, EARLY_REFRESH_US) : maxAgeUs;
    this.refreshAtUs = context.nowUs + Math.max(this.backoffUs, isComplete ? ageUs : 0);
    this.refresh.setAt(this.refreshAtUs);
    if (!isUsable) return;
    if (this.isBootstrapping) {
      // A bootstrap address is not known to be any broker's, so its connection is never used again.
      for (const { connection } of this.nodes.values()) connection.close();
      this.isBootstrapping = false;
    }
    this.refreshCount++;
    this.wantedSinceUs = undefined;
    this.options.onMetadata();
  }

  private mustAskAgain({ topics }: MetadataResponse): boolean {
    const { refreshWhileLeaderless, idlePartitionNeedsNoLeader } = this.environment.switches;
    if (idlePartitionNeedsNoLeader && !refreshWhileLeaderless) return false;
    return topics.some(
      ({ error, partitions }) => error !== "NONE" || partitions.some((partition) => partition.error !== "NONE"),
    );
  }

  private avoids(node: ClientNode): boolean {
    return this.environment.switches.metadataAvoidsFailingNodes && node.hasFailed;
  }

  private leastLoadedNode(): ClientNode | undefined {
    const { context, switches } = this.environment;
    const { brokerIds } = this.metadata;
    const start = switches.randomMetadataNode ? context.random("metadata").below(brokerIds.length) : this.fixedStart;
    const nodes = brokerIds.map((_, index) => this.node(brokerIds[(start + index) % brokerIds.length] as number));
    const usable = nodes.filter((node) => !node.isBackingOff);
    const load = (node: ClientNode): number => node.connection.inFlightCount;
    const idle = usable.find((node) => node.canSend && load(node) === 0);
    if (idle !== undefined || !switches.leastLoadedPrefersConnected) return idle ?? least(usable, load);
    return (
      least(
        usable.filter((node) => node.canSend),
        load,
      ) ??
      usable.findLast((node) => node.isPreparing && !this.avoids(node)) ??
      least(
        usable.filter((node) => node.connection.state === "disconnected"),
        (node) => node.lastAttemptUs,
      ) ??
      usable.findLast((node) => node.isPreparing)
    );
  }
}

function least<T>(items: readonly T[], measure: (item: T) => number): T | undefined {
  return items.reduce<T | undefined>(
    (best, item) => (best === undefined || measure(item) < measure(best) ? item : best),
    undefined,
  );
}

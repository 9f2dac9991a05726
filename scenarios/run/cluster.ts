// The hosts of one run: ZooKeeper or the controllers, the brokers, the applications and the operator's machine.

import type { Admin } from "../../model/admin/admin.ts";
import { KRaftAdmin } from "../../model/admin/kraft-admin.ts";
import { ZkAdmin } from "../../model/admin/zk-admin.ts";
import type { Broker } from "../../model/broker/broker.ts";
import { ZkBroker } from "../../model/broker/zk-broker.ts";
import { ProducerUsage, Usage } from "../../model/capacity/usage.ts";
import type { Profile } from "../../model/config/profile.ts";
import { Announcer } from "../../model/kraft/announcer.ts";
import { RaftInvariants } from "../../model/kraft/invariants.ts";
import { KRaftNode } from "../../model/kraft/node.ts";
import { standAtFirstStart } from "../../model/kraft/quorum-state.ts";
import { exitIfUnwritable } from "../../model/log/log-directory.ts";
import { METADATA_PARTITION, nodeHost, ZOOKEEPER_HOST } from "../../model/protocol/names.ts";
import { CoordinatorInvariants } from "../../model/replica/coordinator-invariants.ts";
import { startingSettings } from "../../model/replica/environment.ts";
import { ZkClient } from "../../model/zookeeper/client.ts";
import { ZooKeeperServer } from "../../model/zookeeper/server.ts";
import { present } from "../../sim/assert.ts";
import { getOrCreate, uniform } from "../../sim/collections.ts";
import type { Program } from "../../sim/context.ts";
import { checkHeap } from "../../sim/heap.ts";
import { Simulation } from "../../sim/simulation.ts";
import { spawn, type Task } from "../../sim/task.ts";
import { SECOND } from "../../sim/time.ts";
import type { Tracer } from "../../sim/trace.ts";
import { young } from "../../sim/young.ts";
import type { PhaseEvent, RunContext, RunEvent } from "../../spec/history/events.ts";
import { DATABASE_HOST } from "../../spec/history/faults.ts";
import { History } from "../../spec/history/history.ts";
import { Hosts } from "../faults/hosts.ts";
import { Injector } from "../faults/injector.ts";
import { Supervisor } from "../faults/supervisor.ts";
import { needsDatabase } from "../plan/consumer-plan.ts";
import { OPERATOR_HOST, type Plan } from "../plan/plan.ts";
import { type Installation, identityOf } from "../plan/server-plan.ts";
import { ConsumingApplication } from "../workloads/consuming.ts";
import { runDatabase } from "../workloads/database.ts";
import type { ApplicationEnvironment } from "../workloads/environment.ts";
import { ProducingApplication } from "../workloads/producing.ts";
import { digestEvent } from "./digest.ts";
import type { DrivenCluster } from "./driven-cluster.ts";
import { StartingState } from "./starting-state.ts";

const OPERATOR_SESSION_US = 30 * SECOND;

export interface Watcher {
  /** Sees each event once the history has taken it in. */
  observe(event: RunEvent, node: string, cluster: Cluster): void;
  observeProbe?(name: string, node: string, subject: string | undefined, cluster: Cluster): void;
  observeSent?(api: string, isRequest: boolean, sender: string, cluster: Cluster): void;
  /** Sees each message that a `delay` holds, perhaps more than once. */
  observeHeld?(api: string, isRequest: boolean, sender: string, cluster: Cluster): void;
  /** Sees each message that arrives after its sender has given up the connection. */
  observeLate?(api: string, sender: string, sentUs: number, cluster: Cluster): void;
  /** Sees the clock after each jump in an idle stretch. */
  observeSkip?(cluster: Cluster): void;
}

/** Neither changes the run. */
export interface Observers {
  readonly tracer?: Tracer<RunEvent> | undefined;
  readonly watcher?: Watcher | undefined;
}

/** For a run with real programs in it. */
export interface ExternalPrograms {
  /** By host. Each external client needs one. One for an application takes its place, and one for the database runs beside it. */
  readonly programs: ReadonlyMap<string, Program<RunEvent>>;
  readonly history?: History;
}

export class Cluster implements DrivenCluster {
  readonly history: History;
  readonly simulation: Simulation<RunEvent>;
  readonly hosts: Hosts;
  readonly injector = new Injector(this);
  readonly startingState = new StartingState(this);
  /** Each application's and each server's latest process. */
  readonly producers = new Map<string, ProducingApplication>();
  readonly consumers = new Map<string, ConsumingApplication>();
  readonly servers = new Map<string, { readonly broker: Broker | undefined }>();
  readonly installed = new Map<string, Installation>();
  /** What each broker has done. It is counted only with the capacity model. */
  readonly usage = new Map<string, Usage>();
  /** The same, as it stood at healing. */
  usageUnderLoad: ReadonlyMap<string, Usage> = new Map();
  readonly produced = new ProducerUsage();
  producedUnderLoad = this.produced;
  /** The hosts that the brokers and the applications depend on. */
  readonly backends: readonly string[];
  phase: PhaseEvent["phase"] | "start-up" = "start-up";
  originUs = 0;
  /**
   * No record falls due before this. With the capacity model it is when the cluster came up, since making
   * up for the start-up would be a burst that shows in the metrics.
   */
  firstDueUs = 0;
  readonly operator: RunContext;
  private readonly nodes = new Map<string, Supervisor>();

  constructor(
    readonly plan: Plan,
    { tracer, watcher }: Observers,
    { programs, history: given }: ExternalPrograms = { programs: new Map() },
  ) {
    const { seed, maxEvents, buggify, network, disk, switches } = plan;
    const { injector, startingState } = this;
    const history = given ?? new History();
    this.history = history;
    const observer = (event: RunEvent, node: string, timeUs: number): void => {
      // Whoever brings a history also keeps the run within its memory.
      if (given === undefined) checkHeap();
      history.add(event, node, timeUs);
      injector.observe(event, node);
      startingState.observe(event);
      watcher?.observe(event, node, this);
    };
    this.simulation = new Simulation({ seed, maxEvents, buggify, network, disk, observer, digestEvent, tracer });
    if (watcher !== undefined) this.watch(watcher);
    const nameOf = ({ name }: { readonly name: string }): string => name;
    const hasDatabase = needsDatabase(plan);
    const brokers = plan.brokers.map(nameOf).sort();
    const metadata = switches.kraft ? plan.voterIds.map(nodeHost) : [ZOOKEEPER_HOST];
    this.backends = [...metadata.filter((name) => !brokers.includes(name)), ...(hasDatabase ? [DATABASE_HOST] : [])];
    this.hosts = new Hosts(
      history,
      brokers,
      [...plan.producers, ...plan.consumers, ...plan.externalClients].map(nameOf),
      this.backends,
      metadata,
    );

    this.addServers();
    const bootstrapBrokers = plan.brokers.map(({ id }) => id);
    const environment = (context: RunContext, profile: Profile): ApplicationEnvironment => ({
      context,
      switches: profile.switches,
      apiRanges: profile.apiRanges,
      codecs: plan.codecs,
      isTimed: plan.costs !== undefined,
      produced: this.produced,
      bootstrapBrokers,
      plugins: plan.plugins,
      originUs: this.originUs,
      firstDueUs: this.firstDueUs,
      nextSendId: () => history.sends.count,
      originOf: (sendId) => history.sends.originOf(sendId),
    });
    for (const each of plan.producers)
      this.add(
        each.name,
        programs.get(each.name) ??
          ((context) =>
            this.producers.set(each.name, new ProducingApplication(environment(context, each.profile), each))),
      );
    for (const each of plan.consumers)
      this.add(
        each.name,
        programs.get(each.name) ??
          ((context) =>
            this.consumers.set(each.name, new ConsumingApplication(environment(context, each.profile), each))),
      );
    for (const { name } of plan.externalClients) this.add(name, present(programs.get(name), `the program of ${name}`));
    if (hasDatabase)
      this.add(DATABASE_HOST, (context) => {
        runDatabase(context);
        programs.get(DATABASE_HOST)?.(context);
      });
    const operator = this.simulation.addHost(OPERATOR_HOST, () => undefined);
    operator.start();
    this.operator = present(operator.process, "the operator's process");
  }

  node(name: string): Supervisor {
    return present(this.nodes.get(name), name);
  }

  /** Runs one of Kafka's command-line tools, with connections of its own. */
  administer<T>(command: (admin: Admin) => Task<T>, done?: (result: T) => void): void {
    const { operator, plan } = this;
    const admin = plan.switches.kraft
      ? new KRaftAdmin(operator, plan.voterIds)
      : new ZkAdmin(operator, new ZkClient(operator, { sessionTimeoutUs: OPERATOR_SESSION_US }), plan.switches);
    spawn(command(admin), (result) => {
      admin.close();
      done?.(result);
    });
  }

  private watch(watcher: Watcher): void {
    const { network } = this.simulation;
    const apiOf = (message: unknown): string => (message as { api: string }).api;
    this.simulation.onProbe = young((name, node, subject): void => watcher.observeProbe?.(name, node, subject, this));
    network.onSent = young((message, isRequest, sender): void =>
      watcher.observeSent?.(apiOf(message), isRequest, sender, this),
    );
    network.onHeld = young((message, isRequest, sender): void =>
      watcher.observeHeld?.(apiOf(message), isRequest, sender, this),
    );
    network.onLateArrival = young((message, sender, sentUs): void =>
      watcher.observeLate?.(apiOf(message), sender, sentUs, this),
    );
  }

  private addServers(): void {
    const { brokers, controllers, voterIds, levels, switches, zookeeperTickUs, codecs, costs } = this.plan;
    const [invariants, announcer] = [new RaftInvariants(voterIds), new Announcer()];
    const coordinatorInvariants = new CoordinatorInvariants();
    if (!switches.kraft) this.add(ZOOKEEPER_HOST, (context) => new ZooKeeperServer(context, zookeeperTickUs));
    for (const server of [...controllers, ...brokers]) {
      const { id: brokerId, name } = server;
      const capacity = costs && { costs, usage: getOrCreate(this.usage, name, () => new Usage()) };
      const program: Program<RunEvent> = (context) => {
        if (exitIfUnwritable(context)) return;
        const { profile, config, properties } = this.installed.get(name) ?? server;
        const environment = {
          context,
          brokerId,
          properties: new Map([...identityOf(server, this.plan), ...properties]),
          codecs,
          capacity,
          coordinatorInvariants,
          ...startingSettings(brokerId, profile, config, levels),
        };
        this.servers.set(
          name,
          switches.kraft
            ? new KRaftNode(uniform({ ...environment, voterIds, invariants, announcer }))
            : new ZkBroker(environment),
        );
      };
      this.installed.set(name, server);
      this.add(name, program, voterIds.includes(brokerId) ? METADATA_PARTITION : undefined);
      this.node(name).host.disk.sizeBytes = server.diskBytes;
      this.node(name).isEphemeral = server.isEphemeral;
      if (brokerId === voterIds[0])
        standAtFirstStart(this.node(name).host.disk.directory(METADATA_PARTITION), brokerId);
    }
  }

  private add(name: string, program: Program<RunEvent>, sparedDirectory?: string): void {
    this.nodes.set(name, new Supervisor(this.simulation, this.simulation.addHost(name, program), sparedDirectory));
  }
}

// The phases of a run: start-up, load and faults, healing, settling, and the final read.

import type { Admin } from "../../model/admin/admin.ts";
import { Usage } from "../../model/capacity/usage.ts";
import type { NewTopic } from "../../model/protocol/admin-messages.ts";
import { isInternal } from "../../model/protocol/names.ts";
import type { Task } from "../../sim/task.ts";
import { MS, SECOND } from "../../sim/time.ts";
import type { PhaseEvent } from "../../spec/history/events.ts";
import type { PartitionHistory } from "../../spec/history/partition-history.ts";
import { OPERATOR_HOST, type Plan } from "../plan/plan.ts";
import type { Cluster } from "./cluster.ts";
import type { DrivenCluster } from "./driven-cluster.ts";
import { readFinalLogs } from "./final-read.ts";
import { type ClientControl, settle } from "./settle.ts";
import { StartUpError, startUpCauses } from "./start-up-causes.ts";
import { type Steps, until } from "./steps.ts";

const START_UP_LIMIT_US = 600 * SECOND;
/** A start-up longer than this does not come out of the scenario's duration. */
const QUICK_START_US = 1 * SECOND;
/** Past either size, topics are created many at once. One at a time, they would take longer than the scenario. */
const VERY_LARGE = { brokers: 100, partitions: 10_000 };
const PARTITIONS_AT_ONCE = 2000;
const MOST_TOOLS = 500;

export function* runPhases(cluster: Cluster, clients: ClientControl): Steps {
  yield* startUp(cluster);
  yield* runAfterStartUp(cluster, clients);
}

export function* runAfterStartUp(cluster: Cluster, clients: ClientControl): Steps {
  yield beginLoad(cluster);
  cluster.usageUnderLoad = new Map(Array.from(cluster.usage, ([name, usage]) => [name, { ...usage }]));
  cluster.producedUnderLoad = { ...cluster.produced };
  heal(cluster);
  clients.afterHealing?.();
  yield* settle(cluster, clients);
  clients.beforeFinalRead?.();
  enter(cluster, "final-read");
  yield* readFinalLogs(cluster);
  enter(cluster, "end");
}

export function enter(cluster: DrivenCluster, phase: PhaseEvent["phase"]): void {
  cluster.phase = phase;
  cluster.simulation.emit({ kind: "phase", phase }, OPERATOR_HOST);
}

/** Returns the last instant of the load. */
export function beginLoad(cluster: Cluster): number {
  const { nowUs } = cluster.simulation.scheduler;
  cluster.firstDueUs = cluster.plan.costs === undefined ? 0 : nowUs;
  for (const usage of cluster.usage.values()) Object.assign(usage, new Usage());
  return setGoing(cluster, originAfter(nowUs));
}

/** Sets the clients and faults going. Returns the last instant of the load. */
export function setGoing(cluster: DrivenCluster, originUs: number): number {
  const { plan, simulation, injector } = cluster;
  const { scheduler } = simulation;
  cluster.originUs = originUs;
  enter(cluster, "faults");
  for (const { name } of plan.externalClients) cluster.node(name).launch();
  for (const { name, startUs } of [...plan.consumers, ...plan.producers]) {
    scheduler.timer(() => cluster.node(name).launch()).setAt(originUs + Math.min(startUs, plan.loadUs));
  }
  injector.arm(plan.faults);
  return Math.max(originUs + plan.loadUs - 1, scheduler.nowUs);
}

function originAfter(startUpUs: number): number {
  return startUpUs > QUICK_START_US ? Math.ceil(startUpUs / SECOND) * SECOND : 0;
}

export function heal(cluster: Cluster): void {
  enter(cluster, "heal");
  cluster.startingState.heal();
  cluster.injector.heal();
}

export function* startUp(cluster: Cluster): Steps {
  yield* comeUp(cluster, (what) => {
    const failure = `the cluster did not start: after ${START_UP_LIMIT_US / SECOND} s it was still waiting for ${what}.`;
    const causes = startUpCauses(cluster, (other) => comeUp(other, () => new StartUpError()));
    return new StartUpError([failure, ...causes].join(" "));
  });
}

function* comeUp(cluster: Cluster, failure: (awaited: string) => Error): Steps {
  const { plan, history, startingState } = cluster;
  const waitFor = (what: string, condition: () => boolean): Steps =>
    awaitStartUp(cluster, condition, () => failure(what));
  for (const name of cluster.backends) cluster.node(name).launch();
  for (const [index, { name }] of plan.brokers.entries()) {
    cluster.node(name).launch();
    if (index === 0 && !plan.switches.kraft) yield* waitFor("a controller", () => history.controller !== undefined);
  }
  let isUp = false;
  if (plan.switches.kraft && !plan.switches.raftAnnouncesCommits)
    cluster.administer((admin) => hurry(admin, () => isUp));
  yield* waitFor("its brokers", () => history.startedBrokers.size === plan.brokers.length);
  const topics = startingState.prepareTopics();
  const toolCount = toolsToCreateTopics(plan);
  for (let tool = 0; tool < toolCount; tool++) {
    const share = topics.filter((_, index) => index % toolCount === tool);
    cluster.administer((admin) => createTopics(admin, share));
  }
  let laggard: PartitionHistory | undefined;
  const areAllCreated = (): boolean => {
    if (laggard !== undefined && !startingState.isCreated(laggard)) return false;
    laggard = [...history.allPartitions.values()].findLast((each) => !startingState.isCreated(each));
    return laggard === undefined;
  };
  yield* waitFor(
    "its topics",
    () => topics.findLast(({ name }) => history.partitionsOf(name).length === 0) === undefined && areAllCreated(),
  );
  yield* startingState.reach(waitFor);
  isUp = true;
}

function* awaitStartUp({ simulation }: Cluster, condition: () => boolean, failure: () => Error): Steps {
  if (!(yield* until(simulation.scheduler, condition, 2 * MS, START_UP_LIMIT_US))) throw failure();
}

/** Before KIP-1166 a broker hears of a commit only with the next record, so each step of the start-up could take half a second. */
function* hurry(admin: Admin, isDone: () => boolean): Task {
  while (admin.touch !== undefined && !isDone()) yield* admin.touch();
}

function toolsToCreateTopics({ brokers, topics }: Plan): number {
  const partitionCount = topics.reduce((sum, { name, partitions }) => sum + (isInternal(name) ? 0 : partitions), 0);
  if (brokers.length <= VERY_LARGE.brokers && partitionCount <= VERY_LARGE.partitions) return 1;
  return Math.min(topics.length, MOST_TOOLS, Math.ceil((topics.length * PARTITIONS_AT_ONCE) / partitionCount));
}

function* createTopics(admin: Admin, topics: readonly NewTopic[]): Task {
  for (const topic of topics) yield* admin.createTopic(topic);
}

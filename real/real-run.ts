// Takes a scenario through the simulator's phases on real Kafka, and has the same judge rule on what happened.

import { join } from "node:path";
import type { TopicAssignment } from "../model/protocol/admin-messages.ts";
import { brokerHost, NO_BROKER, type TopicPartition } from "../model/protocol/names.ts";
import { OPERATOR_HOST, type Plan, planOf } from "../scenarios/plan/plan.ts";
import type { DrivenCluster } from "../scenarios/run/driven-cluster.ts";
import { enter, setGoing } from "../scenarios/run/phases.ts";
import { settle } from "../scenarios/run/settle.ts";
import { simulate } from "../scenarios/run/simulate.ts";
import { termsOf } from "../scenarios/run/terms-of-plan.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { MS, SECOND } from "../sim/time.ts";
import { Java } from "./jvm/java.ts";
import type { OnProgress } from "./jvm/kafka-jars.ts";
import { withWorkspace } from "./jvm/workspace.ts";
import type { Entry } from "./monitors/unobserved.ts";
import { RealCluster, type Stall, type StartUp } from "./real-cluster.ts";
import { startUp } from "./start-up.ts";

/** A process that stands still for longer than this has had a fault that the scenario does not name. */
export const MOST_STALL_US: number = 250 * MS;
/** A record or a commit may still be on its way when all looks settled. */
const SECOND_LOOK_US = 100 * MS;
/** A JVM that healing restarts takes longer to come back than a simulated process does. */
const EXTRA_SETTLE_US = 20 * SECOND;
const FINAL_READ_LIMIT_US = 10 * SECOND;
/** A leader can be changing just as it is read, so a partition gets a few tries. */
const FINAL_READ_ATTEMPTS = 3;

export interface RealRunOptions {
  /** Called when the run ends, however it ends, with the file that has the log of every process. That is then removed. */
  readonly onJournal?: ((file: string) => void) | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: OnProgress | undefined;
}

export interface RealRun {
  /** As it stood at the end, with its history. */
  readonly cluster: DrivenCluster;
  readonly entries: readonly Entry[];
  readonly startUps: readonly StartUp[];
  /** Those since the scenario began. */
  readonly stalls: readonly Stall[];
}

/** Takes a scenario in canonical form that has no obstacle. Every process, port and folder is gone when it ends, however it ends. */
export async function runOnKafka(scenario: Scenario, options: RealRunOptions = {}): Promise<RealRun> {
  const { onJournal, signal, onProgress } = options;
  const plan = planOf(scenario, {});
  const java = new Java(plan.switches.kraft ? "kraft" : "zookeeper", onProgress);
  const placements = placementsIn(plan);
  const processes = [...plan.installations, ...plan.producers, ...plan.consumers];
  return withWorkspace(signal, async (workspace) => {
    await java.prepare([plan.release, ...processes.map(({ profile }) => profile.release)], workspace);
    const journal = join(workspace.folder, "journal");
    const cluster = new RealCluster(scenario, plan, placements, java, workspace, journal);
    try {
      await runPhases(cluster, onProgress);
    } finally {
      await cluster.close().finally(() => onJournal?.(journal));
    }
    await java.archiveClasses(workspace);
    const { entries, startUps, stalls, originUs } = cluster;
    return { cluster, entries, startUps, stalls: stalls.filter(({ timeUs }) => timeUs > originUs) };
  });
}

/** By topic, where the simulated run first put each partition's replicas. */
function placementsIn(plan: Plan): Map<string, TopicAssignment> {
  const placements = new Map<string, TopicAssignment>();
  for (const { event } of simulate(plan, {}).cluster.history.all("assignment")) {
    const known = placements.get(event.topic) ?? [];
    placements.set(event.topic, [...known, ...event.replicas.slice(known.length)]);
  }
  return placements;
}

async function runPhases(cluster: RealCluster, onProgress: OnProgress | undefined): Promise<void> {
  const { plan, simulation, injector } = cluster;
  const { scheduler } = simulation;
  const seconds = (spanUs: number): number => Math.floor(spanUs / SECOND);
  onProgress?.("Starting the cluster");
  await startUp(cluster);

  const endUs = setGoing(cluster, scheduler.nowUs);
  const heal = (): void => {
    enter(cluster, "heal");
    injector.heal();
  };
  scheduler.timer(heal).setAt(endUs);
  while (!(await cluster.runUntil(() => cluster.phase === "heal", SECOND / 4)))
    onProgress?.("Running the scenario", `${seconds(scheduler.nowUs - cluster.originUs)} of ${seconds(plan.loadUs)} s`);

  const terms = termsOf(plan);
  const clients = { terms: () => terms, secondLookUs: SECOND_LOOK_US, extraSettleUs: EXTRA_SETTLE_US };
  for (const timeUs of settle(cluster, clients)) {
    onProgress?.("Healing, and waiting for the cluster to settle", `${seconds(scheduler.nowUs - endUs)} s`);
    await cluster.runUntil(() => scheduler.nowUs >= timeUs);
  }

  enter(cluster, "final-read");
  await readFinalLogs(cluster);
  enter(cluster, "end");
}

async function readFinalLogs(cluster: RealCluster): Promise<void> {
  for (let attempt = 0; attempt < FINAL_READ_ATTEMPTS; attempt++) {
    const unread = [...cluster.history.partitions.values()].filter(
      ({ finalLog, actingLeader }) => finalLog === undefined && actingLeader !== undefined,
    );
    let readingCount = unread.length;
    for (const { name } of unread)
      readFinalLog(cluster, name).then(
        () => readingCount--,
        (error) => cluster.fail(error),
      );
    await cluster.runUntil(() => readingCount === 0, FINAL_READ_LIMIT_US);
  }
}

/** A consumer asks for the partition's offsets. The batches come from the leader's files, since a consumer sees no markers. */
async function readFinalLog(cluster: RealCluster, partition: TopicPartition): Promise<void> {
  const { history, servers } = cluster;
  const ask = (level: string): Promise<string[]> => cluster.ask(["offsets", partition, level]);
  const stable = history.sends.transactions.length > 0 ? await ask("read_committed") : [];
  const [error, start, end] = await ask("read_uncommitted");
  const { state, finalLog } = history.partition(partition);
  const brokerId = state?.leader ?? NO_BROKER;
  const stored = servers.brokers.get(brokerHost(brokerId))?.read(partition, Number(start));
  if (error !== "NONE" || stored === undefined || finalLog !== undefined || cluster.phase === "end") return;
  // Retention and compaction go on, so the history must hear of all that they removed before the files were read.
  cluster.readJournal();
  servers.noteCompaction(partition);
  const logStartOffset = Math.max(Number(start), stored.baseOffset);
  const highWatermark = Math.max(Number(end), logStartOffset);
  const batches = stored.batches.filter(({ lastOffset }) => lastOffset < highWatermark);
  const lastStableOffset = stable[0] === "NONE" ? Math.max(Number(stable[2]), logStartOffset) : undefined;
  cluster.emit(
    { kind: "final-log", partition, brokerId, logStartOffset, highWatermark, lastStableOffset, batches },
    OPERATOR_HOST,
  );
}

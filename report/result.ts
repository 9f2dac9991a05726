// Runs one scenario. The result is a pure function of the scenario and the options.

import type { Release } from "../model/config/releases.ts";
import type { Plugins } from "../model/producer/plugins.ts";
import type { UnfiredFault } from "../scenarios/faults/injector.ts";
import { planOf } from "../scenarios/plan/plan.ts";
import type { Undecided } from "../scenarios/plan/review.ts";
import type { Cluster } from "../scenarios/run/cluster.ts";
import { noVerdict, simulate } from "../scenarios/run/simulate.ts";
import { canonicalOverrides, type Overrides, withOverrides } from "../scenarios/schema/overrides.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { canonicalScenario } from "../scenarios/schema/schema.ts";
import { HeapFullError } from "../sim/heap.ts";
import { MS } from "../sim/time.ts";
import type { Tracer } from "../sim/trace.ts";
import type { Deliveries } from "../spec/detect/delivery.ts";
import type { AnomalyKind } from "../spec/detect/instances.ts";
import { stallsOf } from "../spec/detect/outage.ts";
import type { RunEvent } from "../spec/history/events.ts";
import type { History } from "../spec/history/history.ts";
import type { Send } from "../spec/history/send.ts";
import { isBroken } from "../spec/judge/ruling.ts";
import type { Terms } from "../spec/judge/terms.ts";
import { type AnomalyGroup, type Judgement, judgeRun } from "../spec/judgement.ts";
import { type Anomaly, anomalyOf } from "./anomaly.ts";
import { disruptionOf, type FailedSends, type LongestOutage } from "./disruption.ts";
import { type Inspection, Inspector } from "./inspection/inspector.ts";
import { type Metrics, metricsOf } from "./metrics/metrics.ts";
import { type StoryStep, tellStory } from "./narrator/story.ts";
import { notesOn } from "./notes.ts";
import { type OnRunProgress, progressWatcher } from "./progress.ts";
import { undecidedIn } from "./undecided.ts";

export { SimulationError } from "../scenarios/run/simulate.ts";

export interface RunOptions extends Overrides {
  /** Partitioners, interceptors and serializers that the scenario's config names. */
  readonly plugins?: Plugins | undefined;
  /** Receives the full trace. It does not change the run. */
  readonly tracer?: Tracer<RunEvent> | undefined;
  /** Called now and then during a long run. It does not change the run either. */
  readonly onProgress?: OnRunProgress | undefined;
}

export interface RecordCounts {
  readonly sent: number;
  readonly acked: number;
  /** Reported as failed. Some of these may be in the log. */
  readonly failed: number;
  /** Counted once for each time that a consumer gets one. */
  readonly read: number;
}

export interface RunResult {
  /** The scenario as it was run, with the options' overrides in it. */
  readonly scenario: Scenario;
  readonly release: Release;
  readonly seed: number;
  readonly digest: string;
  readonly anomalies: readonly Anomaly[];
  /** The kinds found that the scenario does not expect. */
  readonly unexpected: readonly AnomalyKind[];
  /** What the run was meant to examine, and did not or could not. */
  readonly undecided: readonly Undecided[];
  /** For clients that were seen only on the wire: what that cannot show. It casts no doubt on the rest. */
  readonly unobserved?: readonly Undecided[];
  readonly records: RecordCounts;
  /** By error. Kafka may fail a send, so these are no anomaly. */
  readonly failedSends: readonly FailedSends[];
  /** Absent if no client was held up for as long as a second. It is an anomaly only if it is longer than `maxOutage`. */
  readonly longestOutage: LongestOutage | undefined;
  readonly delivery: Deliveries;
  /** The model's figures, and no forecast for any hardware. One that has nothing to measure is left out. */
  readonly metrics: Metrics;
  /** One for each of the scenario's `inspect`. */
  readonly inspections: readonly Inspection[];
  /** How the main anomaly came about; with none, what the faults did. */
  readonly story: readonly StoryStep[];
  /** The anomaly that the story is about. */
  readonly storyOf: AnomalyKind | undefined;
  readonly unfiredFaults: readonly UnfiredFault[];
  readonly notes: readonly string[];
  readonly events: number;
  readonly simulatedMs: number;
}

/** Throws ScenarioError for bad input, and SimulationError for a run that cannot be judged. */
export function runScenario(input: Scenario, options: RunOptions = {}): RunResult {
  const scenario = withOverrides(canonicalScenario(input), canonicalOverrides(options));
  const plan = planOf(scenario, options.plugins ?? {});
  const inspector = new Inspector();
  const watcher = options.onProgress && progressWatcher(options.onProgress);
  const { cluster, terms } = simulate(plan, { tracer: options.tracer, watcher }, (...run) =>
    inspector.withStops(...run),
  );
  try {
    return resultOf(scenario, cluster, terms, judgeRun(cluster.history, terms), inspector.inspections);
  } catch (error) {
    throw error instanceof HeapFullError ? noVerdict(cluster, error) : error;
  }
}

export function resultOf(
  scenario: Scenario,
  cluster: Cluster,
  terms: Terms,
  judgement: Judgement,
  inspections: readonly Inspection[],
): RunResult {
  const { plan, history, injector } = cluster;
  const { scheduler } = cluster.simulation;
  const { anomalies, delivery, fates, judge } = judgement;
  const stalls = stallsOf(history, terms, fates, Number.POSITIVE_INFINITY);
  const { failedSends, longestOutage, evidence } = disruptionOf(judge, stalls);
  const expected = scenario.expect ?? [];
  const isAllowed = ({ example }: AnomalyGroup): number => Number(!isBroken(example));
  const unexpected = anomalies
    .filter(({ kind }) => !expected.includes(kind))
    .sort((left, right) => isAllowed(left) - isAllowed(right));
  const ranked = [...unexpected, ...expected.flatMap((kind) => anomalies.filter((group) => group.kind === kind))];
  const main = ranked[0];
  const digest = scheduler.digest.toString();
  return {
    scenario,
    release: plan.release,
    seed: plan.seed,
    digest,
    anomalies: ranked.map((group) => anomalyOf(group, history)),
    unexpected: unexpected.map(({ kind }) => kind),
    undecided: undecidedIn(cluster, judgement),
    records: countRecords(history),
    failedSends,
    longestOutage,
    delivery,
    metrics: metricsOf(cluster, terms, stalls),
    inspections,
    story: tellStory(main?.example ?? { evidence }, history, terms),
    storyOf: main?.kind,
    unfiredFaults: injector.unfiredFaults,
    notes: notesOn(scenario, cluster, terms, digest),
    events: scheduler.step,
    simulatedMs: Math.round(scheduler.nowUs / MS),
  };
}

/** Health checks are the runner's own, and are left out. */
export function countRecords({ sends, lives }: History): RecordCounts {
  const counts = { sent: 0, acked: 0, failed: 0, read: 0 };
  for (let id = 0; id < sends.count; id++) {
    const { isHealthCheck, result } = sends.get(id) as Send;
    if (isHealthCheck) continue;
    counts.sent++;
    if (result === "NONE") counts.acked++;
    else if (result !== undefined) counts.failed++;
  }
  for (const { readers } of lives) {
    for (const { reads } of readers.values())
      for (const sendId of reads.sendIds.values) if (!sends.healthCheckIds.has(sendId)) counts.read++;
  }
  return counts;
}

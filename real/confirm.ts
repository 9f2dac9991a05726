// Runs a scenario on the simulator and on real Kafka, and says whether the same kinds of anomaly show.

import { simulatedPatchOf } from "../model/config/patches.ts";
import type { Mode, Release } from "../model/config/releases.ts";
import { type Anomaly, anomalyOf } from "../report/anomaly.ts";
import { type StoryStep, tellStory } from "../report/narrator/story.ts";
import { countRecords, type RecordCounts } from "../report/result.ts";
import { missedFaults, undecidedIn } from "../report/undecided.ts";
import { listed, seconds } from "../report/words/phrases.ts";
import { planOf } from "../scenarios/plan/plan.ts";
import type { Undecided } from "../scenarios/plan/review.ts";
import type { DrivenCluster } from "../scenarios/run/driven-cluster.ts";
import { simulate } from "../scenarios/run/simulate.ts";
import { termsOf } from "../scenarios/run/terms-of-plan.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { MS, SECOND } from "../sim/time.ts";
import type { AnomalyInstance, AnomalyKind } from "../spec/detect/instances.ts";
import { type Judgement, judgeRun } from "../spec/judgement.ts";
import { adapt } from "./differences.ts";
import { RealRunError } from "./jvm/errors.ts";
import { unobservedIn } from "./monitors/unobserved.ts";
import { obstaclesIn } from "./reach.ts";
import { MOST_STALL_US, type RealRun, type RealRunOptions, runOnKafka } from "./real-run.ts";
import { type Verdict, verdictOn } from "./verdict.ts";

const LONG_WAIT_US = 60 * SECOND;

/** What happened in one run, simulated or real. Its times count from the scenario's start. */
export interface Account {
  readonly anomalies: readonly Anomaly[];
  readonly records: RecordCounts;
  readonly story: readonly StoryStep[];
  readonly storyOf: AnomalyKind | undefined;
  readonly undecided: readonly Undecided[];
}

export interface Confirmation extends Omit<Verdict, "isFinal"> {
  readonly release: Release;
  /** The patch release that was run. */
  readonly version: string;
  readonly mode: Mode;
  /** The simulator's. A real run has none. */
  readonly seed: number;
  readonly simulated: readonly AnomalyKind[];
  /** Those of the real run that is told of. */
  readonly real: readonly AnomalyKind[];
  /** Those of each real run. */
  readonly tries: readonly (readonly AnomalyKind[])[];
  /** How the runs differ from the scenario as it is written. */
  readonly differences: readonly string[];
  readonly notes: readonly string[];
  readonly simulatedRun: Account;
  readonly realRun: Account;
}

export interface ConfirmOptions extends RealRunOptions {
  readonly tries: number;
  /** By how many times to slow the scenario down. */
  readonly stretch: number;
  /** Called before anything real is started. */
  onNote?(note: string): void;
  onTry?(count: number): void;
}

/** Whether a real run could show this too. */
function isObservable(instance: AnomalyInstance): boolean {
  return instance.kind !== "lost-commit" || instance.fence === undefined;
}
const UNOBSERVABLE = "a real commit that should have been fenced cannot be told from any other";

const kindsIn = ({ anomalies }: Pick<Judgement | Account, "anomalies">): AnomalyKind[] =>
  anomalies.map(({ kind }) => kind);

/** Takes a scenario in canonical form. Throws RealRunError if it cannot be run for real. */
export async function confirm(written: Scenario, options: ConfirmOptions): Promise<Confirmation> {
  const { scenario, differences: adaptations } = adapt(written, options.stretch);
  refuse(obstaclesIn(scenario));
  const { cluster, terms } = simulate(planOf(scenario, {}), {});
  const judgement = judgeRun(cluster.history, terms);
  const simulatedRun = accountOf(cluster, judgement, scenario.expect);
  const simulated = kindsIn(simulatedRun);
  const unobserved = judgement.anomalies
    .filter(({ instances }) => !instances.some(({ instance }) => isObservable(instance)))
    .map(({ kind }) => ({ what: kind, why: UNOBSERVABLE }));
  if (unobserved.length > 0 && unobserved.length === simulated.length)
    refuse(unobserved.map(({ what, why }) => `the simulator shows only ${what}, and ${why}`));
  const differences = [...adaptations, ...(adaptations.length === 0 ? [] : costOfAdapting(written, simulated))];
  for (const note of [...differences, ...longWaitIn(cluster)]) options.onNote?.(note);

  const attempts: { run: RealRun; realRun: Account; verdict: Verdict }[] = [];
  do {
    options.onTry?.(attempts.length + 1);
    const run = await runOnKafka(scenario, options);
    const missed = unobservedIn(run.entries);
    if (missed.length > 0)
      throw new RealRunError("real-run", `The run cannot be judged: some ${listed(missed)} were not observed.`);
    const realRun = accountOf(run.cluster, judgeRun(run.cluster.history, termsOf(run.cluster.plan)), simulated);
    const verdict = verdictOn({ simulated, real: kindsIn(realRun), unobserved, undecided: realRun.undecided });
    attempts.push({ run, realRun, verdict });
  } while (attempts.length < options.tries && !attempts.at(-1)?.verdict.isFinal);

  const shared = ({ realRun }: (typeof attempts)[number]): number =>
    kindsIn(realRun).filter((kind) => simulated.includes(kind)).length;
  const { run, realRun, verdict } = attempts.reduce((best, each) =>
    each.verdict.isFinal || shared(each) > shared(best) || (each.verdict.agrees && !best.verdict.agrees) ? each : best,
  );
  const { release, switches, seed } = cluster.plan;
  return {
    release,
    version: simulatedPatchOf(release),
    mode: switches.kraft ? "kraft" : "zookeeper",
    seed,
    agrees: verdict.agrees,
    simulated,
    real: kindsIn(realRun),
    tries: attempts.map((each) => kindsIn(each.realRun)),
    undecided: verdict.undecided,
    differences,
    notes: notesOn(run, cluster),
    simulatedRun,
    realRun,
  };
}

function refuse(obstacles: readonly string[]): void {
  if (obstacles.length === 0) return;
  const reasons = obstacles.map((each) => `  ${each.replace(/^./, (first) => first.toUpperCase())}.`);
  throw new RealRunError("unsupported", ["This scenario cannot be confirmed on real Kafka.", ...reasons].join("\n"));
}

/** The simulator skips through a wait for a recovery that never comes. Real Kafka has to sit it out. */
function longWaitIn({ plan, simulation, originUs }: DrivenCluster): string[] {
  const waitUs = simulation.scheduler.nowUs - originUs - plan.loadUs;
  if (waitUs < LONG_WAIT_US) return [];
  return [
    `The simulated run waits ${seconds(waitUs)} for a recovery after its faults, and a real one may take as long. --settle shortens that.`,
  ];
}

/** An anomaly may need what real Kafka cannot be made to do. Agreement then says nothing of it. */
function costOfAdapting(written: Scenario, simulated: readonly AnomalyKind[]): string[] {
  const { cluster, terms } = simulate(planOf(written, {}), {});
  const gone = kindsIn(judgeRun(cluster.history, terms)).filter((kind) => !simulated.includes(kind));
  return gone.length === 0
    ? []
    : [`Only as it is written does the scenario show ${listed(gone)}, so that is not compared.`];
}

/** The story is of the first of `favoured` that shows, unless there is an anomaly that is not among them. */
function accountOf(cluster: DrivenCluster, judgement: Judgement, favoured: readonly AnomalyKind[] = []): Account {
  const { history, originUs } = cluster;
  const groups = judgement.anomalies.toSorted(
    (left, right) => favoured.indexOf(left.kind) - favoured.indexOf(right.kind),
  );
  const shifted = <Timed extends { readonly timeMs: number }>(timed: Timed): Timed => ({
    ...timed,
    timeMs: Math.max(0, Math.round(timed.timeMs * MS) - originUs) / MS,
  });
  return {
    anomalies: groups
      .map((group) => anomalyOf(group, history))
      .map((anomaly) => shifted({ ...anomaly, evidence: anomaly.evidence.map(shifted) })),
    records: countRecords(history),
    story: tellStory(groups[0]?.example ?? { evidence: [] }, history, judgement.judge.terms).map(shifted),
    storyOf: groups[0]?.kind,
    undecided: undecidedIn(cluster, judgement),
  };
}

/** What may account for a difference. */
function notesOn({ cluster, startUps, stalls }: RealRun, simulated: DrivenCluster): string[] {
  const missedInBoth = missedFaults(simulated).map(({ what }) => what);
  const restartsUs = startUps.filter(({ isRestart }) => isRestart).map(({ tookUs }) => tookUs);
  const [stall] = stalls.toSorted((left, right) => right.stallUs - left.stallUs);
  return [
    ...missedFaults(cluster)
      .filter(({ what, isOptional }) => isOptional && !missedInBoth.includes(what))
      .map(({ what, why }) => `Optional ${what}, on real Kafka alone: ${why}.`),
    ...(restartsUs.length === 0
      ? []
      : [`A real process took up to ${seconds(Math.max(...restartsUs))} to restart. A simulated one takes no time.`]),
    ...(stall === undefined || stall.stallUs <= MOST_STALL_US
      ? []
      : [
          `This machine was busy: ${stall.node} stood still for ${seconds(stall.stallUs)}, which the scenario does not ask for.`,
        ]),
  ];
}

// Drives a campaign: keeps the runners busy with its jobs, until it is done, its time is up, or it is interrupted.

import type { Undecided } from "../../scenarios/plan/review.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { canonicalOverrides, type Overrides, withOverrides } from "../../scenarios/schema/overrides.ts";
import type { Duration, Scenario } from "../../scenarios/schema/scenario.ts";
import { canonicalScenario } from "../../scenarios/schema/schema.ts";
import type { FaultBudget } from "../../search/budget.ts";
import { Campaign, type Effort } from "../../search/campaign.ts";
import { type Failure, type Finding, findingOf } from "../../search/finding.ts";
import { generatedSpace, type Space, spaceAround } from "../../search/space.ts";
import type { Runners } from "../workers/runners.ts";
import { type Settings, settingsOf } from "./search-settings.ts";

export interface SearchOptions extends Overrides {
  /** The cluster and clients to keep. Without it they are generated too. */
  readonly scenario?: Scenario | undefined;
  readonly budget?: FaultBudget | undefined;
  /** The search ends at whichever of these comes first. With neither, it takes a minute. */
  readonly runs?: number | undefined;
  readonly time?: Duration | undefined;
  /** `2/4` makes the second of four searches that share the runs. */
  readonly shard?: string | undefined;
  readonly workers?: number | undefined;
  /** A Redis URL. The jobs then go to `highwater worker` processes. */
  readonly queue?: string | undefined;
  /** Ends the search early, with what it has found. */
  readonly signal?: AbortSignal | undefined;
  /** Called for each finding once it is shrunk. */
  readonly onFinding?: ((finding: Finding) => void) | undefined;
  /** Called after each job, with how far along the search is, from 0 to 1. */
  readonly onProgress?: ((runs: number, fraction: number) => void) | undefined;
  /** Called with anything else that its user should hear of at once. */
  readonly onNotice?: ((message: string) => void) | undefined;
}

export interface SearchResult extends Effort {
  readonly release: Scenario["release"];
  readonly seed: number;
  readonly findings: readonly Finding[];
  readonly failures: readonly Failure[];
  /** What the search as a whole did not examine. With any, finding nothing is no pass. */
  readonly undecided: readonly Undecided[];
  readonly wallMs: number;
  /** Why it ended before its runs or its time were used up, if it did. */
  readonly interruption: string | undefined;
}

/** The last part of the time is kept for shrinking what was found late. */
const SHRINKING_SHARE = 0.1;
const MAX_SHRINKING_MS = 3000;
/** A longer timer overflows, and fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Throws ScenarioError for bad options, and for a queue that cannot be reached. */
export async function search(options: SearchOptions = {}): Promise<SearchResult> {
  const startMs = performance.now();
  const settings = settingsOf(options);
  const space = spaceOf(options);
  const campaign = new Campaign({ ...settings, space });
  const runners =
    options.queue === undefined
      ? (await import("../workers/threads.ts")).startThreads(settings.workers)
      : await (await import("../workers/queue.ts")).joinQueue(options.queue, options.onNotice);
  let interruption: string | undefined;
  try {
    interruption = await drive(campaign, runners, settings, options, startMs);
  } finally {
    await runners.close();
  }
  campaign.stopExploring();
  const outcomes = campaign.counterexamples.map((each) => findingOf(each, "scenario" in space));
  return {
    release: "scenario" in space ? space.scenario.release : space.release,
    seed: settings.seed,
    ...campaign.effort,
    findings: outcomes.filter((outcome) => "kind" in outcome),
    failures: outcomes.filter((outcome) => "reason" in outcome),
    undecided: campaign.undecided,
    wallMs: Math.round(performance.now() - startMs),
    interruption,
  };
}

function spaceOf({ scenario, budget = {}, ...options }: SearchOptions): Space {
  const { release, mode, switches, settings, commit, sink } = canonicalOverrides(options);
  if (scenario !== undefined)
    return spaceAround(
      withOverrides(canonicalScenario(scenario), { release, mode, switches, settings, commit, sink }),
      budget,
    );
  const [flag] =
    Object.entries({ "--set": settings, "--commit": commit, "--sink": sink }).find(([, value]) => value) ?? [];
  if (flag !== undefined)
    throw new ScenarioError([
      { path: [flag], message: "needs a scenario, since without one the settings are generated" },
    ]);
  return generatedSpace({ ...budget, release, mode, switches });
}

function drive(
  campaign: Campaign,
  runners: Runners,
  { runs, timeMs }: Settings,
  { scenario, signal, onFinding, onProgress }: SearchOptions,
  startMs: number,
): Promise<string | undefined> {
  const over = new AbortController();
  const elapsedMs = (): number => performance.now() - startMs;
  return new Promise<string | undefined>((resolve, reject) => {
    let out = 0;
    const end = (interruption?: string): void => {
      over.abort();
      resolve(interruption);
    };
    const at = (dueMs: number, action: () => void): void => {
      const timer = setTimeout(
        () => (dueMs - elapsedMs() > 1 ? at(dueMs, action) : action()),
        Math.min(dueMs - elapsedMs(), MAX_TIMER_MS),
      );
      over.signal.addEventListener("abort", () => clearTimeout(timer));
    };
    const pump = (): void => {
      while (!over.signal.aborted && out < runners.slots) {
        const assignment = campaign.next();
        if (assignment === undefined) break;
        out++;
        runners
          .run(assignment.job)
          .then(
            (result) => {
              if (over.signal.aborted) return;
              out--;
              const finished = assignment.complete(result);
              const outcome = finished && findingOf(finished, scenario !== undefined);
              if (outcome !== undefined && "kind" in outcome) onFinding?.(outcome);
              onProgress?.(
                campaign.runs,
                Math.min(1, Math.max(campaign.runs / runs, elapsedMs() / (timeMs ?? Number.POSITIVE_INFINITY))),
              );
              pump();
            },
            (error: Error) => end(error.message),
          )
          .catch(reject);
      }
      if (out === 0 && campaign.isDone) end();
    };
    if (timeMs !== undefined) {
      at(timeMs - Math.min(SHRINKING_SHARE * timeMs, MAX_SHRINKING_MS), () => {
        campaign.stopExploring();
        pump();
      });
      at(timeMs, end);
    }
    signal?.addEventListener("abort", () => end("it was interrupted"), { signal: over.signal });
    if (signal?.aborted) end("it was interrupted");
    pump();
  }).finally(() => over.abort());
}

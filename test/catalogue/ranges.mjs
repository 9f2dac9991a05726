// How an entry stands on one release, from its runs and from Kafka's source. Only both together can clear a release.

import { loadScenario, RELEASES, runScenario, ScenarioError } from "../../dist/cli/library.js";
import { MODES, modesOf } from "../../dist/model/config/releases.js";
import { CONDITIONS, isRuledOut } from "./source.mjs";

export const SWEEP_SEEDS = [1, 2, 3];

export const releasesOn = (mode) => RELEASES.filter((release) => modesOf(release).includes(mode));

export const shows = (kind) => (result) => result.anomalies.some((anomaly) => anomaly.kind === kind);

/** None where the release lacks a command or a setting that the entry uses. */
function runsOn(id, release, mode) {
  try {
    const scenario = loadScenario(id, { release, mode });
    return SWEEP_SEEDS.map((seed) => runScenario(scenario, { seed }));
  } catch (error) {
    if (error instanceof ScenarioError) return [];
    throw error;
  }
}

/** The status is undefined where the release is free of the failure. Throws if a run contradicts the source. */
export function measure(entry, release, mode) {
  const { id, expect } = entry;
  const runs = runsOn(id, release, mode);
  const isShown = runs.some(shows(expect[0]));
  if (!isRuledOut(entry, release, mode)) return { runs, status: isShown ? "affected" : "undecided" };
  const { before } = CONDITIONS[id] ?? {};
  const isFixed = entry.fixedIn !== undefined && RELEASES.indexOf(release) >= RELEASES.indexOf(entry.fixedIn);
  if (
    isShown &&
    (isFixed || before === undefined || isRuledOut({ ...loadScenario(before), id: before }, release, mode))
  )
    throw new Error(`${id} shows on ${release} (${mode}), where the source is taken to rule it out`);
  return { runs, status: undefined };
}

export function measureRanges(entry) {
  return MODES.flatMap((mode) =>
    spansOf(releasesOn(mode), (release) => measure(entry, release, mode).status).flatMap(({ first, last, value }) =>
      value === undefined ? [] : { mode, first, last, status: value },
    ),
  );
}

/** The stretches of releases over which `valueAt` stays the same. */
export function spansOf(releases, valueAt) {
  const spans = [];
  for (const release of releases) {
    const value = valueAt(release);
    if (spans.length > 0 && spans.at(-1).value === value) spans.at(-1).last = release;
    else spans.push({ first: release, last: release, value });
  }
  return spans;
}

/** Both ends of each such stretch. */
export const boundaries = (releases, valueAt) => [
  ...new Set(spansOf(releases, valueAt).flatMap(({ first, last }) => [first, last])),
];

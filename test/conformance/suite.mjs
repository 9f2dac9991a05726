// The cases of the suite: each named scenario on each release, and the first generated scenarios that can be run for real.
import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { anyScenario, parseScenario } from "../../dist/cli/core.js";
import { canonicalScenario } from "../../dist/scenarios/schema/schema.js";
import { FAULTS, obstacleIn } from "./reach.mjs";

const FOLDER = new URL("scenarios/", import.meta.url);
const GENERATED_COUNT = 30;
const MOST_DRAWS = 50;

const RELEASES = ["4.4", "3.9", "0.10.2"];
/** A mode is named only where it is not the release's default. */
const NAMED_RELEASES = [
  ...["4.4", "4.1", "3.9", "3.6", "3.4"].map((release) => ({ release })),
  { release: "3.4", mode: "zookeeper" },
  ...["2.8", "0.10.2"].map((release) => ({ release })),
];

/** Such as `3.4` or `3.4-zookeeper`. */
export const releaseLabel = ({ release, mode }) => (mode === undefined ? release : `${release}-${mode}`);

/** With one switch flipped in the simulator alone, each of these cases must be found to disagree. */
export const CONTROLS = [
  { id: "last-replica-standing@4.1", switches: { eligibleLeaderReplicas: false } },
  { id: "min-isr@3.9", switches: { noEpochBumpOnShrink: false } },
  { id: "double-failover@0.10.2", switches: { truncateByLeaderEpoch: true } },
];

export function namedCases() {
  const files = readdirSync(FOLDER).sort();
  return NAMED_RELEASES.flatMap((kafka) =>
    files.map((file) => ({
      id: `${file.replace(".yaml", "")}@${releaseLabel(kafka)}`,
      group: "named",
      scenario: { ...parseScenario(readFileSync(new URL(file, FOLDER), "utf8")), ...kafka },
    })),
  ).filter(({ scenario }) => obstacleIn(scenario) === undefined);
}

/** The releases share the count, each with its own seed. `passedOver` has the obstacle of each draw that came before the last one taken. */
export function generatedCases() {
  const passedOver = [];
  const cases = RELEASES.flatMap((release, place) => {
    const wanted = Math.ceil((GENERATED_COUNT - place) / RELEASES.length);
    const draws = fc.sample(anyScenario({ release, faults: FAULTS }), { seed: place + 1, numRuns: MOST_DRAWS });
    const taken = [];
    for (const [index, draw] of draws.entries()) {
      if (taken.length === wanted) break;
      const scenario = canonicalScenario(draw);
      const obstacle = obstacleIn(scenario);
      if (obstacle === undefined) taken.push({ id: `generated-${index + 1}@${release}`, group: "generated", scenario });
      else passedOver.push(obstacle);
    }
    return taken;
  });
  return { cases, passedOver };
}

// Compares the built model with Kafka's jars wherever no broker is needed: config, assignors and partitioners.
// `docs/definitions.md` gives the method and the options. Run directly, it exits with 1 on a disagreement.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { isAtLeast, RELEASES } from "../../../dist/model/config/releases.js";
import { resolveSwitches, SWITCHES } from "../../../dist/model/config/switches.js";
import { Random } from "../../../dist/sim/random.js";
import { compareAssignors } from "./assignors.mjs";
import { compareDefaults, compareFixture, compareKeys, definitionsIn, FIXTURE, formatFixture } from "./defaults.mjs";
import { compareLogConfig } from "./log-config.mjs";
import { withOracle } from "./oracle.mjs";
import { compareCoordinators, compareKeyPartitioner, compareRoundRobinPartitioner } from "./partitions.mjs";

const SHOWN_FOR_EACH_CHECK = 2;

/**
 * `cases` is the number of random inputs to each check. `flip` names switches to reverse in the model, which shows that
 * the comparison can fail. Resolves to `checks`, a `Tally` for each check on each release; the totals
 * `compared` and `identical`; and `disagreements`, each a `{ release, check, text }`.
 */
export async function compareDefinitions({ releases = RELEASES, seed = 1, cases = 2000, flip = [] } = {}) {
  const unknown = [
    ...releases.filter((each) => !RELEASES.includes(each)),
    ...flip.filter((each) => !(each in SWITCHES)),
  ];
  if (unknown.length > 0) throw new Error(`No such release or switch: ${unknown.join(", ")}`);
  if (!(Number.isInteger(cases) && cases > 0)) throw new Error("The number of cases must be a whole number above 0");
  const checks = [];
  for (const release of releases) {
    const switches = resolveSwitches(
      release,
      Object.fromEntries(flip.map((name) => [name, !resolveSwitches(release)[name]])),
    );
    await withOracle(release, async (ask) => {
      const definitions = await definitionsIn(ask);
      for (const compare of [compareKeys, compareDefaults, compareFixture]) checks.push(compare(release, definitions));
      const onRandomInputs = [
        compareLogConfig,
        compareKeyPartitioner,
        ...(isAtLeast(release, "2.4") ? [compareRoundRobinPartitioner] : []),
        compareCoordinators,
        compareAssignors,
      ];
      for (const compare of onRandomInputs) {
        const random = new Random(seed, release, compare.name);
        checks.push(...[await compare({ release, switches, ask, random, cases })].flat());
      }
    });
  }
  const total = (field) => checks.reduce((sum, tally) => sum + tally[field], 0);
  return {
    checks,
    compared: total("compared"),
    identical: total("identical"),
    disagreements: checks.flatMap(({ release, check, disagreements }) =>
      disagreements.map((text) => ({ release, check, text })),
    ),
  };
}

/** A row for each check and a column for each release, then what is not identical. */
export function formatDefinitions({ checks, compared, identical, disagreements }) {
  const releases = [...new Set(checks.map(({ release }) => release))];
  const line = (label, cells) => label.padEnd(28) + cells.map((cell) => cell.padStart(12)).join("");
  const cell = (check, release) => {
    const tally = checks.find((each) => each.check === check && each.release === release);
    return tally === undefined ? "-" : `${tally.identical}/${tally.compared}`;
  };
  return [
    line("Identical, of compared", releases),
    ...[...new Set(checks.map(({ check }) => check))].map((check) =>
      line(
        check,
        releases.map((release) => cell(check, release)),
      ),
    ),
    "",
    ...checks.flatMap(({ release, check, excused }) =>
      Object.entries(excused)
        .sort()
        .map(([reason, count]) => `Known on ${release}, ${check}, ${count} times: ${reason}`),
    ),
    ...checks.flatMap(({ release, check, disagreements }) =>
      disagreements.slice(0, SHOWN_FOR_EACH_CHECK).map((text) => `DISAGREES ${release} ${check}: ${text}`),
    ),
    `${compared} compared, ${identical} identical, ${disagreements.length} disagreements`,
  ].join("\n");
}

async function saveDefaults() {
  const definitions = new Map();
  for (const release of RELEASES) definitions.set(release, await withOracle(release, definitionsIn));
  writeFileSync(FIXTURE, formatFixture(definitions));
}

async function main() {
  const { values } = parseArgs({
    options: {
      release: { type: "string", multiple: true },
      flip: { type: "string", multiple: true },
      seed: { type: "string" },
      cases: { type: "string" },
      "save-defaults": { type: "boolean" },
    },
  });
  if (values["save-defaults"]) return saveDefaults();
  const [seed, cases] = [values.seed, values.cases].map((text) => (text === undefined ? undefined : Number(text)));
  const result = await compareDefinitions({ releases: values.release, flip: values.flip, seed, cases });
  console.log(formatDefinitions(result));
  process.exitCode = result.disagreements.length > 0 ? 1 : 0;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await main().catch((error) => {
    console.error(error.message);
    process.exitCode = 2;
  });
}

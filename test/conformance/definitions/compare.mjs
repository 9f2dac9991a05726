// Compares the built model with Kafka's jars wherever no broker is needed: derived tables, assignors and partitioners.
// `docs/definitions.md` gives the method and the options. Run directly, it exits with 1 on a disagreement.
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { isAtLeast, RELEASES } from "../../../dist/model/config/releases.js";
import { resolveSwitches, SWITCHES } from "../../../dist/model/config/switches.js";
import { Random } from "../../../dist/sim/random.js";
import { compareAssignors } from "./assignors.mjs";
import { definitionsIn } from "./definitions.mjs";
import { deriveTables } from "./derive.mjs";
import { compareLogConfig } from "./log-config.mjs";
import { withOracle } from "./oracle.mjs";
import { compareCoordinators, compareKeyPartitioner, compareRoundRobinPartitioner } from "./partitions.mjs";
import { compareTables } from "./tables.mjs";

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
      checks.push(...compareTables(release, await definitionsIn(release, ask)));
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

/** A line for each run of releases on which a check has the same counts. */
function countLines(check, checks) {
  const runs = [];
  for (const { release, identical, compared } of checks.filter((each) => each.check === check)) {
    const counts = `${identical}/${compared}`;
    const last = runs.at(-1);
    const continues = last?.counts === counts && RELEASES.indexOf(last.to) + 1 === RELEASES.indexOf(release);
    if (continues) last.to = release;
    else runs.push({ from: release, to: release, counts });
  }
  return runs.map(
    ({ from, to, counts }) => check.padEnd(30) + (from === to ? from : `${from} to ${to}`).padEnd(18) + counts,
  );
}

/** The counts, and then what is not identical. */
export function formatDefinitions({ checks, compared, identical, disagreements }) {
  return [
    `${"Check".padEnd(30)}${"Releases".padEnd(18)}Identical, of compared on each`,
    ...[...new Set(checks.map(({ check }) => check))].flatMap((check) => countLines(check, checks)),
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
  if (values["save-defaults"]) return deriveTables();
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

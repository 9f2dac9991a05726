import { expect, test } from "vitest";
import { RELEASES, runScenario, tryClaim } from "../../cli/core.ts";
import { listClaims } from "../../cli/files/claims.ts";
import { loadScenario } from "../../cli/files/load.ts";
import { findClaim, scenarioOfRun } from "../../experiments/claim.ts";
import { isMet } from "../../experiments/conditions.ts";
import { spanText } from "../../scenarios/ranges.ts";
import { TRUE_ON } from "../catalogue/claims.mjs";
import { boundaries, spansOf } from "../catalogue/ranges.mjs";
import { ONE_THREAD, workspace } from "../support/command.ts";
import { markdownTable } from "../support/markdown.ts";

const { highwater } = workspace();
const CLAIMS = listClaims();
const NEWEST = RELEASES.at(-1);
const trueOn = new Map(TRUE_ON);

test("with no id, the command tries them all on the newest, where each comes out as Kafka's source says", async () => {
  const { status, stdout } = await highwater("claims", ...ONE_THREAD);
  const holding = CLAIMS.map(({ id }) => id).filter((id) => trueOn.get(id).includes(NEWEST));
  expect(status).toBe(0);
  expect(Array.from(stdout.matchAll(/^([\w-]+): holds/gm), ([, id]) => id)).toEqual(holding);
  expect(stdout).toContain(
    `On Kafka ${NEWEST}, ${holding.length} of these ${CLAIMS.length} claims hold and ${CLAIMS.length - holding.length} do not.`,
  );
});

test.each(CLAIMS)("$id holds where Kafka's source says, on the oldest, on 3.2 and at each change", (claim) => {
  const holdsOn = (release) => trueOn.get(claim.id).includes(release);
  for (const alias of claim.aliases) expect(trueOn.get(alias)).toEqual(trueOn.get(claim.id));
  for (const release of new Set(["3.2", ...boundaries(RELEASES, holdsOn).slice(0, -1)]))
    expect(tryClaim(claim, { release }).holds, release).toBe(holdsOn(release));
});

test("the page of claims is what these tests check", async () => {
  const rows = CLAIMS.map((claim) => {
    const { id, runs } = claim;
    const releases = trueOn.get(id);
    const usesCapacity = Object.keys(runs).some((name) => scenarioOfRun(claim, name, NEWEST).capacity);
    const spans = spansOf(RELEASES, (release) => releases.includes(release)).filter(({ value }) => value);
    const where = releases.length === RELEASES.length ? "all" : spans.map(spanText).join(", ") || "none";
    return [`\`${id}\`${usesCapacity ? " †" : ""}`, claim.claim, where];
  });
  await expect(`# Claims on trial

These are things that articles often say about Kafka. Each has an experiment, and the table gives the releases on which the
claim holds as it is worded, with seed 1: on ZooKeeper up to 3.2, and on KRaft from 3.3. \`npm run catalogue\` checks every release.
\`highwater claims <id> --release R\` shows the experiment, what it measured, any qualification, and the command that opens each of
its runs in the timeline.

One experiment can refute a claim, but can only support one that says "always" or "never". A † marks a claim that rests on
the parameters of the [capacity model](capacity.md), and so says nothing of any real hardware.

${markdownTable(["Id", "Claim", "Holds on"], rows)}

## Left out

No run can decide the spelling of Kafka's commands and their flags (\`cli-flags\`). \`--zookeeper\` went in 3.0, and \`--broker-list\` in 4.0.

Every release is run with the Java producer, so a claim that is true only of the Scala producer of old releases does not hold here.
`).toMatchFileSnapshot("../../docs/claims.md");
});

test("every claim has its expected verdict, once", () => {
  expect(TRUE_ON.map(([id]) => id).sort()).toEqual(CLAIMS.flatMap(({ id, aliases }) => [id, ...aliases]).sort());
});

test("a verdict follows the runs: it changes with a switch, and is withheld if the faults do not fire", () => {
  const claim = findClaim(CLAIMS, "restart-truncates-to-hw");
  const holdsWith = (change) => tryClaim({ ...claim, ...change }, { release: "2.3" }).holds;
  expect(holdsWith({})).toBe(false);
  expect(holdsWith({ scenario: { ...claim.scenario, switches: { truncateByLeaderEpoch: false } } })).toBe(true);

  const pool = findClaim(CLAIMS, "keyed-worker-pool");
  const runs = { ...pool.runs, "crash-auto-commit": pool.runs.pool };
  expect(tryClaim({ ...pool, runs }, { release: "4.1" }).holds).toBeNull();
});

test("a claim is undecided if a run is, though every condition is met", () => {
  const claim = findClaim(CLAIMS, "acks-one-can-lose");
  const never = { when: "unclean-election", do: "kill", target: "broker-4" };
  const scenario = { ...claim.scenario, faults: [...claim.scenario.faults, never] };
  const { holds, conditions, undecided } = tryClaim({ ...claim, scenario }, { release: "2.8" });
  expect([holds, conditions.every((each) => each.isMet)]).toEqual([null, true]);
  expect(undecided[0].why).toContain("it never fired");
  expect(tryClaim({ ...claim, scenario, conclusive: claim.holds }, { release: "2.8" }).holds).toBe(true);
});

test("a run of an experiment is an ordinary scenario, with the same outcome", () => {
  const { runs } = tryClaim(findClaim(CLAIMS, "acks-one-can-lose"), { release: "2.8" });
  const lost = runs.map(
    ({ scenario }) =>
      runScenario(loadScenario(scenario, { release: "2.8" })).anomalies.find(({ kind }) => kind === "lost-write")
        ?.count ?? 0,
  );
  expect(lost).toEqual(runs.map(({ values }) => values.lost));
  expect(lost[0]).toBeGreaterThan(0);
});

test.each([
  ["a.x > 2 * b.x", true],
  ["x > 2", false],
  ["x > 2 or x == 2", true],
  ["a.x - b.x == 3", true],
  ["a.y < 1", false],
  ["a.y >= 1", false],
])("the condition %s is %s", (condition, expected) => {
  expect(isMet(condition, { a: { x: 5, y: null }, b: { x: 2, y: 0 } })).toBe(expected);
});

// Every switch has the effect that its description claims, in a scenario that is run with it off and with it on.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tryClaim } from "../../experiments/verdict.ts";
import { SWITCH_NAMES } from "../../model/config/switches.ts";
import { CASES, claimOf } from "./cases.ts";

test("every switch has one case, which says what is seen", () => {
  expect(CASES.map(([name]) => name).sort()).toEqual([...SWITCH_NAMES].sort());
  expect(CASES.filter(([, { seen }]) => !/^[A-Z].*\.$/.test(seen))).toEqual([]);
});

test.each(CASES.filter(([, each]) => each.test === undefined))("%s", (name, each) => {
  const claim = claimOf(name, each);
  const { conditions, runs, undecided } = tryClaim(claim, { release: claim.scenario.release });
  const values = JSON.stringify(runs.map(({ name, values }) => [name, values]));
  expect(
    conditions.filter(({ isMet }) => !isMet),
    `${each.seen} ${values}`,
  ).toEqual([]);
  expect(undecided.filter(({ why }) => each.undecided === undefined || !why.includes(each.undecided))).toEqual([]);
});

test.each(CASES.filter(([, each]) => each.test !== undefined))("%s is decided in another test", (name, each) => {
  const source = readFileSync(new URL(`../${each.test}`, import.meta.url), "utf8");
  expect(source).toMatch(new RegExp(`\\bdecides\\(\\s*"${name}"`));
});

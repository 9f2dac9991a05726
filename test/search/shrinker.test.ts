import { expect, test } from "vitest";
import { Shrinker } from "../../search/shrinker.ts";

const withKillsAt = (...seconds) => ({
  release: "4.1",
  topics: { orders: {} },
  faults: seconds.map((second) => ({ at: `${second}s`, do: "kill", target: "broker-1" })),
});
const secondsOf = ({ faults }) => faults.map(({ at }) => Number.parseInt(at, 10)).join("");
const dropOne = (scenario) =>
  scenario.faults.map((_, index) => ({ ...scenario, faults: scenario.faults.toSpliced(index, 1) }));
/** The first fault can go only once the second has. */
const FAILING = ["134", "34"];

/** Returns the candidates that it ran. */
function run(shrinker, options = {}, maxRuns = Number.POSITIVE_INFINITY) {
  const tried = [];
  for (const step of shrinker.candidates(options)) {
    if (tried.length === maxRuns) return tried;
    tried.push(secondsOf(step));
    if (FAILING.includes(secondsOf(step))) shrinker.scenario = step;
  }
  return tried;
}

test("it goes on from the step that worked, and comes back to those that failed before", () => {
  const shrinker = new Shrinker(withKillsAt(1, 2, 3, 4), dropOne);
  expect(run(shrinker)).toEqual(["234", "134", "14", "13", "34", "4", "3"]);
  expect(secondsOf(shrinker.scenario)).toBe("34");
});

test("without retries it makes one pass", () => {
  const shrinker = new Shrinker(withKillsAt(1, 2, 3, 4), dropOne);
  expect(run(shrinker, { retries: false })).toEqual(["234", "134", "14", "13"]);
  expect(secondsOf(shrinker.scenario)).toBe("134");
});

test.each([1, 2, 3, 4, 5, 6])("stopped after %i runs and resumed, it makes the same runs", (runs) => {
  const first = new Shrinker(withKillsAt(1, 2, 3, 4), dropOne);
  const tried = [...run(first, {}, runs), ...run(new Shrinker(first.scenario, dropOne, first.cursor))];
  expect(tried).toEqual(run(new Shrinker(withKillsAt(1, 2, 3, 4), dropOne)));
});

test("a scenario that is not valid is never run", () => {
  expect(run(new Shrinker(withKillsAt(1), (scenario) => [{ ...scenario, topics: {} }]))).toEqual([]);
});

// Whether a real run's outcome is one that the simulator gives, measure by measure.
import { planOf } from "../../dist/scenarios/plan/plan.js";
import { termsOf } from "../../dist/scenarios/run/terms-of-plan.js";
import { outcomeOfEntries } from "./outcome.mjs";
import { simulatedOutcomes } from "./simulated.mjs";

/** What a real controller may take beyond the simulator's range, or save: its own work takes time, and a timer runs late. */
const TIME_SLACK_MS = 250;
/** The records lost may be outside the range by those sent in this time, though never some where no seed loses any. */
const LOSS_SLACK_MS = TIME_SLACK_MS;

const range = (values) => [Math.min(...values), Math.max(...values)];
const rangeText = (values) => (values.length === 0 ? "none" : [...new Set(range(values))].join(" to "));

function isNear(value, values, slack) {
  const [least, most] = range(values);
  return value >= least - slack && value <= most + slack;
}

/** The distinct values, the most frequent first, each with its count. */
function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((left, right) => right[1] - left[1]).map(([value, count]) => `${value || "none"} [${count}]`);
}

function sameAsSomeSeed(real, simulated) {
  return { agrees: simulated.includes(real), real: real || "none", simulated: tally(simulated) };
}

/** A time is undefined if the thing never happened, which agrees only if that is so in some seed. */
function sameTime(realMs, seedsMs) {
  const timesMs = seedsMs.filter((timeMs) => timeMs !== undefined);
  return {
    agrees: realMs === undefined ? timesMs.length < seedsMs.length : isNear(realMs, timesMs, TIME_SLACK_MS),
    real: String(realMs ?? "none"),
    simulated: [rangeText(timesMs)],
  };
}

/** The times are compared with those of the seeds that have the very same effects. */
function sameEffects(real, seeds) {
  const namesOf = (effectsMs) => Object.keys(effectsMs).sort().join("; ");
  const alike = seeds.filter((seed) => namesOf(seed) === namesOf(real));
  if (alike.length === 0) return sameAsSomeSeed(namesOf(real), seeds.map(namesOf));
  const times = Object.keys(real).map((name) => ({
    name,
    ...sameTime(
      real[name],
      alike.map((seed) => seed[name]),
    ),
  }));
  const text = (side) => times.map((each) => `${each.name}: ${each[side]}`).join("; ") || "none";
  return {
    agrees: times.every(({ agrees }) => agrees),
    real: text("real"),
    simulated: [`${text("simulated")} [${alike.length}]`],
  };
}

/** By measure: `{ agrees, real, simulated }`, of which the last two are for reading. */
export function agreementOf(real, seeds, recordsPerSecond) {
  const all = (measure) => seeds.map((seed) => seed[measure]);
  const losses = all("lostRecords").filter((count) => count > 0 === real.lostRecords > 0);
  const possible = all("errors").flat();
  const certain = possible.filter((error) => seeds.every(({ errors }) => errors.includes(error)));
  return {
    anomalies: sameAsSomeSeed(real.anomalies, all("anomalies")),
    states: sameAsSomeSeed(real.states, all("states")),
    errors: {
      agrees:
        real.errors.every((error) => possible.includes(error)) && certain.every((error) => real.errors.includes(error)),
      real: real.errors.join(", ") || "none",
      simulated: tally(possible),
    },
    failover: sameTime(real.failoverMs, all("failoverMs")),
    lost: {
      agrees: isNear(real.lostRecords, losses, Math.ceil((recordsPerSecond * LOSS_SLACK_MS) / 1000)),
      real: String(real.lostRecords),
      simulated: [rangeText(all("lostRecords"))],
    },
    effects: sameEffects(real.effectsMs, all("effectsMs")),
  };
}

/** `change` is for the simulator alone: see `simulatedOutcomes`. */
export function compare(run, change) {
  const plan = planOf(run.scenario, {});
  const recordsPerSecond = plan.producers.reduce((sum, each) => sum + each.recordsPerSecond, 0);
  return agreementOf(outcomeOfEntries(run.entries, termsOf(plan)), simulatedOutcomes(run, change), recordsPerSecond);
}

export const differences = (agreement) => Object.keys(agreement).filter((measure) => !agreement[measure].agrees);

// Whether a real run's outcome is one that the simulator gives, measure by measure.
import { planOf } from "../../dist/scenarios/plan/plan.js";
import { termsOf } from "../../dist/scenarios/run/terms-of-plan.js";
import { outcomeOfEntries } from "./outcome.mjs";
import { simulatedOutcomes } from "./simulated.mjs";

/** What a real controller may take beyond the simulator's range, or save: its own work takes time, and a timer runs late. */
const FAILOVER_SLACK_MS = 250;
/** The records lost may be outside the range by those sent in this time, though never some where no seed loses any. */
const LOSS_SLACK_MS = FAILOVER_SLACK_MS;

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

/** By measure: `{ agrees, real, simulated }`, of which the last two are for reading. */
export function agreementOf(real, seeds, recordsPerSecond) {
  const all = (measure) => seeds.map((seed) => seed[measure]);
  const failoversMs = all("failoverMs").filter((timeMs) => timeMs !== undefined);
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
    failover: {
      agrees:
        real.failoverMs === undefined
          ? failoversMs.length < seeds.length
          : isNear(real.failoverMs, failoversMs, FAILOVER_SLACK_MS),
      real: String(real.failoverMs ?? "none"),
      simulated: [rangeText(failoversMs)],
    },
    lost: {
      agrees: isNear(real.lostRecords, losses, Math.ceil((recordsPerSecond * LOSS_SLACK_MS) / 1000)),
      real: String(real.lostRecords),
      simulated: [rangeText(all("lostRecords"))],
    },
  };
}

/** `switches` are overrides for the simulator alone. */
export function compare(run, switches) {
  const plan = planOf(run.scenario, {});
  const recordsPerSecond = plan.producers.reduce((sum, each) => sum + each.recordsPerSecond, 0);
  return agreementOf(outcomeOfEntries(run.entries, termsOf(plan)), simulatedOutcomes(run, switches), recordsPerSecond);
}

export const differences = (agreement) => Object.keys(agreement).filter((measure) => !agreement[measure].agrees);

// Variations on a run that reached somewhere worth reaching. Runs are deterministic, so a variation that
// keeps the earlier faults gets there again, and goes on differently.

import fc, { type Arbitrary } from "fast-check";
import { isLasting } from "../scenarios/schema/fault-schema.ts";
import type { FaultSpec, Scenario } from "../scenarios/schema/scenario.ts";
import { durationText, durationUs } from "../scenarios/schema/units.ts";
import { MS, SECOND } from "../sim/time.ts";
import type { Space } from "./arbitraries.ts";
import { between, oneOf, weighted } from "./choices.ts";
import type { FeatureHit } from "./coverage.ts";
import { FaultArbitraries } from "./fault-arbitraries.ts";
import { type FaultContext, faultContextOf } from "./fault-context.ts";
import { faultSequence, sometimesLingering } from "./schedule-arbitraries.ts";
import { without } from "./simplify-fault.ts";

/** A run, and the instant in it to go on from. */
export interface CorpusEntry {
  readonly scenario: Scenario;
  readonly hit: FeatureHit;
}

export function variations({ scenario: original, hit }: CorpusEntry, space: Space): Arbitrary<Scenario> {
  const { limits } = space;
  const given = faultContextOf(original);
  const scenario = "scenario" in space ? original : withTimeAfter(original, hit.timeUs, given);
  const context = { ...given, loadUs: durationUs(scenario.duration ?? "60s") };
  const { timeUs, trigger, host, fired, faultToEnd } = hit;
  const arbitraries = new FaultArbitraries(context, limits, hit);
  const kept = (scenario.faults ?? []).filter((_, index) => fired.includes(index));
  const room = limits.maxFaults - kept.length;
  const markUs = MS * Math.floor(timeUs / MS);
  const isNamed = [...context.writers, ...context.consumers].includes(host) || /^broker-\d+$/.test(host);
  const cue: Partial<FaultSpec> =
    trigger === undefined
      ? { at: durationText(markUs + MS) }
      : { at: durationText(Math.max(0, markUs - MS)), when: isNamed ? { event: trigger, node: host } : trigger };
  const count = oneOf(...[1, 1, 2].map((length) => Math.max(1, Math.min(length, room))));
  const from = (startUs: Arbitrary<number>): Arbitrary<FaultSpec[]> =>
    faultSequence(context, arbitraries, startUs, count);
  const shifted = (sign: number): Arbitrary<number> =>
    arbitraries.spanUs("brokers").map((spanUs) => Math.max(0, markUs + sign * MS * Math.floor(spanUs / 2 / MS)));
  const onTheMark = from(oneOf(markUs)).map((added) =>
    added.map(({ at, when, after, ...fault }, index) =>
      index === 0 ? { ...cue, ...fault } : (added[index] as FaultSpec),
    ),
  );
  const adding = (added: Arbitrary<readonly FaultSpec[]>): Arbitrary<FaultSpec[]> =>
    added.map((faults) => [...kept, ...faults.slice(0, room)]);
  const changing = (change: (fault: FaultSpec) => Arbitrary<FaultSpec>): Arbitrary<FaultSpec[]> =>
    fc
      .nat(Math.max(0, kept.length - 1))
      .chain((index) => change(kept[index] as FaultSpec).map((fault) => kept.with(index, fault)));
  const relasting = ({ for: span, until, ...fault }: FaultSpec): Arbitrary<FaultSpec> =>
    isLasting(fault.do) ? arbitraries.lasting("brokers").map((ending) => ({ ...fault, ...ending })) : retiming(fault);
  const retiming = (fault: FaultSpec): Arbitrary<FaultSpec> => {
    const atUs = durationUs(fault.at ?? "0");
    const slackUs = Math.min(...context.brokerTimeoutsUs) / 2;
    return between(Math.max(0, atUs - slackUs), atUs + slackUs).map((newUs) => ({ ...fault, at: durationText(newUs) }));
  };
  const endingNow = (fault: FaultSpec): Arbitrary<FaultSpec> =>
    isLasting(fault.do) && markUs > durationUs(fault.at ?? "0") ? oneOf(endingAt(fault, markUs)) : retiming(fault);
  const dropping = fc.nat(Math.max(0, kept.length - 1)).map((index) => kept.toSpliced(index, 1));
  const releasing = (index: number): Arbitrary<FaultSpec[]> =>
    between(markUs, markUs + Math.min(...context.brokerTimeoutsUs)).map((endUs) =>
      kept.with(index, endingAt(kept[index] as FaultSpec, endUs)),
    );
  const endingIndex = kept.indexOf(scenario.faults?.[faultToEnd ?? -1] as FaultSpec);
  const [canAdd, canChange] = [Number(room > 0), Number(kept.length > 0)];
  return weighted(
    [8 * canAdd, adding(onTheMark)],
    [4 * canAdd, adding(from(shifted(1)))],
    [2 * canAdd, adding(from(shifted(-1)))],
    [endingIndex < 0 ? 0 : 12, releasing(endingIndex)],
    [2 * canChange, changing(relasting)],
    [canChange, changing(retiming)],
    [canChange, changing(endingNow)],
    [Number(kept.length > 2), dropping],
  ).chain((faults) =>
    "scenario" in space ? oneOf({ ...scenario, faults }) : sometimesLingering({ ...scenario, faults }, context),
  );
}

/** An event may have started the fault later than its `at`, in which case it ends a little later too. */
function endingAt(fault: FaultSpec, endUs: number): FaultSpec {
  return { ...without(fault, "until"), for: durationText(Math.max(MS, endUs - durationUs(fault.at ?? "0"))) };
}

/** A generated run goes on for a few timeouts after this time, and no longer. */
function withTimeAfter(scenario: Scenario, timeUs: number, { brokerTimeoutsUs }: FaultContext): Scenario {
  const endUs =
    SECOND * Math.ceil((timeUs + 2 * Math.min(...brokerTimeoutsUs) + Math.max(...brokerTimeoutsUs)) / SECOND);
  return { ...without(scenario, "maxOutage"), duration: durationText(endUs) };
}

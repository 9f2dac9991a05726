// A run's result names its anomalies. The checkers, run again on the trace, say which records they concern.

import type { RunResult } from "../../report/result.ts";
import { tellStory } from "../../report/story.ts";
import { blame } from "../../report/text.ts";
import { planOf } from "../../scenarios/plan/plan.ts";
import { termsOf } from "../../scenarios/run/terms-of-plan.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { MS } from "../../sim/time.ts";
import { type AnomalyGroup, check } from "../../spec/checkers/check.ts";
import { coordinatorPartitionsOf, type Terms } from "../../spec/checkers/terms.ts";
import type { Violation } from "../../spec/checkers/violation.ts";
import type { History } from "../../spec/history/history.ts";
import type { RecordedAnomaly, Verdict } from "./recording.ts";

/** `terms` are those of a run with real programs, which its scenario cannot give. */
export function verdictOf(
  scenario: Scenario,
  result: Omit<RunResult, "scenario">,
  history: History,
  terms?: Terms,
): Verdict {
  const { digest, records, events, story, anomalies, unfiredFaults } = result;
  const { instances, coordinators } = anomalies.length === 0 ? NO_INSTANCES : instancesIn(scenario, history, terms);
  const findings = anomalies.map((anomaly, index): RecordedAnomaly => {
    const { example, violations = [] } = instances.find(({ kind }) => kind === anomaly.kind) ?? {};
    return {
      kind: anomaly.kind,
      summary: anomaly.summary,
      blame: blame(anomaly),
      timeUs: example?.timeUs ?? Math.round((story.at(-1)?.timeMs ?? 0) * MS),
      partition: example?.partition,
      sendId: example && sendIdOf(example),
      sendIds: violations.flatMap((violation) => sendIdOf(violation) ?? []),
      story: index === 0 || example === undefined ? story : tellStory(history, example, coordinators),
    };
  });
  const unfired = unfiredFaults.map(({ index, reason }) => `Fault ${index + 1} never fired: ${reason}.`);
  return { digest, records, events, findings, story, notes: [...unfired, ...result.notes] };
}

interface Checked {
  readonly instances: readonly AnomalyGroup[];
  readonly coordinators: readonly string[];
}

const NO_INSTANCES: Checked = { instances: [], coordinators: [] };

function instancesIn(scenario: Scenario, history: History, given: Terms | undefined): Checked {
  try {
    const terms = given ?? termsOf(planOf(scenario, {}));
    return { instances: check(history, terms).anomalies, coordinators: coordinatorPartitionsOf(terms) };
  } catch (error) {
    // A saved trace may come from a scenario that names its owner's plugins, which cannot be planned here.
    if (error instanceof ScenarioError) return NO_INSTANCES;
    throw error;
  }
}

function sendIdOf(violation: Violation): number | undefined {
  switch (violation.kind) {
    case "diverged-replicas":
      return [violation.follower.sendId, violation.leader.sendId].find((sendId) => sendId >= 0);
    case "duplicate-write":
      return violation.again.send.id;
    case "duplicate-processing":
      return violation.again.input.id;
    case "torn-transaction":
      return violation.visible.id;
    default:
      return "send" in violation ? violation.send.id : undefined;
  }
}

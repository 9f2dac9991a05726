import { expect, test } from "vitest";
import { loadScenario } from "../../cli/library.ts";
import { findingOf } from "../../search/finding.ts";
import { brokenPromisesOf, summarizeRun } from "../../search/run-summary.ts";
import { generatedSpace } from "../../search/space.ts";
import { triage } from "../../search/triage.ts";
import { TriageQueues } from "../../search/triage-queues.ts";

const FLAW = "compaction-hides-start-of-epoch";

/** The catalogue's scenario, without the last fault, which makes the diverged replica lead. */
function divergence() {
  const { faults, title, description, expect, ...scenario } = loadScenario(FLAW);
  return { ...scenario, faults: faults.slice(0, -1) };
}

function findingsFrom(scenario, budget) {
  const queues = new TriageQueues(generatedSpace(budget));
  queues.add(scenario, summarizeRun(scenario), 1);
  while (!queues.isIdle) {
    const { job, complete } = queues.next({ isUrgent: false });
    complete(triage(job));
  }
  return queues.counterexamples.map((each) => findingOf(each, false));
}

test("a counterexample that shows only diverged replicas goes on to the loss that they can cause", () => {
  const scenario = divergence();
  expect(brokenPromisesOf(summarizeRun(scenario)).map(({ kind }) => kind)).toEqual(["diverged-replicas"]);
  const findings = findingsFrom(scenario, {});
  expect(findings).toMatchObject([
    { kind: "diverged-replicas", knownFlaw: FLAW, leadsTo: "lost-write", isShrunk: true },
    { kind: "lost-write", knownFlaw: FLAW, leadsTo: undefined, isShrunk: true },
  ]);
  expect(brokenPromisesOf(summarizeRun(findings[1].scenario))).toContainEqual(
    expect.objectContaining({ kind: "lost-write", flaw: FLAW }),
  );
});

test("going on adds no fault that the budget rules out", () => {
  const findings = findingsFrom(divergence(), { faults: ["partition"] });
  expect(findings).toMatchObject([{ kind: "diverged-replicas", leadsTo: undefined }]);
});

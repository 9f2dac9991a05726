// Turns the failing runs into findings, each with its shrunk scenario and the settings behind it.

import { durationUs } from "../../scenarios/schema/units.ts";
import { isBrokenPromise, signatureKey } from "../../search/run-summary.ts";
import { groupBy } from "../../sim/collections.ts";
import { ANOMALY_KINDS } from "../../spec/detect/instances.ts";
import { type AnomalySignature, changesFor, isSameChange } from "../changes.ts";
import { partsOf } from "../data-path.ts";
import { HAZARDS } from "../hazards.ts";
import { HAZARD_TEXT } from "../report.ts";
import type { AuditFinding } from "../result.ts";
import { type AuditSetting, settingOf } from "../settings-summary.ts";
import type { Fix, Fixer } from "./fixer.ts";
import type { Runner } from "./runner.ts";
import type { TestMatrix, TestResult } from "./test-matrix.ts";

/** The runs that shrinking may take: for all findings together, and for one at the least and at the most. */
const [SHRINKING_RUNS, LEAST_SHRINKING_RUNS, MOST_SHRINKING_RUNS] = [150, 5, 25];

/** One for each signature under each hazard on each data path, from the shortest run that showed it. */
export function findingsOf(
  results: readonly TestResult[],
  matrix: TestMatrix,
  fix: Fix | undefined,
  fixer: Fixer,
  runner: Runner,
): Promise<{ finding: AuditFinding; recording: string }[]> {
  const occurrences = results.flatMap((result) => result.signatures.map((signature) => ({ result, signature })));
  const order = ({ result, signature }: (typeof occurrences)[number]): number =>
    (matrix.dataPaths.indexOf(result.dataPath) * ANOMALY_KINDS.length + ANOMALY_KINDS.indexOf(signature.kind)) *
      HAZARDS.length +
    HAZARDS.indexOf(result.hazard);
  const groups = [
    ...groupBy(
      occurrences.sort((left, right) => order(left) - order(right)),
      (each) => `${order(each)} ${signatureKey(each.signature)}`,
    ).values(),
  ];
  const maxRuns = Math.max(
    LEAST_SHRINKING_RUNS,
    Math.min(MOST_SHRINKING_RUNS, Math.floor(SHRINKING_RUNS / groups.length)),
  );
  return runner.each(groups, async (group) => {
    const [
      {
        result: { dataPath, hazard },
        signature,
      },
    ] = group as [(typeof occurrences)[number]];
    const scenario = group
      .map(({ result }) => matrix.scenarioOf(result))
      .reduce((one, other) => (durationUs(other.duration ?? "") < durationUs(one.duration ?? "") ? other : one));
    const title = `${signature.kind} under ${HAZARD_TEXT[hazard]}`;
    const { warmUpUs } = matrix.generatorOf(dataPath);
    const { recording, ...shown } = await runner.shrink({
      scenario,
      signature,
      warmUpUs,
      maxRuns: runner.elapsed > 1 ? 2 : maxRuns,
      title,
    });
    const isFixed = fix !== undefined && fixer.isCurable({ dataPath, hazard }, signature);
    const candidates = changesFor(matrix.setUp, dataPath, signature);
    const inFix = candidates.filter(({ change }) => fix?.changes.some((each) => isSameChange(each, change)));
    const allowedBy =
      candidates.length > 0
        ? (inFix.length > 0 ? inFix : candidates).map(({ resolved, entry }) => settingOf(resolved.section, entry))
        : commitSetting(matrix, dataPath, signature);
    const { kind, excuse, doubt } = signature;
    return {
      recording,
      finding: {
        kind,
        subject: dataPath.name,
        hazard,
        promised: isBrokenPromise(signature),
        excuse,
        doubt,
        allowedBy,
        isFixed,
        ...shown,
      },
    };
  });
}

function commitSetting(
  { setUp }: TestMatrix,
  dataPath: TestResult["dataPath"],
  { excuse }: AnomalySignature,
): AuditSetting[] {
  const { consumer } = partsOf(setUp, dataPath);
  const entry = consumer?.values.get("enable.auto.commit");
  return consumer && entry && excuse === "commit-before-processing" ? [settingOf(consumer.section, entry)] : [];
}

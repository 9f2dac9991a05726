// Turns the failing runs into findings, each with its shrunk scenario and the settings behind it.

import { changesFor, type Flaw, isSameChange } from "../../audit/changes.ts";
import { HAZARDS } from "../../audit/hazards.ts";
import { HAZARD_TEXT } from "../../audit/report.ts";
import type { AuditFinding } from "../../audit/result.ts";
import { partsOf } from "../../audit/subject.ts";
import { type AuditSetting, settingOf } from "../../audit/understanding.ts";
import { durationUs } from "../../scenarios/schema/units.ts";
import { groupBy } from "../../sim/collections.ts";
import { ANOMALY_KINDS } from "../../spec/checkers/violation.ts";
import type { Fix, Fixer } from "./fixer.ts";
import type { Runner } from "./runner.ts";
import type { Observation, Survey } from "./survey.ts";

/** The runs that shrinking may take: for all findings together, and for one at the least and at the most. */
const [SHRINKING_RUNS, LEAST_SHRINKING_RUNS, MOST_SHRINKING_RUNS] = [150, 5, 25];

/** One for each flaw under each hazard on each subject, from the shortest run that showed it. */
export function exhibitsOf(
  observations: readonly Observation[],
  survey: Survey,
  fix: Fix | undefined,
  fixer: Fixer,
  runner: Runner,
): Promise<{ finding: AuditFinding; recording: string }[]> {
  const sightings = observations.flatMap((draw) => draw.flaws.map((flaw) => ({ draw, flaw })));
  const order = ({ draw, flaw }: (typeof sightings)[number]): number =>
    (survey.subjects.indexOf(draw.subject) * ANOMALY_KINDS.length + ANOMALY_KINDS.indexOf(flaw.kind)) * HAZARDS.length +
    HAZARDS.indexOf(draw.hazard);
  const groups = [
    ...groupBy(
      sightings.sort((left, right) => order(left) - order(right)),
      (each) => `${order(each)} ${each.flaw.excuse}`,
    ).values(),
  ];
  const maxRuns = Math.max(
    LEAST_SHRINKING_RUNS,
    Math.min(MOST_SHRINKING_RUNS, Math.floor(SHRINKING_RUNS / groups.length)),
  );
  return runner.each(groups, async (group) => {
    const [
      {
        draw: { subject, hazard },
        flaw,
      },
    ] = group as [(typeof sightings)[number]];
    const scenario = group
      .map(({ draw }) => survey.scenarioOf(draw))
      .reduce((one, other) => (durationUs(other.duration ?? "") < durationUs(one.duration ?? "") ? other : one));
    const title = `${flaw.kind} under ${HAZARD_TEXT[hazard]}`;
    const { warmUpUs } = survey.courseOf(subject);
    const { recording, ...shown } = await runner.call("exhibit", {
      scenario,
      symptom: flaw,
      warmUpUs,
      maxRuns: runner.elapsed > 1 ? 2 : maxRuns,
      title,
    });
    const isFixed = fix !== undefined && fixer.isCurable({ subject, hazard }, flaw);
    const suspects = changesFor(survey.setUp, subject, flaw);
    const guilty = suspects.filter(({ change }) => fix?.changes.some((each) => isSameChange(each, change)));
    const allowedBy =
      suspects.length > 0
        ? (guilty.length > 0 ? guilty : suspects).map(({ holder, entry }) => settingOf(holder.section, entry))
        : commitSetting(survey, subject, flaw);
    const { kind, excuse } = flaw;
    return {
      recording,
      finding: {
        kind,
        subject: subject.name,
        hazard,
        promised: excuse === undefined,
        excuse,
        allowedBy,
        isFixed,
        ...shown,
      },
    };
  });
}

function commitSetting({ setUp }: Survey, subject: Observation["subject"], { excuse }: Flaw): AuditSetting[] {
  const { consumer } = partsOf(setUp, subject);
  const entry = consumer?.values.get("enable.auto.commit");
  return consumer && entry && excuse === "commit-before-processing" ? [settingOf(consumer.section, entry)] : [];
}

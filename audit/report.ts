// An audit in words, for the terminal and the page alike.

import { CAUSE_TEXT, DOUBT_TEXT } from "../report/causes.ts";
import { undecidedLines } from "../report/undecided.ts";
import { clock, columns, counted, figure, indented, joinSections, listed, section } from "../report/words/phrases.ts";
import type { Undecided } from "../scenarios/plan/review.ts";
import { signatureKey } from "../search/run-summary.ts";
import { groupBy } from "../sim/collections.ts";
import { MS } from "../sim/time.ts";
import type { Hazard } from "./hazards.ts";
import type { AuditFinding, AuditResult, AuditVerdict, Cost, FixDetails } from "./result.ts";
import type { AuditSetting, SettingsSummary } from "./settings-summary.ts";

export const HAZARD_TEXT: Readonly<Record<Hazard, string>> = {
  "broker-kill": "one broker killed",
  "rolling-restart": "a rolling restart",
  "gc-pause": "a GC pause",
  "network-partition": "a network partition",
  "power-loss": "one power loss",
  "disk-loss": "one lost disk",
  "rack-down": "one rack down",
  "client-crash": "a client crash",
};

export const NO_PROOF =
  "A pass says only that these runs found nothing. It is not a proof, and each run has just one of these faults.";

export const FIX_TITLE = "The fix";

/** What the application can do where no setting helps. */
const ADVICE: Readonly<Record<string, string>> = {
  "commit-after-processing":
    "No setting can help. A crash can always fall between a database write and the commit, so the write is repeated. Give the rows a unique key (--sink unique-key), or store the offsets with them (--sink with-offsets).",
  "commit-before-processing": "No setting can help. The application must commit after it has processed a record.",
  "quorum-lost": "No setting can help. Place the controllers so that no one fault takes half of them.",
  promised:
    "No setting that was tried helps. This is a flaw in this release of Kafka; `highwater run` on the scenario looks for a release without it.",
};
/** With more topics than this, the text lists the first ones. */
const MAX_TOPICS_LISTED = 12;
const MAX_VALUE_LENGTH = 60;

export function whereFrom({ source, origin }: AuditSetting): string {
  return origin === undefined ? source : /^(assumed|--env)$/.test(origin) ? origin : `default of ${origin}`;
}

export function settingGroups(settings: readonly AuditSetting[]): [string, AuditSetting[]][] {
  return [
    ...groupBy(settings, ({ scope, name }) =>
      scope === "broker" ? "Brokers" : `${scope[0]?.toUpperCase()}${scope.slice(1)}: ${name}`,
    ),
  ];
}

/** What was assumed, and then the traps, each as a title and its items. */
export function caveatLists({ assumptions, traps }: SettingsSummary): [string, string[]][] {
  return [
    ["Assumed", assumptions.map(({ message, flag }) => (flag ? `${message} [${flag}]` : message))],
    ["Traps", traps.map(({ source, message }) => (source === "default" ? message : `${source}: ${message}`))],
  ];
}

export function verdictGroups(verdicts: readonly AuditVerdict[]): [string, AuditVerdict[]][] {
  return [...groupBy(verdicts, ({ subject }) => `Verdicts for ${subject}`)];
}

export function findingTitle({ kind, subject, hazard }: AuditFinding): string {
  return `${kind} on ${subject}, under ${HAZARD_TEXT[hazard]}`;
}

export function verdictText({ runs, undecidedRuns, anomalies }: AuditVerdict): string {
  const seen = Object.entries(anomalies).map(([kind, count]) => `${kind} in ${count}`);
  if (runs === 0)
    return undecidedRuns === 0 ? "not tried: there was no time" : `undecided in ${counted(undecidedRuns, "run")}`;
  const found = seen.length === 0 ? "nothing found in" : `${seen.join(", ")} of`;
  return `${found} ${counted(runs, "run")}${undecidedRuns === 0 ? "" : `; undecided in ${undecidedRuns} more`}`;
}

/** What keeps an audit from passing, though it may have found nothing. */
export function undecidedOf({ undecided, failures }: AuditResult): Undecided[] {
  return [...undecided, ...failures.map((why) => ({ what: "a run with no verdict", why }))];
}

export function causeLines({ excuse, doubt, allowedBy, isFixed }: AuditFinding): string[] {
  if (doubt !== undefined) return [`Whether Kafka allows this is undecided: ${DOUBT_TEXT[doubt]}.`];
  return [
    excuse === undefined ? "Kafka's documentation rules this out." : `It is the price of ${CAUSE_TEXT[excuse]}.`,
    ...allowedBy.map((setting) => `Allowed by ${setting.key}=${setting.value} (${whereFrom(setting)}).`),
    ...(isFixed ? [] : [ADVICE[excuse ?? "promised"] ?? "No setting that was tried removes it."]),
  ];
}

export function fixLines({ fix, brokers }: AuditResult, details: FixDetails): string[] {
  const { confirmingRuns, isSmallest, isFirstStep, price, implies, leaves, brings } = details;
  const change = (field: keyof Cost, scale = 1): string =>
    `${figure(price.before[field] / scale)} to ${figure(price.after[field] / scale)}`;
  return [
    `${listed(
      fix.map(({ scope, key, value }) => `${key}=${value} (${scope})`),
      fix.length,
    )}.`,
    ...(isFirstStep ? ["That only lets the set-up work. Audit it again for what the faults then do."] : []),
    ...(implies.length > 0 ? [`The client then also runs with ${listed(implies)}.`] : []),
    ...(details.brokers > brokers
      ? [`It needs ${details.brokers} brokers, and there ${brokers === 1 ? "is" : "are"} ${brokers}.`]
      : []),
    `${isSmallest ? `Without ${fix.length > 1 ? "any one of these" : "it"}, a finding comes back.` : "Time ran out before each was shown to be needed."} With the fix, ${counted(confirmingRuns, "run")} on fresh seeds showed none of what it is for.`,
    `Price, in the model: send latency goes from ${change("latencyP50Ms")} ms at the median, and from ${change("latencyP95Ms")} ms at p95.`,
    `Over the same ${counted(price.runs, "run")} with faults, refused writes go from ${change("refusedWrites")}, and the longest stall from ${change("longestStallMs", 1000)} s.`,
    ...(brings.length > 0 ? [`With the fix, runs also showed ${listed(brings)}.`] : []),
    ...leaves.map((weakness) => `It leaves a trap: ${weakness}`),
  ];
}

export function headline(result: AuditResult): string {
  const { findings, runs } = result;
  const isDecided = undecidedOf(result).length === 0;
  const kinds = (isFixed: boolean): string[] => [
    ...new Set(findings.filter((each) => each.isFixed === isFixed).map(({ kind }) => kind)),
  ];
  const left = kinds(false);
  const fixed = kinds(true).filter((kind) => !left.includes(kind));
  return [
    findings.length === 0 && isDecided ? `Nothing was found in ${counted(runs, "run")}.` : "",
    fixed.length > 0 ? `This set-up allows ${listed(fixed, fixed.length)}, which the fix removes.` : "",
    left.length > 0
      ? `It ${fixed.length > 0 ? "also " : ""}allows ${listed(left, left.length)}, which no setting that was tried removes.`
      : "",
    isDecided ? "" : `${findings.length === 0 ? "The audit" : "Some of the audit"} is undecided.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function formatSettings(summary: SettingsSummary): string {
  const groups = settingGroups(summary.settings);
  const unlisted = groups.filter(([, [first]]) => first?.scope === "topic").slice(MAX_TOPICS_LISTED);
  const brief = (value: string): string =>
    (value.length > MAX_VALUE_LENGTH ? `${value.slice(0, MAX_VALUE_LENGTH - 1)}…` : value).replaceAll("\n", " ");
  return joinSections([
    ...groups
      .filter((group) => !unlisted.includes(group))
      .map(([title, rows]) => [
        title,
        ...indented(columns(rows.map((row) => [row.key, brief(row.value), whereFrom(row)]))),
      ]),
    unlisted.length === 0 ? [] : [`${counted(unlisted.length, "more topic")} are in --json.`],
    ...caveatLists(summary).map((list) => section(...list)),
  ]);
}

/** A story is told once for each cause on each subject. The other findings of that cause are listed under it. */
export function formatVerdicts(result: AuditResult): string {
  const { verdicts, findings, fixDetails } = result;
  const stories = Array.from(
    groupBy(findings, (finding) => `${finding.subject} ${signatureKey(finding)}`).values(),
    (group) => {
      const [first, ...others] = group as [AuditFinding];
      return section(findingTitle(first), [
        `${first.summary[0]?.toUpperCase()}${first.summary.slice(1)}.`,
        ...first.story.map(({ timeMs, text }) => `${clock(timeMs * MS).padStart(11)}  ${text}`),
        ...causeLines(first),
        ...(first.file === undefined ? [] : [`Scenario: ${first.file}`, `Timeline: ${first.timeline}`]),
        ...(others as AuditFinding[]).map(({ hazard, file = "" }) => `Also under ${HAZARD_TEXT[hazard]}: ${file}`),
      ]);
    },
  );
  return joinSections([
    ...stories,
    ...verdictGroups(verdicts).map(([title, own]) =>
      section(title, columns(own.map((verdict) => [HAZARD_TEXT[verdict.hazard], verdictText(verdict)]))),
    ),
    [NO_PROOF],
    undecidedLines(undecidedOf(result)),
    fixDetails === undefined ? [] : section(FIX_TITLE, fixLines(result, fixDetails)),
    fixDetails?.diff ? [fixDetails.diff.trimEnd()] : [],
    fixDetails?.steps ?? [],
    [headline(result)],
  ]);
}

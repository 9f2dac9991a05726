// A run's result as a person reads it: the verdict, the story, what prevents it, and how to see it again.

import { categoryText } from "../scenarios/schema/category.ts";
import type { Overrides } from "../scenarios/schema/overrides.ts";
import { MS } from "../sim/time.ts";
import type { Deliveries, Delivery } from "../spec/detect/delivery.ts";
import type { Excuse } from "../spec/judge/guarantees.ts";
import { affectedLines } from "./affected-partitions.ts";
import { blame } from "./anomaly.ts";
import { CAUSE_TEXT } from "./causes.ts";
import { metricLines, metricsCaveat } from "./metrics-text.ts";
import type { Remedies } from "./remedies.ts";
import type { RunResult } from "./result.ts";
import { undecidedLines, unobservedLines } from "./undecided.ts";
import { clock, counted, indented, joinSections, listed, number, seconds, section } from "./words/phrases.ts";
import { printable } from "./words/printable.ts";

export interface ReportOptions {
  /** What was found beside the anomalies, as in a run of real services. */
  readonly others?: readonly { readonly kind: string; readonly summary: string }[];
  readonly remedies?: Remedies | undefined;
  /** The command that replays the run. */
  readonly replay?: string | undefined;
}

export function formatReport(result: RunResult, { remedies, replay, others }: ReportOptions = {}): string {
  const { scenario, release, seed, records, story, simulatedMs } = result;
  const heading = [
    ...(scenario.title === undefined ? [] : [scenario.title]),
    ...(scenario.category === undefined
      ? []
      : [`As written, this scenario's failure is ${categoryText(scenario.category)}.`]),
    `Kafka ${release}, seed ${seed}, ${seconds(simulatedMs * MS)} simulated. ${recordsText(records)}`,
  ];
  const sections = [
    heading,
    [...verdict(result, others), ...disruptionLines(result), ...deliveryLines(result.delivery)],
    section("Not seen on the wire", unobservedLines(result)),
    section("What happened", storyLines(story)),
    remedies === undefined ? [] : prevention(remedies),
    section(`Metrics (${metricsCaveat(scenario)})`, metricLines(result.metrics)),
    section("Notes", result.notes),
    ...result.inspections.map(({ title, text }) => [`${title}:`, text]),
    section(`Replay (digest ${result.digest})`, replay === undefined ? [] : [replay]),
  ];
  return printable(joinSections(sections));
}

export function recordsText({ sent, acked, failed, read }: RunResult["records"]): string {
  return `Records: ${number(sent)} sent, ${number(acked)} acknowledged, ${number(failed)} failed, ${number(read)} read.`;
}

export function storyLines(story: RunResult["story"]): string[] {
  const times = story.map(({ timeMs }) => clock(timeMs * MS));
  const width = Math.max(0, ...times.map((time) => time.length));
  return story.map(({ text }, index) => `${times[index]?.padStart(width)}  ${text}`);
}

/** The flags of `highwater run` that make these changes. */
export function flagsFor({ seed, release, mode, switches, settings, commit, sink, faults = [] }: Overrides): string[] {
  return [
    ...(release === undefined ? [] : ["--release", release]),
    ...(mode === undefined ? [] : ["--mode", mode]),
    ...(seed === undefined ? [] : ["--seed", String(seed)]),
    ...Object.entries(switches ?? {}).flatMap(([name, isOn]) => ["--switch", `${name}=${isOn ? "on" : "off"}`]),
    ...Object.entries(settings ?? {}).flatMap(([key, value]) => ["--set", `${key}=${value}`]),
    ...(commit === undefined ? [] : ["--commit", commit]),
    ...(sink === undefined ? [] : ["--sink", sink]),
    ...faults.flatMap((line) => ["--fault", line]),
  ];
}

function deliveryLines({ log, processing, readers }: Deliveries): string[] {
  const describe = ({ seen, missing, repeated, unreached, aborted }: Delivery): string => {
    const counts = Object.entries({
      missing,
      repeated,
      "never reached": unreached,
      "read from aborted transactions": aborted,
    })
      .filter(([, count]) => count > 0)
      .map(([what, count]) => `${number(count)} ${what}`);
    const plain = seen === "neither" ? "neither at most nor at least once" : seen.replaceAll("-", " ");
    const words = seen === "exactly-once" && unreached > 0 ? "unfinished" : plain;
    return counts.length === 0 ? words : `${words} (${counts.join(", ")})`;
  };
  const parts = [log && `into the log, ${describe(log)}`, processing && `processing, ${describe(processing)}`].filter(
    Boolean,
  );
  const differ = new Set(Object.values(readers).map(({ seen }) => seen)).size > 1;
  const each = differ ? Object.entries(readers).map(([name, delivery]) => `  ${name}: ${describe(delivery)}`) : [];
  return parts.length === 0 ? [] : [`Delivery seen: ${parts.join("; ")}.`, ...each];
}

function verdict(
  { anomalies, unexpected, undecided, scenario, delivery, records, unobserved }: RunResult,
  others: ReportOptions["others"] = [],
): string[] {
  const absent = (scenario.expect ?? []).filter((kind) => !anomalies.some((anomaly) => anomaly.kind === kind));
  const kinds = anomalies.map(({ kind }) => (unexpected.includes(kind) ? kind : `${kind} (expected)`));
  const deletesTopic = scenario.faults?.some((fault) => fault.do === "delete-topic");
  const clean =
    delivery.log === undefined && (unobserved === undefined || records.acked === 0)
      ? "no anomaly. The cluster recovered. No record was to be kept, so that is all that was examined."
      : `no anomaly. Nothing acknowledged was lost${deletesTopic ? ", except with its topic" : ""}, and the cluster recovered.`;
  return [
    `Verdict: ${[...new Set(others.map(({ kind }) => kind)), ...kinds, ...(undecided.length > 0 ? ["undecided"] : [])].join(", ") || clean}`,
    ...others.map(({ kind, summary }) => `  ${kind}: ${summary}.`),
    ...anomalies.flatMap((anomaly) => [
      `  ${anomaly.kind}: ${anomaly.summary}.`,
      `    ${blame(anomaly)}`,
      ...indented(indented(affectedLines(anomaly.affected ?? []))),
    ]),
    ...indented(undecidedLines(undecided)),
    ...(absent.length === 0 ? [] : [`  Expected but not seen: ${absent.join(", ")}.`]),
  ];
}

export function disruptionLines({
  failedSends,
  longestOutage,
}: Pick<RunResult, "failedSends" | "longestOutage">): string[] {
  const because = (cause: Excuse | undefined): string =>
    cause === undefined ? "for no cause in the faults or the config" : `because of ${CAUSE_TEXT[cause]}`;
  const lines = failedSends.map(
    ({ count, error, cause }) =>
      `  Failed sends: ${number(count)} with ${error}, ${count > 1 ? "the first " : ""}${because(cause)}.`,
  );
  if (longestOutage === undefined) return lines;
  const { activity, client, partition, startMs, durationMs, hasEnded, cause } = longestOutage;
  const length = hasEnded ? `for ${seconds(durationMs * MS)}` : `at ${seconds(startMs * MS)} and never resumed`;
  return [...lines, `  Longest outage: ${activity} by ${client} on ${partition} stopped ${length}, ${because(cause)}.`];
}

function prevention({ kind, seeds, found, isComplete }: Remedies): string[] {
  const lines = found.flatMap(({ description, overrides, remaining, extraFailedSends }) => {
    const costs = [...remaining, ...(extraFailedSends > 0 ? [counted(extraFailedSends, "more failed send")] : [])];
    return [
      description + (costs.length === 0 ? "" : ` (but with ${listed(costs)})`),
      `  ${flagsFor(overrides).join(" ")}`,
    ];
  });
  if (!isComplete) lines.push("The scenario is too long to try every change.");
  else if (lines.length === 0) lines.push("None of the settings, releases and fixes tried.");
  return section(
    `What prevents the ${kind === "failed-sends" ? "failed sends" : kind} (each run again on ${counted(seeds.length, "seed")})`,
    lines,
  );
}

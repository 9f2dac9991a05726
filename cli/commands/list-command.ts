import { FEATURE_GATES, type FeatureLevel, type Gates } from "../../model/config/gates.ts";
import { patchesOf, simulatedPatchOf } from "../../model/config/patches.ts";
import { isAtLeast, MODE_NAMES, MODES, type Mode, modesOf, type Release } from "../../model/config/releases.ts";
import { prerequisitesOf } from "../../model/config/switches.ts";
import { lastsAsLongAsZooKeeper, rangesText, type Status, statusOnPatch } from "../../scenarios/ranges.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { quoted } from "../../scenarios/schema/spelling.ts";
import { type CatalogueEntry, listCatalogue } from "../files/load.ts";
import { overridesOf } from "./flags.ts";
import type { Outcome } from "./outcome.ts";

export interface ListFlags {
  readonly release?: string;
  readonly mode?: string;
}

interface Failure extends CatalogueEntry {
  /** For each mode that was asked about, and is not free of it. */
  readonly status: Readonly<Partial<Record<Mode, Status>>>;
}

export function listCommand(flags: ListFlags): Outcome {
  const { release, mode } = overridesOf(flags);
  if (release !== undefined) return listRelease(release, versionOf(release, flags.release ?? ""), mode);
  if (mode !== undefined) throw refusal("--mode", "needs --release");
  const entries = listCatalogue();
  const blocks = entries.map((entry) => block(entry, `${entry.expect[0] ?? "no anomaly"} on ${entry.release}`));
  const advice =
    "Replay one with: highwater run <id>\nSee which a release has with: highwater list --release <release>";
  return { status: 0, json: entries, text: [...blocks, advice].join("\n\n") };
}

function refusal(flag: string, message: string): ScenarioError {
  return new ScenarioError([{ path: [flag], message }]);
}

/** The patch that was typed, or else the one that is simulated. */
function versionOf(release: Release, typed: string): string {
  const patches = patchesOf(release);
  const version = typed.trim().replace(/^v/i, "");
  if (version.length <= release.length) return simulatedPatchOf(release);
  if (patches.includes(version)) return version;
  throw refusal("--release", `no Kafka ${quoted(typed)} is known; the last patch of ${release} is ${patches.at(-1)}`);
}

function listRelease(release: Release, version: string, mode: Mode | undefined): Outcome {
  if (mode !== undefined && !modesOf(release).includes(mode))
    throw refusal(
      "--mode",
      `Kafka ${release} does not run on ${MODE_NAMES[mode]} in production; 3.3 to 3.9 have both modes`,
    );
  const modes = mode === undefined ? modesOf(release) : [mode];
  const entries = listCatalogue().map((entry): Failure => {
    const statuses = modes.map((each) => [each, statusOnPatch(entry, release, version, each)]);
    return { ...entry, status: Object.fromEntries(statuses.filter(([, status]) => status !== undefined)) };
  });
  const failures = entries.filter(({ status }) => Object.keys(status).length > 0);
  const isAffected = ({ status }: Failure): boolean => Object.values(status).includes("affected");
  const affected = failures.filter(isAffected);
  const section = (heading: string, members: readonly Failure[]): string[] =>
    members.length === 0
      ? []
      : [`${heading} (${members.length}):`, ...members.map((each) => block(each, anomalyText(each, modes)))];
  const simulated = simulatedPatchOf(release);
  const text = [
    `The catalogue's failures in Kafka ${version}, on ${modes.map((each) => MODE_NAMES[each]).join(" or ")}.`,
    ...section(
      "Bugs and flaws",
      affected.filter(({ category }) => category !== "by-design"),
    ),
    ...section(
      "By design",
      affected.filter(({ category }) => category === "by-design"),
    ),
    ...section(
      "Undecided: the entry does not show it here, but Kafka's source does not rule it out",
      failures.filter((each) => !isAffected(each)),
    ),
    [
      "Kafka has other bugs too. This list is for a new cluster, with Java clients of the same release.",
      "Older clients lack some fixes. So does an upgraded cluster, until its protocol version or feature levels are raised.",
      ...entries.filter((each) => !failures.includes(each)).flatMap((each) => featureNote(each, release)),
      ...(isAtLeast(version, simulated)
        ? []
        : [`A run simulates ${simulated}, and so does not show what a patch since ${version} fixed.`]),
      `Replay one with: highwater run <id> --release ${release}${modesOf(release).length > 1 ? ` --mode ${mode ?? "<mode>"}` : ""}`,
    ].join("\n"),
  ];
  return { status: 0, json: failures, text: text.join("\n\n") };
}

/** Its anomaly, and how it stands in each mode if they differ. */
function anomalyText({ expect, status }: Failure, modes: readonly Mode[]): string {
  if (new Set(modes.map((mode) => status[mode])).size === 1) return `${expect[0]}`;
  const words = { affected: "on", undecided: "undecided on", free: "not on" };
  return `${expect[0]} ${modes.map((mode) => `${words[status[mode] ?? "free"]} ${MODE_NAMES[mode]}`).join(", ")}`;
}

/** An upgrade does not raise feature levels, and some fixes wait for one. */
function featureNote({ id, fixedIn, fixedBy }: CatalogueEntry, release: Release): string[] {
  if (fixedBy === undefined || fixedIn === undefined || !isAtLeast(release, fixedIn)) return [];
  const gates: Gates<FeatureLevel> = FEATURE_GATES;
  return [fixedBy, ...prerequisitesOf(fixedBy)].flatMap((name) => {
    const [feature, level] = gates[name] ?? [];
    return feature === undefined ? [] : `  ${id} remains until ${feature} is ${level}.`;
  });
}

function block(entry: CatalogueEntry, anomaly: string): string {
  const { id, title, categoryText, ranges, safeConfig = {} } = entry;
  const settings = Object.entries(safeConfig).map(([key, value]) => `${key}=${value}`);
  const facts = [anomaly, categoryText, endText(entry), settings.length > 0 && `avoided by ${settings.join(", ")}`];
  const releases = MODES.map((mode) => `${MODE_NAMES[mode]}: ${rangesText(ranges, mode) || "none"}.`);
  return [id, title, facts.filter(Boolean).join("; "), ranges.length > 0 && releases.join(" ")]
    .filter(Boolean)
    .join("\n  ");
}

function endText({ category, fixedIn, ranges }: CatalogueEntry): string | undefined {
  if (fixedIn === undefined) return undefined;
  if (lastsAsLongAsZooKeeper(ranges)) return "never fixed on ZooKeeper, which Kafka dropped in 4.0";
  return `${category === "by-design" ? "not with the defaults from" : "fixed in"} ${fixedIn}`;
}

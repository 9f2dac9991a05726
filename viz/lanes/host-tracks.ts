// What a host runs and where, and what that keeps it from doing: its rack, its release and file, throttles, and requests that have no version.

import { brokerHost, topicOf } from "../../model/protocol/names.ts";
import { settingsText } from "../../report/narrator/operator-sentences.ts";
import { counted, listed } from "../../report/words/phrases.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { SECOND } from "../../sim/time.ts";
import type { ReinstalledEvent } from "../../spec/history/events.ts";
import { seriesIn } from "../run/partition.ts";
import { naturally, type Run } from "../run/run.ts";
import type { Series } from "../run/series.ts";
import { type Appearance, type Band, bandBetween, bandsOf, stacked, type Track } from "./lane.ts";

/** A longer time with no refusal ends a band of them. */
const MAX_GAP_US = 5 * SECOND;
/** Beside a longer name there is no room for the word "rack". */
const SHORT_RACK = 6;

/** The lines under a lane's name. Its releases are given only in a run that has more than one. */
export function hostDetails(run: Run, node: string): string[] {
  const rack = run.recording.hosts.find(({ name }) => name === node)?.rack;
  const releases = new Set([...run.releasesOf.values()].flat()).size > 1 ? (run.releasesOf.get(node) ?? []) : [];
  const place = !rack ? "" : rack.length > SHORT_RACK ? rack : `rack ${rack}`;
  return [place, releases.length === 1 ? `Kafka ${releases[0]}` : releases.join(" → ")].filter(Boolean);
}

/** A server's release and file, if they change. A change takes effect when its next process starts. */
export function installationTracks(run: Run, node: string): Track[] {
  const changes = run.reinstalls.get(node);
  const { rows = [], values = [] } = run.isUp.get(node) ?? {};
  const hasReleases = (run.releasesOf.get(node)?.length ?? 0) > 1;
  const appearanceOf = (change: ReinstalledEvent | undefined): Appearance | undefined => {
    if (change === undefined)
      return hasReleases ? { look: "idle", labels: [`Kafka ${run.releasesOf.get(node)?.[0]}`] } : undefined;
    const [release, file] = [hasReleases ? `Kafka ${change.release}` : "", settingsText(change.config)];
    const labels = [
      file && `${release || "restarted"} with ${file}`,
      release,
      hasReleases ? change.release : "new config",
    ];
    return file || release ? { look: "action", labels: labels.filter(Boolean) } : undefined;
  };
  const startRows = rows.filter((_, index) => values[index]);
  const bands = changes === undefined ? [] : bandsOf(run, startRows, (row) => appearanceOf(changes.at(row)));
  return bands.length === 0 ? [] : [{ isThin: true, bands }];
}

/**
 * By follower, for every partition. A throttle is reported only now and then, so a replica counts as held back
 * until it is in the ISR, is deleted or goes down, or the throttle is lifted.
 */
export function throttleTracks(run: Run): Map<string, Track[]> {
  let held: { readonly follower: string; readonly partition: string; readonly by: string }[] = [];
  const history = new Map<string, Series<string | undefined>>();
  const counts = new Map<string | undefined, number>();
  for (const { row, event } of run.recording.milestones) {
    const node = run.text("node", row);
    // A leader may throttle a fetch that has outlived its follower.
    if (event.kind === "replica-throttled" && run.absenceOf(brokerHost(event.brokerId), row) === undefined)
      held.push({ follower: brokerHost(event.brokerId), partition: event.partition, by: node });
    if (held.length === 0) continue;
    const followers = new Set(held.map(({ follower }) => follower));
    const isLifted = event.kind === "config-changed" && !settingsText(event.config).includes(".throttled.");
    held = held.filter(({ follower, partition, by }) => {
      if (isLifted)
        return event.resource.type === "topic"
          ? event.resource.name !== topicOf(partition)
          : event.resource.name !== "" && brokerHost(Number(event.resource.name)) !== by;
      if (event.kind === "process-down") return node !== follower;
      if (event.kind === "replica-deleted") return node !== follower || event.partition !== partition;
      const isr = run.partition(partition).state.at(row)?.isr ?? [];
      return !isr.some((id) => brokerHost(id) === follower);
    });
    for (const follower of followers) {
      const own = new Set(held.flatMap((each) => (each.follower === follower ? each.partition : [])));
      const names = listed([...own].sort(naturally)) || undefined;
      counts.set(names, own.size);
      seriesIn(history, follower).set(row, names);
    }
  }
  const appearanceOf = (names: string | undefined): Appearance | undefined => {
    const some = counted(counts.get(names) ?? 0, "partition");
    const labels = [`throttled as it copies ${names}`, `throttled: ${names}`, `throttled: ${some}`, "throttled"];
    return names === undefined ? undefined : { look: "throttled", labels };
  };
  return new Map(
    Array.from(history, ([node, names]) => [
      node,
      stacked(bandsOf(run, names.rows, (row) => appearanceOf(names.at(row)))),
    ]),
  );
}

/** By sender. */
export function unsupportedTracks(run: Run): Map<string, Track[]> {
  const streaks = new Map<string, { readonly api: string; readonly row: number; lastRow: number }[]>();
  for (const { row, event } of run.recording.milestones) {
    if (event.kind !== "unsupported-version") continue;
    const own = getOrCreate(streaks, event.sender, () => []);
    const last = own.findLast(({ api }) => api === event.api);
    if (last !== undefined && run.timeOf(row) - run.timeOf(last.lastRow) <= MAX_GAP_US) last.lastRow = row;
    else own.push({ api: event.api, row, lastRow: row });
  }
  const band = (api: string, row: number, lastRow: number): Band =>
    bandBetween(run, row, lastRow, {
      look: "refused",
      labels: [`no version of ${api} in common with the broker`, `${api} unsupported`, "unsupported"],
    });
  return new Map(
    Array.from(streaks, ([node, own]) => [node, stacked(own.map(({ api, row, lastRow }) => band(api, row, lastRow)))]),
  );
}

// The operator's lane, and the marks that the operator's work leaves on the lane of record.

import { METADATA_VERSION, metadataVersionName } from "../../model/config/cluster-levels.ts";
import { brokerHost } from "../../model/protocol/names.ts";
import { settingsText } from "../../report/narrator/operator-sentences.ts";
import { counted, listed } from "../../report/words/phrases.ts";
import type { FaultEvent } from "../../spec/history/events.ts";
import type { Milestone } from "../recording/recording.ts";
import { NONE } from "../recording/rows.ts";
import {
  actionsOf,
  type ForcedElection,
  forcedElectionsOf,
  OPERATOR_LANE,
  type Roll,
  rollsOf,
} from "../run/actions.ts";
import type { Fault } from "../run/causes.ts";
import type { Run } from "../run/run.ts";
import { actionTag } from "../run/tags.ts";
import { type Band, bandBetween, type Lane, stacked, type Track } from "./lane.ts";

/** Actions take turns on up to this many tracks, which leaves room for their words at any zoom. */
const ACTION_TRACKS = 5;
const CHANGE_TRACKS = 2;

/** There is none if the operator did nothing. */
export function operatorLanes(run: Run): Lane[] {
  const elections = forcedElectionsOf(run);
  const bands = [
    ...actionsOf(run).map((action) => actionBand(run, action, elections)),
    ...rollsOf(run).map((roll) => rollBand(run, roll)),
  ];
  return bands.length === 0 ? [] : [{ name: OPERATOR_LANE, tracks: stacked(bands, ACTION_TRACKS) }];
}

function actionBand(run: Run, { event, startRow, endRow }: Fault, elections: readonly ForcedElection[]): Band {
  const { spec, others } = event;
  const throttle = spec.throttle === undefined ? "" : `, throttled to ${spec.throttle}`;
  // The story tells of a decommission's start, and this band is the whole of it.
  const text =
    spec.do === "decommission"
      ? `decommissions ${listed(others)}${throttle}`
      : (run.milestoneAt(startRow) as Milestone).text.replace(/^an operator /, "");
  const labels = [text, ...actionTag(event)];
  const end = run.milestoneAt(endRow)?.event;
  if (end?.kind === "action-failed") {
    const refusals = [
      ...labels.map((each) => `${each}: refused with ${end.error}`),
      `${labels.at(-1)} refused`,
      "refused",
    ];
    return bandBetween(run, startRow, endRow, { look: "refused", labels: refusals });
  }
  if (end === undefined && !run.recording.hasActionEnds)
    return bandBetween(run, startRow, startRow, { look: "action", labels });
  if (end === undefined) {
    const state = run.recording.verdict === undefined ? "under way" : "never finished";
    return bandBetween(run, startRow, NONE, { look: "action", labels: labels.map((each) => `${each}: ${state}`) });
  }
  const own = elections.filter(({ actionRow }) => actionRow === startRow);
  return bandBetween(run, startRow, endRow, {
    look: "action",
    labels: [`${text}${outcomeText(event, own)}`, ...labels],
  });
}

function outcomeText({ spec }: FaultEvent, elections: readonly ForcedElection[]): string {
  if (spec.do !== "elect-unclean") return "";
  const leaders = elections.map(({ event }) => `${brokerHost(event.state.leader)} leads ${event.partition}`);
  return `: ${listed(leaders) || "none is held"}`;
}

function rollBand(run: Run, { spec: { release, config }, stops }: Roll): Band {
  const servers = stops.flatMap(({ event }) => event.targets);
  const [verb, noun] = release === undefined ? ["restarts", "rolling restart"] : ["upgrades", "upgrade"];
  const to = release === undefined ? "" : ` to ${release}`;
  const file = config === undefined ? "" : `, with ${settingsText(config)}`;
  const sentences = [listed(servers, servers.length), counted(servers.length, "server")].map(
    (who) => `${verb} ${who}${to}${file}`,
  );
  const labels = [...sentences, `${noun}${to}`, noun];
  return bandBetween(run, (stops[0] as Fault).startRow, (stops.at(-1) as Fault).endRow, { look: "action", labels });
}

/** A throttle is stored as config too, and shows on the followers that it holds back. */
function textWithoutThrottles(config: object): string {
  return settingsText(
    Object.fromEntries(Object.entries(config).filter(([key]) => !key.includes(".replication.throttled."))),
  );
}

/** Changes of config and features since the cluster came up, and the replicas of this partition that the controller has ruled out. */
export function changeTracks(run: Run, partition: string): Track[] {
  const { milestones } = run.recording;
  const upRow = milestones.find(({ event }) => event.kind === "phase")?.row ?? run.count;
  const stored = new Map<string, string>();
  const wordsFor = ({ event }: Milestone): string[] => {
    switch (event.kind) {
      case "assignment":
        // A topic is created with its config, which is no change.
        stored.set(`topic ${event.topic}`, textWithoutThrottles(event.config));
        return [];
      case "config-changed": {
        const [{ type, name }, settings] = [event.resource, textWithoutThrottles(event.config)];
        if (settings === (stored.get(`${type} ${name}`) ?? "")) return [];
        stored.set(`${type} ${name}`, settings);
        const owner = type === "topic" ? name : name === "" ? "cluster" : brokerHost(Number(name));
        return [`${owner}: ${settings || "no config"}`, `config of ${owner}`, "config"];
      }
      case "features-changed":
        return [
          `features, with ${METADATA_VERSION}=${metadataVersionName(event.levels[METADATA_VERSION])}`,
          "features",
        ];
      case "eligible-leaders-forgotten":
        return event.partition === partition ? ["eligible leaders forgotten", "ELR forgotten"] : [];
      case "directory-unknown":
        return event.partition === partition ? [`${brokerHost(event.brokerId)} passed over`, "passed over"] : [];
      default:
        return [];
    }
  };
  const bands = milestones.flatMap((milestone) => {
    const [{ row, text }, words] = [milestone, wordsFor(milestone)];
    return words.length === 0 || row < upRow
      ? []
      : [bandBetween(run, row, row, { look: "action", title: text, labels: words })];
  });
  return stacked(bands, CHANGE_TRACKS);
}

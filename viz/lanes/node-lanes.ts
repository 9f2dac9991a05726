// The lanes of ZooKeeper or the metadata log, the controllers, the brokers and the clients, as they bear on one partition.

import type { LeaderAndIsr } from "../../model/protocol/control-messages.ts";
import type { QuorumRoleEvent } from "../../model/protocol/events.ts";
import { brokerHost, nodeHost, ZOOKEEPER_HOST } from "../../model/protocol/names.ts";
import { counted, isrText, listed } from "../../report/words/phrases.ts";
import { NONE } from "../recording/rows.ts";
import { forcedElectionsOf } from "../run/actions.ts";
import { type Fault, faultsOf, isLasting } from "../run/causes.ts";
import { type Halt, haltsOf } from "../run/halts.ts";
import type { Life } from "../run/life.ts";
import type { Partition } from "../run/partition.ts";
import { isBroker, naturally, type Run } from "../run/run.ts";
import { activityTracks } from "./activity.ts";
import { hostDetails, installationTracks, throttleTracks, unsupportedTracks } from "./host-tracks.ts";
import { type Appearance, type Band, bandBetween, bandsOf, type Lane, stacked, type Track } from "./lane.ts";
import { changeTracks, operatorLanes } from "./operator-lane.ts";

export const CONTROLLER_LANE = "controller";
/** On KRaft, the state on record is no one node's. */
const METADATA_LANE = "metadata";

const DOWN_WORDS: Readonly<Record<string, string>> = {
  stop: "stopped",
  kill: "crashed",
  wipe: "crashed, disk lost",
  "power-loss": "no power",
  destroy: "destroyed",
};

/** In the order of their lanes. */
export function nodesOf(run: Run): string[] {
  const rank = (node: string): number =>
    node === ZOOKEEPER_HOST || (run.quorumRoles.has(node) && !isBroker(node))
      ? 0
      : isBroker(node)
        ? 1
        : node === "database"
          ? 3
          : 2;
  return [...run.isUp.keys()].sort((left, right) => rank(left) - rank(right) || naturally(left, right));
}

export function nodeLanes(run: Run, partition: Partition, hiddenNodes: readonly string[]): Lane[] {
  const faults = faultsOf(run).filter(isLasting);
  const activity = activityTracks(run, partition);
  const [halts, throttles, unsupported] = [haltsOf(run), throttleTracks(run), unsupportedTracks(run)];
  const forcedEpochs = forcedElectionsOf(run).flatMap(({ event }) =>
    event.partition === partition.name ? event.state.leaderEpoch : [],
  );
  const changesOnRecord = changeTracks(run, partition.name);
  const controller = { name: CONTROLLER_LANE, tracks: controllerTracks(run) };
  const onRecord = bandsOf(run, partition.state.rows, (row) => recordedAppearance(partition.state.at(row)));
  const quorum =
    run.quorumRoles.size > 0
      ? [
          {
            name: METADATA_LANE,
            details: ["on record"],
            tracks: [{ isThin: false, bands: onRecord }, ...changesOnRecord],
          },
          controller,
        ]
      : [];
  const lanes = nodesOf(run).flatMap((node) => {
    const own = faults.filter(({ event }) => event.targets.includes(node));
    const changes = [run.isUp, run.removals, halts].flatMap((each) => each.get(node)?.rows ?? []);
    if (node === ZOOKEEPER_HOST || isBroker(node))
      changes.push(
        ...partition.state.rows,
        ...(partition.replicas.get(node)?.role.rows ?? []),
        ...(partition.replicas.get(node)?.exists.rows ?? []),
      );
    const roles = run.quorumRoles.get(node);
    const isCombined = roles !== undefined && isBroker(node);
    if (!isCombined) changes.push(...(roles?.rows ?? []));
    const bands = bandsOf(run, changes, (row) => {
      const halt = halts.get(node)?.at(row);
      return run.isUp.get(node)?.at(row) === false || halt !== undefined
        ? downAppearance(run, partition, node, own, halt, row)
        : upAppearance(run, partition, node, forcedEpochs, row);
    });
    const group = run.groupOf.has(node) ? [`in ${run.groupOf.get(node)}`] : [];
    const lane: Lane = {
      name: node,
      details: node === ZOOKEEPER_HOST ? ["on record"] : [...group, ...hostDetails(run, node)],
      tracks: [
        // A client that runs throughout has nothing to show but its work.
        ...(activity.has(node) && bands.length === 1
          ? []
          : [{ isThin: !isBroker(node) && node !== ZOOKEEPER_HOST, bands }]),
        ...(isCombined
          ? [
              {
                isThin: true,
                bands: bandsOf(run, roles.rows, (row) =>
                  halts.get(node)?.at(row) ? undefined : quorumAppearance(roles.at(row)),
                ),
              },
            ]
          : []),
        ...(node === ZOOKEEPER_HOST ? changesOnRecord : installationTracks(run, node)),
        ...[activity, throttles, unsupported].flatMap((each) => each.get(node) ?? []),
        ...stacked(own.flatMap((fault) => faultBand(run, fault, node))),
      ],
    };
    return node === ZOOKEEPER_HOST ? [lane, controller] : [lane];
  });
  return [...operatorLanes(run), ...quorum, ...lanes].filter(({ name }) => !hiddenNodes.includes(name));
}

/** Adds a track to each broker that ever had the record. */
export function withCopies(run: Run, lanes: readonly Lane[], life: Life | undefined): readonly Lane[] {
  if (life === undefined) return lanes;
  return lanes.map((lane) => {
    const bands = life.copies
      .filter(({ node }) => node === lane.name)
      .map(
        ({ offset, appendRow, removalRow }): Band => ({
          look: "copy",
          labels: [`has record #${life.recordId} at offset ${offset}`, `has #${life.recordId}`],
          row: appendRow,
          startUs: run.timeOf(appendRow),
          endUs: removalRow === NONE ? run.endUs : run.timeOf(removalRow),
          crossRow: removalRow === NONE ? undefined : removalRow,
        }),
      );
    return { ...lane, tracks: [...lane.tracks, ...stacked(bands)] };
  });
}

function downAppearance(
  run: Run,
  partition: Partition,
  node: string,
  faults: readonly Fault[],
  halt: Halt | undefined,
  row: number,
): Appearance {
  const isInIsr = partition.state.at(row)?.isr.some((id) => brokerHost(id) === node);
  const membership = isInIsr ? ", still in ISR" : "";
  const removal = run.removals.get(node)?.at(row);
  if (removal !== undefined) {
    const word = removal.isDestroyed ? "destroyed" : "decommissioned";
    const brief = isInIsr ? [`${word}${membership}`, "gone, in ISR"] : [];
    return { look: "gone", labels: [`${word}, gone for good${membership}`, ...brief, word, "gone"] };
  }
  const cause = faults.findLast(({ event, startRow, endRow }) => {
    return event.spec.do in DOWN_WORDS && startRow <= row && (endRow === NONE || endRow > row);
  });
  if (cause === undefined && halt !== undefined) {
    const { reason, failedRestarts } = halt;
    const loop = failedRestarts === 0 ? "" : `; crash loop of ${counted(failedRestarts, "restart")}`;
    const brief = reason.replace(/^its? /, "");
    const labels = [`exited${membership}: ${reason}${loop}`, `${brief}${loop}`, `${brief}${membership}`, brief];
    return { look: "down", labels: [...labels, loop === "" ? "exited" : "crash loop", "down"] };
  }
  const word = DOWN_WORDS[cause?.event.spec.do ?? ""] ?? "exited";
  return { look: "down", labels: isInIsr ? [`${word}${membership}`, "down, in ISR", word, "down"] : [word, "down"] };
}

function upAppearance(
  run: Run,
  partition: Partition,
  node: string,
  forcedEpochs: readonly number[],
  row: number,
): Appearance | undefined {
  if (run.isUp.get(node)?.at(row) === undefined) return undefined;
  const state = partition.state.at(row);
  const isInIsr = state?.isr.some((id) => brokerHost(id) === node) ?? false;
  if (node === ZOOKEEPER_HOST && state !== undefined) return recordedAppearance(state);
  if (!isBroker(node) && run.quorumRoles.has(node)) return quorumAppearance(run.quorumRoles.get(node)?.at(row));
  const role = partition.replicas.get(node)?.role.at(row);
  if (role === undefined) {
    const isReplica = partition.replicas.get(node)?.exists.at(row);
    return {
      look: "idle",
      labels: isBroker(node)
        ? [`up, ${isReplica ? "no role in" : "no replica of"} ${partition.name}`, "up"]
        : ["running"],
    };
  }
  const hue = role.leaderEpoch;
  if (role.isLeader) {
    const forced = forcedEpochs.includes(hue) ? [`LEADER, forced by the operator, epoch ${hue}`, "LEADER, forced"] : [];
    return brokerHost(state?.leader ?? NONE) === node
      ? { look: "leader", hue, labels: [...forced, `LEADER, epoch ${hue}`, `LEADER e${hue}`, "LEADER", "L"] }
      : {
          look: "deposed",
          hue,
          labels: [`deposed, but still acts as leader of epoch ${hue}`, "deposed leader", "deposed"],
        };
  }
  if (state?.elr?.some((id) => brokerHost(id) === node))
    return {
      look: "out-of-sync",
      hue,
      labels: [`follower out of ISR but eligible to lead, epoch ${hue}`, "eligible to lead", "ELR"],
    };
  return isInIsr
    ? { look: "in-sync", hue, labels: [`follower in ISR, epoch ${hue}`, "follower in ISR", "in ISR"] }
    : { look: "out-of-sync", hue, labels: [`follower out of ISR, epoch ${hue}`, "out of ISR", "out"] };
}

function recordedAppearance(state: LeaderAndIsr | undefined): Appearance | undefined {
  if (state === undefined) return undefined;
  const { leader, leaderEpoch: epoch } = state;
  const isr = isrText(state.isr);
  const sets = `ISR ${isr}${state.elr?.length ? `, ELR ${isrText(state.elr)}` : ""}`;
  if (leader < 0)
    return { look: "failed", labels: [`no leader, epoch ${epoch}, ${sets}`, `no leader, ${sets}`, "no leader"] };
  return {
    look: "in-sync",
    hue: epoch,
    labels: [`leader ${leader}, epoch ${epoch}, ${sets}`, `leader ${leader}, ${sets}`, sets, `ISR ${isr}`, isr],
  };
}

function quorumAppearance(event: QuorumRoleEvent | undefined): Appearance | undefined {
  if (event === undefined) return undefined;
  const { role, epoch } = event;
  const look = role === "leader" ? "busy" : role === "follower" ? "idle" : "fault";
  return { look, labels: [`quorum ${role}, epoch ${epoch}`, role] };
}

function faultBand(run: Run, { event: { spec, others }, startRow, endRow }: Fault, node: string): Band[] {
  if (spec.do in DOWN_WORDS) return [];
  const peers = spec.from === undefined ? "everything" : listed(others.filter((other) => other !== node));
  const way = spec.direction === undefined || spec.direction === "both" ? "" : ` (${spec.direction})`;
  const held = listed([...new Set([...(spec.requests ?? []), ...(spec.responses ?? [])])]) || "requests";
  const labels: Readonly<Record<string, string[]>> = {
    pause: ["paused"],
    partition: [`cut off from ${peers}${way}`, "cut off"],
    delay: [`${held} held up${spec.from === undefined ? "" : `, with ${peers}`}${way}`, `${held} held up`, "held"],
    "disk-failure": ["its disk has failed", "disk failed"],
    "slow-network": [`slow network to ${peers}${way}`, "slow network", "slow"],
  };
  const own = labels[spec.do] ?? [spec.do.replace("-", " ")];
  return [bandBetween(run, startRow, endRow, { look: "fault", labels: own })];
}

/** The controller on record and, under it, any that has been replaced and has not yet found out. */
function controllerTracks(run: Run): Track[] {
  const terms: { node: string; epoch: number; row: number; endRow: number; quitRow: number }[] = [];
  const last = run.count - 1;
  for (const { row, event } of run.recording.milestones) {
    if (event.kind === "controller-elected") {
      const previous = terms.at(-1);
      if (previous !== undefined) previous.endRow = row;
      const node = nodeHost(event.brokerId);
      terms.push({ node, epoch: event.controllerEpoch, row, endRow: last, quitRow: last });
    } else if (event.kind === "controller-resigned" || event.kind === "process-down") {
      for (const term of terms) if (term.node === run.text("node", row) && term.quitRow === last) term.quitRow = row;
    }
  }
  const band = (row: number, endRow: number, appearance: Appearance): Band[] =>
    row < endRow ? [bandBetween(run, row, endRow, appearance)] : [];
  const onRecord = terms.flatMap(({ node, epoch, row, endRow, quitRow }) => [
    ...band(row, Math.min(endRow, quitRow), { look: "busy", labels: [`${node}, controller epoch ${epoch}`, node] }),
    ...band(quitRow, endRow, { look: "down", labels: ["no controller", "none"] }),
  ]);
  const deposed = terms.flatMap(({ node, endRow, quitRow }) =>
    band(endRow, quitRow, { look: "deposed", labels: [`${node} still acts as controller`, node] }),
  );
  return [{ isThin: true, bands: onRecord }, ...stacked(deposed)];
}

// What an operator did: each action and each roll, from its start to its end.

import type { PartitionStateEvent } from "../../model/protocol/events.ts";
import { topicOf } from "../../model/protocol/names.ts";
import { type FaultDescription, isOneOf, OPERATOR_ACTIONS, ROLLS } from "../../spec/history/faults.ts";
import { NONE } from "../recording/rows.ts";
import { type Fault, faultsOf } from "./causes.ts";
import type { Run } from "./run.ts";

export const OPERATOR_LANE = "operator";

export function actionsOf(run: Run): Fault[] {
  return faultsOf(run).filter(({ event }) => isOneOf(event.spec.do, OPERATOR_ACTIONS));
}

export interface Roll {
  readonly spec: FaultDescription;
  readonly stops: readonly Fault[];
}

/** A trace has only the stops of a roll. The scenario says what they were for. */
export function rollsOf(run: Run): Roll[] {
  const allStops = faultsOf(run).filter(({ event }) => event.spec.do === "stop");
  return run.recording.faults.flatMap((spec, index) => {
    const stops = allStops.filter(({ event }) => event.index === index);
    return isOneOf(spec.do, ROLLS) && stops.length > 0 ? [{ spec, stops }] : [];
  });
}

export interface ForcedElection {
  readonly row: number;
  readonly event: PartitionStateEvent;
  /** The start of the action that asked for it. */
  readonly actionRow: number;
}

/** The elections of a replica that could not be chosen cleanly, made while an operator was asking for just that. */
export function forcedElectionsOf(run: Run): ForcedElection[] {
  const requests = actionsOf(run).filter(({ event }) => event.spec.do === "elect-unclean");
  return run.recording.milestones.flatMap(({ row, event }) => {
    if (event.kind !== "partition-state" || event.previous === undefined || event.previous.leader >= 0) return [];
    const { partition, state, previous } = event;
    if (state.leader < 0 || [...previous.isr, ...(previous.elr ?? [])].includes(state.leader)) return [];
    const request = requests.findLast(
      ({ event: { spec }, startRow, endRow }) =>
        startRow < row &&
        (endRow === NONE || row < endRow) &&
        [partition, topicOf(partition), undefined].includes(spec.partition ?? spec.topic),
    );
    return request === undefined ? [] : [{ row, event, actionRow: request.startRow }];
  });
}

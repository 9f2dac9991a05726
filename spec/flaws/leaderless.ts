// The flaws by which a KRaft partition stays without a leader, though a replica that could lead it is running.

import type { AnomalyInstance } from "../detect/instances.ts";
import type { Observation } from "../history/events.ts";
import { electable, type PartitionHistory } from "../history/partition-history.ts";
import type { Ruling, Run } from "../judge/ruling.ts";
import type { Span } from "../judge/stalls.ts";
import { isHeldUp, spanUntil } from "./stalls.ts";

function untilElection({ id, timeUs }: Observation, { states }: PartitionHistory, end?: Observation): Span {
  return spanUntil(
    timeUs,
    states.find((each) => each.id > id && each.event.state.leader >= 0),
    end,
  );
}

/** The broker was passed over for its new disk. That accounts for no time after it has been fenced and unfenced again, which is to start an election. */
export function passedOverForNewDisk(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const { history } = run;
  const spansOf = (partition: PartitionHistory): Span[] =>
    history.all("directory-unknown").flatMap((each) => {
      const next = (kind: "broker-registered" | "broker-unregistered", after?: Observation): Observation | undefined =>
        after && history.all(kind).find(({ id, event }) => id > after.id && event.brokerId === each.event.brokerId);
      const back = next("broker-registered", next("broker-unregistered", each));
      return each.event.partition === partition.name ? untilElection(each, partition, back) : [];
    });
  return isHeldUp(instance, spansOf, run);
}

/**
 * The partition had no leader when the controller forgot who else could lead, or stopped heeding that. Its ISR was empty,
 * or it ran out of electable replicas before any election, and had no last leader to fall back on.
 */
export function eligibleLeadersForgotten(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const { history } = run;
  const turnedOff = history
    .all("features-changed")
    .filter(({ event }) => event.levels["eligible.leader.replicas.version"] === 0);
  const spansOf = (partition: PartitionHistory): Span[] =>
    [
      ...turnedOff,
      ...history.all("eligible-leaders-forgotten").filter(({ event }) => event.partition === partition.name),
    ].flatMap((each) => {
      // The change that forgets them is committed a moment later, and after any that were made before it.
      const hadSome = each.event.kind === "eligible-leaders-forgotten" && each.event.brokerIds.length > 0;
      const state =
        each.event.kind === "features-changed"
          ? partition.states.findLast(({ id }) => id < each.id)
          : partition.states.find(
              ({ id, event }) => id > each.id && !event.state.elr?.length && (!hadSome || event.previous?.elr?.length),
            );
      const emptied = partition.states.find(
        ({ id, event }) =>
          state !== undefined &&
          id >= state.id &&
          (event.state.leader >= 0 || (id === state.id ? event.state.isr : electable(event.state)).length === 0),
      );
      if (emptied === undefined || emptied.event.state.leader >= 0) return [];
      return untilElection(emptied.id > each.id ? emptied : each, partition);
    });
  return isHeldUp(instance, spansOf, run);
}

// The time from a reader's subscribing to its first position in a partition, and whether that was put off.

import { SECOND } from "../../sim/time.ts";
import type { Observation } from "../history/events.ts";
import { isAimedAt } from "../history/fault-spans.ts";
import type { History } from "../history/history.ts";
import type { ReaderRole } from "./workload.ts";

/** With Kafka's defaults, a new group has its first positions in 3 to 6 s. Longer than this is no ordinary start. */
export const ORDINARY_START_US = 10 * SECOND;

export function subscribedUs({ members }: ReaderRole, history: History): number {
  const firstUs = members.reduce(
    (soFar, member) => Math.min(soFar, history.firstSubscribedUs.get(member) ?? soFar),
    Number.POSITIVE_INFINITY,
  );
  return Number.isFinite(firstUs) ? firstUs : 0;
}

/** The first fault that put off this first position: one aimed at a member meanwhile or, if it came late, any other. */
export function faultBefore(move: Observation, role: ReaderRole, history: History): Observation | undefined {
  const sinceUs = subscribedUs(role, history);
  const meanwhile = history.faultSpans.filter(({ start, endUs }) => start.id < move.id && endUs >= sinceUs);
  const aimed = meanwhile.find(({ start }) => role.members.some((member) => isAimedAt(start, member)));
  return (aimed ?? (move.timeUs - sinceUs > ORDINARY_START_US ? meanwhile[0] : undefined))?.start;
}

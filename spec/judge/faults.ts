// Whom each fault touched.

import type { Observation } from "../history/events.ts";
import { type FaultSpan, isAimedAt } from "../history/fault-spans.ts";
import { isOneOf, NETWORK_FAULTS } from "../history/faults.ts";
import type { Run } from "./ruling.ts";

/** Whether it struck one of these hosts or, on the network, the path between two of them. */
function touches({ event: { spec, targets, others } }: FaultSpan["start"], hosts: ReadonlySet<string>): boolean {
  const struck = targets.filter((target) => hosts.has(target));
  if (!isOneOf(spec.do, NETWORK_FAULTS)) return struck.length > 0;
  return struck.some((target) => others.some((other) => other !== target && hosts.has(other)));
}

/** The faults among these hosts that were in force at some time in the interval. */
export function faultsAmong(run: Run, hosts: ReadonlySet<string>, fromUs: number, untilUs: number): FaultSpan[] {
  return run.history.faultSpans.filter(
    ({ start, endUs }) => start.timeUs <= untilUs && endUs >= fromUs && touches(start, hosts),
  );
}

/** The last fault on a host to start by this time, unless it was long over. */
export function lastFaultOn(run: Run, host: string, timeUs: number): Observation | undefined {
  return run.history.faultSpans.findLast(
    ({ start, endUs }) => isAimedAt(start, host) && start.timeUs <= timeUs && endUs >= timeUs - run.terms.recoveryUs,
  )?.start;
}

// When each fault was in force, and whom it touched.

import { present } from "../../sim/assert.ts";
import type { FaultEvent, Observation } from "../history/events.ts";
import { isOneOf, NETWORK_FAULTS } from "../history/faults.ts";
import type { Run } from "./ruling.ts";

export interface FaultSpan {
  readonly start: Observation<FaultEvent>;
  /** That of its start, for one that takes no time. */
  endUs: number;
}

export function faultSpans({ history }: Run): readonly FaultSpan[] {
  const spans = history.all("fault-start").map((start): FaultSpan => {
    const { targets, spec } = start.event;
    const isInstant = targets.length === 0 || spec.do === "disconnect" || spec.do === "seek";
    return { start, endUs: isInstant ? start.timeUs : history.endUs };
  });
  for (const { id, timeUs, event } of history.all("fault-end")) {
    const span = spans.findLast(({ start }) => start.event.index === event.index && start.id < id);
    present(span, "the start of a fault").endUs = timeUs;
  }
  return spans;
}

/** Whether it struck one of these hosts or, on the network, the path between two of them. */
function touches({ event: { spec, targets, others } }: FaultSpan["start"], hosts: ReadonlySet<string>): boolean {
  const struck = targets.filter((target) => hosts.has(target));
  if (!isOneOf(spec.do, NETWORK_FAULTS)) return struck.length > 0;
  return struck.some((target) => others.some((other) => other !== target && hosts.has(other)));
}

/** The faults among these hosts that were in force at some time in the interval. */
export function faultsAmong(run: Run, hosts: ReadonlySet<string>, fromUs: number, untilUs: number): FaultSpan[] {
  return run
    .once(faultSpans)
    .filter(({ start, endUs }) => start.timeUs <= untilUs && endUs >= fromUs && touches(start, hosts));
}

/** The last fault on a host to start by this time, unless it was long over. */
export function lastFaultOn(run: Run, host: string, timeUs: number): Observation | undefined {
  return run.once(faultSpans).findLast(({ start, endUs }) => {
    const { spec, targets, others } = start.event;
    const isAimed = targets.includes(host) || (spec.from !== undefined && others.includes(host));
    return isAimed && start.timeUs <= timeUs && endUs >= timeUs - run.terms.recoveryUs;
  })?.start;
}

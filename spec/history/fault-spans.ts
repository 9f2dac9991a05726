// When each fault was in force.

import { present } from "../../sim/assert.ts";
import type { FaultEvent, Observation } from "./events.ts";
import type { History } from "./history.ts";

export interface FaultSpan {
  readonly start: Observation<FaultEvent>;
  /** That of its start, for one that takes no time. */
  endUs: number;
}

export function faultSpans(history: History): readonly FaultSpan[] {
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

// Why each process exited unasked. Restarts that fail at once for the same reason are one halt, so a crash loop is one stretch of time.

import { SECOND } from "../../sim/time.ts";
import { seriesIn } from "./partition.ts";
import type { Run } from "./run.ts";
import type { Series } from "./series.ts";

/** A process that lasts this long has started. */
const STARTED_US = 1 * SECOND;

export interface Halt {
  readonly reason: string;
  failedRestarts: number;
}

/** By node. A halt lasts from the exit until a start that does not fail in the same way. */
export function haltsOf(run: Run): Map<string, Series<Halt | undefined>> {
  const halts = new Map<string, Series<Halt | undefined>>();
  /** The start of each process that has yet to exit. */
  const startRows = new Map<string, number>();
  const endHalt = (node: string): void => {
    const startRow = startRows.get(node);
    if (startRow !== undefined) halts.get(node)?.set(startRow, undefined);
  };
  for (const { row, event } of run.recording.milestones) {
    const node = run.text("node", row);
    if (event.kind === "process-start") {
      endHalt(node);
      startRows.set(node, row);
    } else if (event.kind === "exit" && event.reason !== "stopped") {
      const halt = halts.get(node)?.latest;
      const isBrief = run.timeOf(row) - run.timeOf(startRows.get(node) ?? row) < STARTED_US;
      if (isBrief && halt?.reason === event.reason) {
        halt.failedRestarts++;
      } else {
        endHalt(node);
        seriesIn(halts, node).set(row, { reason: event.reason, failedRestarts: 0 });
      }
      startRows.delete(node);
    }
  }
  for (const node of startRows.keys()) endHalt(node);
  return halts;
}

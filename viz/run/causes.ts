// What led to a row: the chain of messages and timers behind it, and the faults that were in force.

import type { FaultEvent } from "../../spec/history/events.ts";
import { Kind, NONE } from "../recording/rows.ts";
import type { Run } from "./run.ts";

export interface Cause {
  readonly row: number;
  /** How long a timer, or the disk, took between this and its effect. */
  readonly waitUs: number;
}

export interface Fault {
  readonly event: FaultEvent;
  readonly startRow: number;
  /** For an operator's action, where it was done or refused. NONE for a fault that takes no time, or that outlasts the recording. */
  readonly endRow: number;
}

/** The nearest comes first. A controller makes many calls to ZooKeeper for each thing that it does, so they can be passed over. */
export function causesOf(run: Run, row: number, limit: number, withZooKeeperCalls = true): Cause[] {
  const causes: Cause[] = [];
  for (
    let effect = row;
    causes.length < limit && run.cell("cause", effect) !== NONE;
    effect = run.cell("cause", effect)
  ) {
    const cause = run.cell("cause", effect);
    if (!withZooKeeperCalls && run.text("name", cause).startsWith("ZkRequest")) continue;
    const gapUs = run.timeOf(effect) - run.cell("spanUs", effect) - run.timeOf(cause);
    causes.push({ row: cause, waitUs: run.cell("kind", effect) === Kind.Disconnect ? 0 : gapUs });
    // A timeout follows from the last heartbeat. What came before that had no part in it.
    if (run.cell("kind", cause) === Kind.Request && run.trafficAt(cause) === "heartbeat") break;
  }
  return causes;
}

export function faultsOf({ recording: { milestones } }: Run): Fault[] {
  // The stops of a roll or of a decommission share its index.
  const keyOf = (index: number, targets: readonly string[]): string => `${index} ${targets}`;
  const endRows = new Map<string, number>();
  for (const { row, event } of milestones) {
    if (event.kind === "fault-end") endRows.set(keyOf(event.index, event.targets), row);
    if (event.kind === "action-done" || event.kind === "action-failed") endRows.set(keyOf(event.index, []), row);
  }
  return milestones.flatMap(({ row, event }) =>
    event.kind === "fault-start"
      ? [{ event, startRow: row, endRow: endRows.get(keyOf(event.index, event.targets)) ?? NONE }]
      : [],
  );
}

export function isLasting({ event: { spec, targets } }: Fault): boolean {
  return targets.length > 0 && spec.do !== "disconnect" && spec.do !== "seek";
}

/** An operator's action counts until it is done. */
export function faultsInForce(run: Run, row: number): Fault[] {
  const outlasts = (fault: Fault): boolean =>
    fault.event.targets.length === 0 ? run.recording.hasActionEnds : isLasting(fault);
  return faultsOf(run).filter(
    (fault) => fault.startRow < row && (fault.endRow === NONE ? outlasts(fault) : fault.endRow > row),
  );
}

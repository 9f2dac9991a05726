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
  /** NONE for one that takes no time, or that is still in force when the recording ends. */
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
  const endRows = new Map(
    milestones.flatMap(({ row, event }) => (event.kind === "fault-end" ? [[event.index, row] as const] : [])),
  );
  return milestones.flatMap(({ row, event }) =>
    event.kind === "fault-start" ? [{ event, startRow: row, endRow: endRows.get(event.index) ?? NONE }] : [],
  );
}

export function isLasting({ event: { spec, targets } }: Fault): boolean {
  return targets.length > 0 && spec.do !== "disconnect" && spec.do !== "seek";
}

export function faultsInForce(run: Run, row: number): Fault[] {
  return faultsOf(run).filter(
    (fault) => isLasting(fault) && fault.startRow < row && (fault.endRow === NONE || fault.endRow > row),
  );
}

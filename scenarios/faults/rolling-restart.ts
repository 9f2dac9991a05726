// Restarts nodes one at a time, as a careful operator does: each is shut down cleanly, and must be back in sync before the next goes.

import type { Task } from "../../sim/task.ts";
import { MS } from "../../sim/time.ts";
import type { Undo } from "./effects.ts";
import { hasRecovered } from "./recovery.ts";
import type { SystemUnderTest } from "./system-under-test.ts";

const POLL_US = 100 * MS;

export interface Roll {
  readonly targets: readonly string[];
  readonly downtimeUs: number;
  /** Returns undefined if the node may not be stopped yet. */
  stop(target: string): Undo | undefined;
  isOver(): boolean;
}

export function* restartInTurn(cluster: SystemUnderTest, { targets, downtimeUs, stop, isOver }: Roll): Task {
  const { operator, plan, history } = cluster;
  for (const target of targets) {
    const { host } = cluster.node(target);
    const broker = plan.brokers.find(({ name }) => name === target);
    const isBack = (): boolean =>
      host.process !== undefined &&
      !history.votersAstray.has(target) &&
      (broker === undefined || hasRecovered(broker.id, cluster));
    let start: Undo | undefined;
    while (start === undefined) {
      if (isOver()) return;
      start = stop(target);
      if (start === undefined) yield* operator.sleep(POLL_US);
    }
    while (host.process !== undefined && !isOver()) yield* operator.sleep(POLL_US);
    yield* operator.sleep(downtimeUs);
    start();
    while (target !== targets.at(-1) && !isBack() && !isOver()) yield* operator.sleep(POLL_US);
  }
}

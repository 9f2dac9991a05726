// Restarts nodes one at a time, as a careful operator does: each is shut down cleanly, and must be back in sync before the next goes.

import { supports } from "../../model/config/cluster-levels.ts";
import type { BrokerConfig } from "../../model/config/settings.ts";
import type { Task } from "../../sim/task.ts";
import type { Installation } from "../plan/server-plan.ts";
import type { Undo } from "./effects.ts";
import { hasRecovered } from "./recovery.ts";
import { POLL_US, type SystemUnderTest } from "./system-under-test.ts";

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
      history.removedServers.has(target) ||
      (host.process !== undefined &&
        !history.votersAstray.has(target) &&
        canStayUp(target, cluster) &&
        (broker === undefined || hasRecovered(broker.id, cluster)));
    let start: Undo | undefined;
    if (history.removedServers.has(target)) continue;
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

/** A server whose release lacks a level in force runs only until it reads that, which is long enough to look as if it were back. */
function canStayUp(name: string, { installed, history, plan }: SystemUnderTest): boolean {
  const levels = history.all("features-changed").at(-1)?.event.levels ?? plan.levels;
  const profile = installed.get(name)?.profile;
  return profile === undefined || supports(profile.supportedLevels, levels);
}

/** Changes what a server's next process starts from. */
export function reinstall(
  cluster: SystemUnderTest,
  name: string,
  change: (current: Installation) => Installation,
): void {
  const before = cluster.installed.get(name);
  if (before === undefined) return;
  const after = change(before);
  cluster.installed.set(name, after);
  const isChanged = ([key, value]: [string, unknown]): boolean =>
    String(value) !== String(before.config[key as keyof BrokerConfig]);
  const config = Object.fromEntries(Object.entries(after.config).filter(isChanged));
  cluster.simulation.emit(
    { kind: "reinstalled", release: after.profile.release, previousRelease: before.profile.release, config },
    name,
  );
}

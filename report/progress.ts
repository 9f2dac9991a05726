// Tells how far a run has got, while it goes on.

import type { Cluster, Watcher } from "../scenarios/run/cluster.ts";

/** A run sends these in a few hundredths of a second, whether it is busy or idle. */
const MESSAGES_PER_REPORT = 2048;

export interface RunProgress {
  readonly phase: Cluster["phase"];
  /** How much of the scenario's duration has passed, from 0 to 1. */
  readonly fraction: number;
}

export type OnRunProgress = (progress: RunProgress) => void;

export function progressWatcher(onProgress: OnRunProgress): Watcher {
  let count = 0;
  return {
    observe: () => undefined,
    observeSent: (_api, _isRequest, _sender, { phase, plan, originUs, simulation }): void => {
      if (++count % MESSAGES_PER_REPORT !== 0) return;
      const doneUs = phase === "start-up" ? 0 : simulation.scheduler.nowUs - originUs;
      onProgress({ phase, fraction: Math.min(1, doneUs / Math.max(1, plan.loadUs)) });
    },
  };
}

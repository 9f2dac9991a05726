// Tells how far a run has got, while it goes on.

import type { Cluster, Watcher } from "../scenarios/run/cluster.ts";

/** A run sends these in a few hundredths of a second, unless it is skipping. */
const MESSAGES_PER_REPORT = 2048;
/** A skipped stretch may send nothing for days, so there the clock sets the pace. */
const FRACTION_PER_REPORT = 0.001;

export interface RunProgress {
  readonly phase: Cluster["phase"];
  /** How much of the scenario's duration has passed, from 0 to 1. */
  readonly fraction: number;
}

export type OnRunProgress = (progress: RunProgress) => void;

function fractionOf({ phase, plan, originUs, simulation }: Cluster): number {
  const doneUs = phase === "start-up" ? 0 : simulation.scheduler.nowUs - originUs;
  return Math.min(1, doneUs / Math.max(1, plan.loadUs));
}

export function progressWatcher(onProgress: OnRunProgress): Watcher {
  let count = 0;
  let fraction = 0;
  const report = (cluster: Cluster): void => {
    fraction = fractionOf(cluster);
    onProgress({ phase: cluster.phase, fraction });
  };
  return {
    observe: () => undefined,
    observeSent: (_api, _isRequest, _sender, cluster): void => {
      if (++count % MESSAGES_PER_REPORT === 0) report(cluster);
    },
    observeSkip: (cluster): void => {
      if (fractionOf(cluster) >= fraction + FRACTION_PER_REPORT) report(cluster);
    },
  };
}

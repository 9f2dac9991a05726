// What the applications went through, whether or not it is an anomaly: the sends that failed, and the longest outage.

import { groupBy } from "../sim/collections.ts";
import { MS, SECOND } from "../sim/time.ts";
import type { Stall } from "../spec/detect/instances.ts";
import type { Stalls } from "../spec/detect/outage.ts";
import type { Observation } from "../spec/history/events.ts";
import type { Send } from "../spec/history/send.ts";
import type { Excuse } from "../spec/judge/guarantees.ts";
import type { Judge } from "../spec/judge/judge.ts";
import type { Ruling } from "../spec/judge/ruling.ts";
import { type StoryStep, stepsOf } from "./narrator/story.ts";

/** A shorter stall is only latency, which the metrics have. */
const NOTABLE_STALL_US = 1 * SECOND;

interface Explained {
  /** Absent if nothing that was seen accounts for it. */
  readonly cause: Excuse | undefined;
  readonly evidence: readonly StoryStep[];
}

/** The sends that failed with one error. The cause is that of the first. */
export interface FailedSends extends Explained {
  readonly error: string;
  readonly count: number;
}

export interface LongestOutage extends Explained {
  readonly activity: "writes" | "reads";
  readonly client: string;
  readonly partition: string;
  readonly startMs: number;
  readonly durationMs: number;
  /** False for a `no-progress`, which is taken to outlast every other. Its duration is up to the end of the run. */
  readonly hasEnded: boolean;
}

export interface Disruption {
  readonly failedSends: readonly FailedSends[];
  readonly longestOutage: LongestOutage | undefined;
  /** The evidence for both, for the story of a run with no anomaly. */
  readonly evidence: readonly Observation[];
}

export function disruptionOf(judge: Judge, { longest }: Stalls): Disruption {
  const { history } = judge;
  const all: Observation[] = [];
  const explained = ({ excuse: cause, evidence }: Ruling): Explained => {
    all.push(...evidence);
    return { cause, evidence: stepsOf(evidence, history) };
  };
  const failed = history.sends.filter(({ isHealthCheck, result }) => !isHealthCheck && (result ?? "NONE") !== "NONE");
  const failedSends = Array.from(
    groupBy(failed, ({ result }) => String(result)),
    ([error, sends]) => ({
      error,
      count: sends.length,
      ...explained(judge.explainFailure(sends[0] as Send)),
    }),
  );
  const [stall] = Object.values(longest)
    .filter(({ startUs, timeUs }) => timeUs - startUs >= NOTABLE_STALL_US)
    .sort((left, right) => right.timeUs - right.startUs - (left.timeUs - left.startUs));
  const [endless] = judge
    .instancesOf("no-progress")
    .filter((each) => each.activity !== "commits" && each.client !== undefined && !judge.rulingOn(each).doubt)
    .sort((left, right) => stoppedUs(left) - stoppedUs(right));
  const describe = (
    { activity, client, partition, timeUs }: Stall,
    startUs: number,
    ruling: Ruling,
  ): LongestOutage => ({
    activity: activity === "writes" ? activity : "reads",
    client: String(client),
    partition: partition.name,
    startMs: startUs / MS,
    durationMs: (timeUs - startUs) / MS,
    hasEnded: endless === undefined,
    ...explained(ruling),
  });
  const longestOutage =
    endless === undefined
      ? stall && describe(stall, stall.startUs, judge.explainStall(stall))
      : describe(endless, stoppedUs(endless), judge.rulingOn(endless));
  return { failedSends, longestOutage, evidence: all };
}

/** When a client that was never served again began to wait. */
function stoppedUs({ servedUs, sends, startUs }: Stall): number {
  return Math.max(servedUs, sends[0]?.sentUs ?? startUs);
}

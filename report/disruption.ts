// What the applications went through, whether or not it is an anomaly: the sends that failed, and the longest outage.

import { groupBy } from "../sim/collections.ts";
import { MS, SECOND } from "../sim/time.ts";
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
  const longestOutage = stall && {
    activity: stall.activity === "writes" ? stall.activity : ("reads" as const),
    client: String(stall.client),
    partition: stall.partition.name,
    startMs: stall.startUs / MS,
    durationMs: (stall.timeUs - stall.startUs) / MS,
    ...explained(judge.explainStall(stall)),
  };
  return { failedSends, longestOutage, evidence: all };
}

// Tells a run in a few timed steps: the evidence for one anomaly, and as much of what led to it as fits.

import type { TopicPartition } from "../model/protocol/names.ts";
import { MS } from "../sim/time.ts";
import type { Violation } from "../spec/checkers/violation.ts";
import type { History } from "../spec/history/history.ts";
import { evidenceFor } from "./evidence.ts";
import type { Moment } from "./moment.ts";
import { narrate, Rank } from "./narration.ts";

const MAX_STORY_STEPS = 12;
/** More than this many elections would crowd out the faults behind them. */
const MAX_ELECTIONS = 4;

export interface StoryStep {
  readonly timeMs: number;
  readonly text: string;
}

interface Candidate extends Moment {
  rank: Rank;
  readonly isTimedFault: boolean;
}

export function tellStory(
  history: History,
  example: Violation | undefined,
  coordinatorPartitions: readonly TopicPartition[],
): StoryStep[] {
  const evidence = example === undefined ? [] : evidenceFor(example, history);
  const lastUs = Math.max(...evidence.map(({ timeUs }) => (timeUs < history.endUs ? timeUs : 0)));
  const untilUs =
    example === undefined ? history.endUs : Math.max(example.timeUs, lastUs, replacementUs(example, history));
  const focusUs = example?.kind === "no-progress" ? 0 : Math.min(evidence[0]?.timeUs ?? 0, untilUs);
  const partition = example?.partition ?? mostEventfulPartition(history);
  // A coordinator that is lost with no other to take its place shows only in its partition's state.
  const partitions = [
    partition,
    ...coordinatorPartitions.filter((name) =>
      history.allPartitions.get(name)?.states.some(({ event }) => event.state.leader < 0),
    ),
  ];
  const startUs = history.milestones.find(({ event }) => event.kind === "phase")?.timeUs ?? 0;

  const told = new Set(evidence.map(({ text }) => text));
  const candidates: Candidate[] = [];
  for (const entry of history.milestones) {
    const { timeUs, event } = entry;
    const isElsewhere =
      "partition" in event && event.kind !== "coordinator-loaded" && !partitions.includes(event.partition ?? partition);
    if (timeUs < startUs || timeUs > untilUs || isElsewhere) continue;
    const [rank, text] = narrate(entry, history) ?? [];
    // A complaint that repeats is told once. A fault or a change of state is news each time.
    const mayRepeat = event.kind.startsWith("fault") || event.kind === "partition-state";
    if (rank === undefined || text === undefined || (told.has(text) && !mayRepeat)) continue;
    told.add(text);
    candidates.push({ rank, timeUs, text, isTimedFault: event.kind === "fault-start" && !event.spec.when });
  }
  const distanceUs = ({ timeUs }: Candidate): number => Math.abs(timeUs - focusUs);
  const elections = candidates
    .filter(({ rank }) => rank === Rank.Election)
    .sort((left, right) => distanceUs(left) - distanceUs(right));
  for (const election of elections.slice(MAX_ELECTIONS)) election.rank = Rank.Consequence;
  const kept = new Set(
    candidates
      .toSorted((left, right) => left.rank - right.rank || distanceUs(left) - distanceUs(right))
      .slice(0, MAX_STORY_STEPS - evidence.length),
  );
  const chosen = candidates.filter((candidate) => kept.has(candidate));
  // Within one instant: a timed fault, the evidence, the faults that it triggered, and last the anomaly itself.
  const steps = [
    ...chosen.filter(({ isTimedFault }) => isTimedFault),
    ...evidence.slice(0, -1),
    ...chosen.filter(({ isTimedFault }) => !isTimedFault),
    ...evidence.slice(-1),
  ];
  return steps
    .sort((left, right) => left.timeUs - right.timeUs)
    .map(({ timeUs, text }) => ({ timeMs: timeUs / MS, text }));
}

/** When another record took the offset of one that is gone. The story goes on until then, to tell who led. */
function replacementUs(example: Violation, history: History): number {
  if (example.kind !== "lost-write" && example.kind !== "vanished-read") return 0;
  const offset = example.send.appends.at(-1)?.offset ?? -1;
  return (
    history.sends.get(history.partition(example.partition).finalLog?.sendIds[offset])?.appendAt(offset)?.timeUs ?? 0
  );
}

function mostEventfulPartition({ partitions }: History): string | undefined {
  return [...partitions.values()].sort((left, right) => right.states.length - left.states.length)[0]?.name;
}

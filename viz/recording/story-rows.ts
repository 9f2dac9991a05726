// Finds the row of each step of a story, by the id of its event.

import { proofOf } from "../../report/narrator/proof.ts";
import type { StoryStep } from "../../report/narrator/story.ts";
import { type AnomalyInstance, sendIdOf } from "../../spec/detect/instances.ts";
import type { Terms } from "../../spec/judge/terms.ts";
import type { Judged } from "../../spec/judgement.ts";
import type { Recorder } from "./recorder.ts";
import type { RecordedStep, Recording } from "./recording.ts";
import { Kind } from "./rows.ts";

interface Source {
  readonly recorder: Recorder;
  readonly table: Pick<Recording, "rows" | "words">;
  readonly terms: Terms | undefined;
}

/** Of an event's several records or partitions, a step is about the one that the evidence or the instance names. */
export function placeStory(
  steps: readonly StoryStep[],
  example: Judged | undefined,
  { recorder, table: { rows, words }, terms }: Source,
): RecordedStep[] {
  const { history } = recorder;
  const { instance, evidence = [] } = example ?? {};
  const { opening, observations = [] } = instance === undefined ? {} : proofOf(instance, history);
  const openingIndex = steps
    .slice(0, -1)
    .findLastIndex(({ eventId }) => opening !== undefined && eventId === opening.id);
  const losses = [...history.lives, ...history.allPartitions.values()].flatMap(({ diskLosses }) => diskLosses);
  return steps.map(({ timeMs, text, eventId }, index) => {
    const part = [...evidence, ...observations].findLast((each) => each?.id === eventId)?.event;
    const partition = part && "partition" in part ? part.partition : instance?.partition.name;
    const sendId = part && "sendId" in part ? part.sendId : instance && sendIdOf(instance);
    const own = recorder.rowsOf(eventId);
    const row =
      own.find((each) => rows.kind[each] === Kind.Milestone) ??
      own.find((each) =>
        part?.kind === "entry-appended" ? rows.offset[each] === part.offset : rows.value[each] === sendId,
      ) ??
      own.find((each) => words[rows.partition[each] as number] === partition) ??
      own[0];
    const gone = losses.flatMap(({ id, event }) => (id === eventId && event.kind === "records-missing" ? event : []));
    const loss = gone.find((each) => each.partition === partition) ?? gone[0];
    const isSummary = instance !== undefined && (index === openingIndex || index === steps.length - 1);
    return {
      timeMs,
      text,
      row,
      summary: isSummary ? { node: nodeOf(instance, terms) } : undefined,
      missing: loss && [loss.logEndOffset, loss.previousEndOffset],
    };
  });
}

function nodeOf(instance: AnomalyInstance, terms: Terms | undefined): string | undefined {
  switch (instance.kind) {
    case "outage":
    case "no-progress":
      return terms?.readers.get(instance.client ?? "")?.members[0] ?? instance.client;
    case "skipped-record":
      return (instance.jump ?? instance.read)?.node ?? terms?.readers.get(instance.reader.name)?.members[0];
    case "duplicate-processing":
      return instance.again.act.node;
    case "aborted-read":
      return instance.read.node;
    case "watermark-regression":
      return instance.after.node;
    case "diverged-replicas":
      return instance.leader.node;
    case "stuck-replica":
      return instance.node;
    default:
      return undefined;
  }
}

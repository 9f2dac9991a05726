// watermark-regression: a client was told a lower end offset than the one that it was told before.
// Only answers to ListOffsets count, within one process. A leader's own high watermark may lag.

import type { EndOffsetEvent } from "../../model/protocol/events.ts";
import type { Entry } from "../history/events.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { excuseForLoss, type Terms } from "./terms.ts";
import type { WatermarkRegression } from "./violation.ts";

export function watermarkRegressions(history: History, terms: Terms): WatermarkRegression[] {
  const found: WatermarkRegression[] = [];
  const restartedBetween = (before: Entry, after: Entry): boolean =>
    history.milestones.some(
      ({ event, node, timeUs }) =>
        event.kind === "process-down" && node === after.node && timeUs >= before.timeUs && timeUs <= after.timeUs,
    );
  for (const partition of history.partitions.values()) {
    for (const endOffsets of partition.endOffsets.values()) {
      for (const [index, after] of endOffsets.entries()) {
        const before = endOffsets[index - 1];
        if (before === undefined || after.event.offset >= before.event.offset || restartedBetween(before, after))
          continue;
        const excuse = excuseForLoss(partition, terms, { ...lastTrueAt(partition, before), copies: 1 });
        found.push({
          kind: "watermark-regression",
          partition: partition.name,
          timeUs: after.timeUs,
          excuse,
          before,
          after,
        });
      }
    }
  }
  return found;
}

/** The last epoch in which the broker that answered had been made leader, and the answer's time, or that broker's deposal if it came first. */
function lastTrueAt(
  { states }: PartitionHistory,
  answer: Entry<EndOffsetEvent>,
): { leaderEpoch: number; timeUs: number } {
  const index = states.findLastIndex(
    ({ timeUs, event }) => timeUs <= answer.timeUs && event.state.leader === answer.event.brokerId,
  );
  return {
    leaderEpoch: states[index]?.event.state.leaderEpoch ?? -1,
    timeUs: Math.min(answer.timeUs, states[index + 1]?.timeUs ?? answer.timeUs),
  };
}

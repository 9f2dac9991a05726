// watermark-regression: a client was told a lower end offset than the one that it was told before.
// Only answers to ListOffsets count, within one process. A leader's own high watermark may lag.

import type { History } from "../history/history.ts";
import type { WatermarkRegression } from "./instances.ts";

export function watermarkRegressions(history: History): WatermarkRegression[] {
  const found: WatermarkRegression[] = [];
  for (const partition of history.lives) {
    for (const endOffsets of partition.endOffsets.values()) {
      for (const [index, after] of endOffsets.entries()) {
        const before = endOffsets[index - 1];
        if (before === undefined || after.event.offset >= before.event.offset) continue;
        const hasRestarted = history
          .all("process-down")
          .some(({ id, node }) => node === after.node && id > before.id && id < after.id);
        if (!hasRestarted) found.push({ kind: "watermark-regression", partition, timeUs: after.timeUs, before, after });
      }
    }
  }
  return found;
}

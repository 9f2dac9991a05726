// lost-write: the producer reported success, and the final log lacks the record.
//
// In a transaction, success is the commit's, and a record that ends up aborted is lost too. A record
// is not lost if retention or compaction rightly removed it, or if the leader still holds it above a
// stuck high watermark. Where the partition cannot be read at all, only a record that no replica holds is lost.

import { present } from "../../sim/assert.ts";
import { groupBy } from "../../sim/collections.ts";
import type { History } from "../history/history.ts";
import { Fate, type Fates } from "./fates.ts";
import type { LostWrite } from "./instances.ts";
import { decidingMarker } from "./markers.ts";
import type { Workload } from "./workload.ts";

export function lostWrites(
  history: History,
  _workload: Workload,
  { bySend, replacements, goneUs }: Fates,
): LostWrite[] {
  const missing = history.sends.filter(
    (send) => (bySend[send.id] as number) < Fate.Open && send.isConfirmed && !send.isHealthCheck,
  );
  return [...groupBy(missing, (send) => history.partitionOf(send))].flatMap(([partition, sends]) =>
    sends.map((send): LostWrite => {
      const lostUs = (bySend[send.id] === Fate.Aborted ? decidingMarker(send)?.timeUs : goneUs(send)) ?? history.endUs;
      const timeUs = Math.max(lostUs, send.resultUs, send.transaction?.outcomeUs ?? 0);
      return {
        kind: "lost-write",
        partition: present(partition, "an acknowledged record's partition"),
        timeUs,
        send,
        replacement: replacements.get(send.id),
      };
    }),
  );
}

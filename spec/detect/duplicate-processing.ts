// duplicate-processing: a record took effect twice, in a sink or in an output topic.

import { groupBy } from "../../sim/collections.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { DuplicateProcessing } from "./instances.ts";
import type { Tally } from "./processing.ts";

export function duplicateProcessing({ name, repeats }: Tally, history: History): DuplicateProcessing[] {
  const byPartition = groupBy(repeats, ([, again]) => history.partitionOf(again.input) as PartitionHistory);
  const found = [...byPartition].flatMap(([partition, pairs]) => {
    const reader = partition.reader(name);
    const reads = reader.reads.of(
      "sendIds",
      pairs.map(([, again]) => again.input.id),
    );
    return pairs.map(([first, again]): DuplicateProcessing => {
      // An output takes effect when it is in the log and, in a transaction, committed.
      const outputs = [first.output, again.output].flatMap((output) => output ?? []);
      const timeUs = Math.max(
        again.act.timeUs,
        ...outputs.flatMap(({ appends, transaction }) => [appends.at(-1)?.timeUs ?? 0, transaction?.outcomeUs ?? 0]),
      );
      const kind = "duplicate-processing";
      return { kind, partition, timeUs, reader, first, again, reads: reads.get(again.input.id) ?? [] };
    });
  });
  return found.sort((left, right) => left.again.act.id - right.again.act.id);
}

// The first step: find every anomaly in a history. Nothing here asks whether Kafka allows it.

import type { History } from "../history/history.ts";
import { type Deliveries, deliveriesOf } from "./delivery.ts";
import { duplicateProcessing } from "./duplicate-processing.ts";
import { type Fates, fatesOf } from "./fates.ts";
import type { AnomalyInstance } from "./instances.ts";
import { lostCommits } from "./lost-commit.ts";
import { lostWrites } from "./lost-write.ts";
import { noProgress } from "./no-progress.ts";
import { stallsOf } from "./outage.ts";
import { tallyOf } from "./processing.ts";
import { divergedReplicas, stuckReplicas } from "./replicas.ts";
import { skippedRecords } from "./skipped-record.ts";
import { abortedReads, hangingTransactions, tornTransactions } from "./transactions.ts";
import { vanishedReads } from "./vanished-read.ts";
import { watermarkRegressions } from "./watermark-regression.ts";
import type { Workload } from "./workload.ts";
import { duplicateAndReorderedWrites } from "./write-order.ts";

const DETECTORS: readonly ((history: History, workload: Workload, fates: Fates) => AnomalyInstance[])[] = [
  lostWrites,
  divergedReplicas,
  watermarkRegressions,
  duplicateAndReorderedWrites,
  vanishedReads,
  lostCommits,
  abortedReads,
  tornTransactions,
  hangingTransactions,
  (history, workload, fates) =>
    workload.maxOutageUs === undefined ? [] : stallsOf(history, workload, fates, workload.maxOutageUs).long,
  noProgress,
  stuckReplicas,
];

export interface Detection {
  readonly instances: readonly AnomalyInstance[];
  readonly delivery: Deliveries;
  readonly fates: Fates;
}

export function detect(history: History, workload: Workload): Detection {
  const fates = fatesOf(history);
  const tallies = Array.from(workload.readers, ([name, role]) => tallyOf(name, role, history, fates));
  const instances = [
    ...DETECTORS.flatMap((detector) => detector(history, workload, fates)),
    ...tallies.flatMap((tally) => [...skippedRecords(tally, history, fates), ...duplicateProcessing(tally, history)]),
  ];
  return { instances, fates, delivery: deliveriesOf(instances, tallies, history, workload, fates) };
}

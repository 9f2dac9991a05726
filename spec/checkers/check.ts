import { groupBy } from "../../sim/collections.ts";
import type { History } from "../history/history.ts";
import { type Deliveries, type Delivery, deliveryOf, logDelivery, readerDelivery } from "./delivery.ts";
import { divergedReplicas } from "./diverged-replicas.ts";
import { duplicateProcessing } from "./duplicate-processing.ts";
import { type Fates, fatesOf } from "./fates.ts";
import { lostWrites } from "./lost-write.ts";
import { noProgress } from "./no-progress.ts";
import { outages } from "./outage.ts";
import { tallyOf } from "./processing.ts";
import { skippedRecords } from "./skipped-record.ts";
import type { Terms } from "./terms.ts";
import { abortedReads, hangingTransactions, tornTransactions } from "./transactions.ts";
import { vanishedReads } from "./vanished-read.ts";
import { ANOMALY_KINDS, type AnomalyKind, type Violation } from "./violation.ts";
import { watermarkRegressions } from "./watermark-regression.ts";
import { duplicateAndReorderedWrites } from "./write-order.ts";

const CHECKERS: readonly ((history: History, terms: Terms, fates: Fates) => Violation[])[] = [
  lostWrites,
  divergedReplicas,
  watermarkRegressions,
  duplicateAndReorderedWrites,
  vanishedReads,
  abortedReads,
  tornTransactions,
  hangingTransactions,
  outages,
  noProgress,
];

/** Every instance of one kind of anomaly. */
export interface AnomalyGroup {
  readonly kind: AnomalyKind;
  readonly violations: readonly Violation[];
  /** The instance to tell of: the first broken promise, or else the first of all. */
  readonly example: Violation;
}

export interface Judgement {
  readonly anomalies: readonly AnomalyGroup[];
  readonly delivery: Deliveries;
}

export function check(history: History, terms: Terms): Judgement {
  const fates = fatesOf(history);
  const found = CHECKERS.map((checker) => checker(history, terms, fates));
  const readers = new Map<string, Delivery>();
  for (const [name, own] of terms.readers) {
    const tally = tallyOf(name, own, history, fates);
    const skipped = skippedRecords(tally, history, terms, fates);
    found.push(skipped, duplicateProcessing(tally, history, terms));
    readers.set(name, readerDelivery(tally, skipped.length, history, fates));
  }
  const byKind = groupBy(found.flat(), ({ kind }): AnomalyKind => kind);
  const total = (field: Exclude<keyof Delivery, "seen">): number =>
    [...readers.values()].reduce((sum, each) => sum + each[field], 0);
  return {
    anomalies: ANOMALY_KINDS.flatMap((kind) => {
      const violations = byKind.get(kind) ?? [];
      const example = violations.find(({ excuse }) => excuse === undefined) ?? violations[0];
      return example === undefined ? [] : [{ kind, violations, example }];
    }),
    delivery: {
      log: logDelivery(history, terms, fates, byKind.get("duplicate-write")?.length ?? 0),
      processing:
        readers.size === 0
          ? undefined
          : deliveryOf(total("missing"), total("repeated"), total("unreached"), total("aborted")),
      readers: Object.fromEntries(readers),
    },
  };
}

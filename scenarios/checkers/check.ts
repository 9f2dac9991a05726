import { groupBy } from "../../sim/collections.ts";
import type { History } from "../history/history.ts";
import { divergedReplicas } from "./diverged-replicas.ts";
import { lostWrites } from "./lost-write.ts";
import { noProgress } from "./no-progress.ts";
import { outages } from "./outage.ts";
import { skippedRecords } from "./skipped-record.ts";
import type { Terms } from "./terms.ts";
import { vanishedReads } from "./vanished-read.ts";
import { ANOMALY_KINDS, type AnomalyKind, type Violation } from "./violation.ts";
import { watermarkRegressions } from "./watermark-regression.ts";
import { duplicateAndReorderedWrites } from "./write-order.ts";

const CHECKERS: readonly ((history: History, terms: Terms) => Violation[])[] = [
  lostWrites,
  divergedReplicas,
  watermarkRegressions,
  duplicateAndReorderedWrites,
  vanishedReads,
  skippedRecords,
  outages,
  noProgress,
];

/** Every instance of one kind of anomaly. */
export interface Finding {
  readonly kind: AnomalyKind;
  readonly violations: readonly Violation[];
  /** The instance to tell of: the first broken promise, or else the first of all. */
  readonly witness: Violation;
}

export function check(history: History, terms: Terms): Finding[] {
  const byKind = groupBy(
    CHECKERS.flatMap((checker) => checker(history, terms)),
    ({ kind }): AnomalyKind => kind,
  );
  return ANOMALY_KINDS.flatMap((kind) => {
    const violations = byKind.get(kind) ?? [];
    const witness = violations.find(({ excuse }) => excuse === undefined) ?? violations[0];
    return witness === undefined ? [] : [{ kind, violations, witness }];
  });
}

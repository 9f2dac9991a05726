// duplicate-processing: a record took effect twice, in a sink or in an output topic.

import { groupBy } from "../../sim/collections.ts";
import type { History } from "../history/history.ts";
import type { Handling, ReaderHistory } from "../history/reader-history.ts";
import type { Tally } from "./processing.ts";
import { excuseForDamage, type ReaderTerms, type Terms } from "./terms.ts";
import type { DuplicateProcessing, Effect, Excuse } from "./violation.ts";
import { excuseForRetry } from "./write-order.ts";

export function duplicateProcessing(
  { name, terms: own, repeats }: Tally,
  history: History,
  terms: Terms,
): DuplicateProcessing[] {
  const found = [...groupBy(repeats, ([, again]) => again.input.partition ?? "")].flatMap(([partition, pairs]) => {
    const reader = history.partition(partition).readers.get(name);
    const reads = reader?.reads.of(new Set(pairs.map(([, again]) => again.input.id)));
    return pairs.map(([first, again]): DuplicateProcessing => {
      const excuse =
        own.destination === "unique-key"
          ? undefined
          : explain(first, again, { own, reader, reads: reads?.get(again.input.id) ?? [] }, history, terms);
      return { kind: "duplicate-processing", partition, timeUs: again.timeUs, excuse, reader: name, first, again };
    });
  });
  return found.sort((left, right) => left.timeUs - right.timeUs);
}

interface Reading {
  readonly own: ReaderTerms;
  readonly reader: ReaderHistory | undefined;
  /** Each time that the record was read. */
  readonly reads: readonly Handling[];
}

function explain(
  first: Effect,
  again: Effect,
  { own, reader, reads }: Reading,
  history: History,
  terms: Terms,
): Excuse | undefined {
  if (again.output !== undefined && again.output.id === first.output?.id)
    return excuseForRetry(again.output, history, terms);
  const offset = reads[0]?.offset ?? -1;
  if (first.input.id !== again.input.id || reads.some((read) => read.offset !== offset)) return "duplicate-input";
  if (own.destination === "with-offsets") return undefined;

  const readUs = reads[0]?.timeUs ?? 0;
  const movesBack = (reader?.moves ?? []).filter(
    ({ timeUs, event }) => timeUs >= readUs && timeUs <= again.timeUs && event.offset <= offset,
  );
  if (movesBack.some(({ event }) => event.reason === "seek")) return "seek";
  if (own.commits === "never") return "no-commits";
  if (own.commits === "after" || own.commits === "mixed") return "commit-after-processing";
  if (own.isUnfenced) return "unfenced-commit";

  const coordinators = [first, again].map(({ consumer }) => terms.producers.get(consumer)?.coordinatorPartition);
  const involved = [
    own.coordinatorPartition,
    ...coordinators,
    again.input.partition,
    first.output?.partition,
    again.output?.partition,
  ];
  const damage = excuseForDamage(history, terms, involved, 0);
  if (damage !== undefined) return damage;
  const isReset = movesBack.some(
    ({ event }) => event.reason === "out-of-range" || (event.reason === "start" && hasExpired(history, reader, again)),
  );
  if (isReset) return "offset-reset";
  const isZombiesWork = first.consumer !== again.consumer || wasCommitLowered(reader, first.timeUs, again.timeUs);
  return own.sendsGroupIdOnly && isZombiesWork ? "group-id-only" : undefined;
}

/** A zombie's late commit can also send a partition's rightful owner back over its own work. */
function wasCommitLowered(reader: ReaderHistory | undefined, fromUs: number, untilUs: number): boolean {
  const { offsets, timesUs } = reader?.commits ?? {};
  return (timesUs?.values ?? []).some(
    (timeUs, index) =>
      index > 0 && timeUs >= fromUs && timeUs <= untilUs && (offsets?.at(index) ?? 0) < (offsets?.at(index - 1) ?? 0),
  );
}

function hasExpired(history: History, reader: ReaderHistory | undefined, { timeUs }: Effect): boolean {
  return history.offsetExpiries(reader?.name ?? "").some((entry) => entry.timeUs <= timeUs && entry.event.wasAbandoned);
}

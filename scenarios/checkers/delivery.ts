// The delivery that one run showed. It is an observation, not a guarantee.

import type { History } from "../history/history.ts";
import { Fate, type Fates } from "./fates.ts";
import type { Terms } from "./terms.ts";

export interface Delivery {
  /** `neither`: some records were missing, and some were repeated. */
  readonly seen: "exactly-once" | "at-least-once" | "at-most-once" | "neither";
  readonly missing: number;
  readonly repeated: number;
}

export interface Deliveries {
  /** From the applications into the logs. Undefined if nothing was sent. */
  readonly log: Delivery | undefined;
  /** From the logs to where records take effect, over all readers. Undefined if there are none. */
  readonly processing: Delivery | undefined;
  readonly readers: Readonly<Record<string, Delivery>>;
}

export function deliveryOf(missing: number, repeated: number): Delivery {
  if (missing > 0) return { seen: repeated > 0 ? "neither" : "at-most-once", missing, repeated };
  return { seen: repeated > 0 ? "at-least-once" : "exactly-once", missing, repeated };
}

/**
 * A record is missing whether or not its application was told so. Only a transaction that did not
 * commit, and a worker's unconfirmed send, are taken back: neither claims to have written anything.
 */
export function logDelivery(
  { sends }: History,
  terms: Terms,
  { bySend }: Fates,
  repeated: number,
): Delivery | undefined {
  const isThere = new Uint8Array(sends.count);
  const owed = new Set<number>();
  for (const send of sends.filter(({ id, recordId }) => (bySend[id] as number) < Fate.Undecided || recordId !== id)) {
    const isOwed =
      send.isConfirmed || (send.transaction === undefined && !terms.producers.get(send.sender.name)?.isWorker);
    if ((bySend[send.id] as number) >= Fate.Undecided) isThere[send.recordId] = 1;
    else if (isOwed && !send.isProbe) owed.add(send.recordId);
  }
  const missing = [...owed].filter((recordId) => !isThere[recordId] && (bySend[recordId] as number) < Fate.Undecided);
  return sends.count > sends.probeIds.size ? deliveryOf(missing.length, repeated) : undefined;
}

// What a leader remembers of a producer while its coordinator is being asked about it (KIP-890). Follows VerificationStateEntry.

import { assert } from "../../sim/assert.ts";
import { LazyMap } from "../../sim/lazy-collections.ts";
import type { ProducerIdAndEpoch, ProducerStamp } from "../protocol/records.ts";

/** It is also the guard: an answer counts only if the same entry is still there. */
export interface Verification {
  producerEpoch: number;
  lowestSequence: number;
  readonly bumpsEveryTransaction: boolean;
  readonly createdMs: number;
}

export class Verifications {
  private readonly entries = new LazyMap<number, Verification>();

  constructor(private readonly clock: { nowMs(): number }) {}

  begin(
    { producerId, producerEpoch }: ProducerIdAndEpoch,
    sequence: number,
    bumpsEveryTransaction: boolean,
  ): Verification {
    const entry = this.entries.get(producerId) ?? {
      producerEpoch,
      lowestSequence: sequence,
      bumpsEveryTransaction,
      createdMs: this.clock.nowMs(),
    };
    if (
      producerEpoch > entry.producerEpoch ||
      (producerEpoch === entry.producerEpoch && sequence < entry.lowestSequence)
    )
      Object.assign(entry, { producerEpoch, lowestSequence: sequence });
    this.entries.set(producerId, entry);
    return entry;
  }

  /** Forgets those that began at this time or earlier. */
  expire(cutoffMs: number): void {
    for (const [producerId, { createdMs }] of this.entries) if (createdMs <= cutoffMs) this.entries.delete(producerId);
  }

  has(producerId: number): boolean {
    return this.entries.has(producerId);
  }

  isCurrent(producerId: number, guard: Verification | undefined): boolean {
    return guard !== undefined && this.entries.get(producerId) === guard;
  }

  /** An earlier batch, whose check failed, must not be overtaken. With an epoch for each transaction, the first is always 0. */
  isOutOfTurn({ producerId, baseSequence }: ProducerStamp, mustBeFirst: boolean): boolean {
    const entry = this.entries.get(producerId);
    return (
      entry !== undefined &&
      (baseSequence > entry.lowestSequence || (entry.bumpsEveryTransaction && mustBeFirst && baseSequence > 0))
    );
  }

  /** A marker carries the next transaction's epoch, so it leaves that one's check standing. */
  onAppend({ producerId, producerEpoch, marker }: ProducerStamp): void {
    const entry = this.entries.get(producerId);
    const isForNext = entry?.bumpsEveryTransaction && marker !== undefined && entry.producerEpoch === producerEpoch;
    if (!isForNext) this.entries.delete(producerId);
  }

  /** A transactional batch or a marker has just been appended. */
  assertSpent({ producerId, producerEpoch, marker }: ProducerStamp): void {
    const entry = this.entries.get(producerId);
    if (entry === undefined) return;
    assert(marker !== undefined, "a verification outlived the batch that it was for");
    assert(
      entry.bumpsEveryTransaction && entry.producerEpoch === producerEpoch,
      "a verification outlived its transaction",
    );
  }
}

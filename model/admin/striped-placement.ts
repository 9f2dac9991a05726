// Chooses brokers for new partitions, as KRaft's StripedReplicaPlacer does. Each partition is one round through
// the racks, and each round starts one rack, and one broker of each rack, further on. Existing load plays no part.

import { groupBy } from "../../sim/collections.ts";
import type { Random } from "../../sim/random.ts";

export interface UsableBroker {
  readonly brokerId: number;
  /** Those with no rack count as one. */
  readonly rack: string | null;
  readonly fenced: boolean;
}

type RandomSource = Pick<Random, "below">;

/** Hands out each of its brokers once in a round. */
class BrokerRotation {
  private round = 0;
  private taken = 0;
  private start: number;

  constructor(
    readonly ids: number[],
    random: RandomSource,
  ) {
    this.start = ids.length > 0 ? random.below(ids.length) : 0;
  }

  next(round: number): number | undefined {
    if (round !== this.round) {
      this.round = round;
      this.taken = 0;
      this.start++;
    }
    return this.taken < this.ids.length ? this.ids[(this.start + this.taken++) % this.ids.length] : undefined;
  }
}

/** There must be enough brokers, and one that is not fenced. */
export function placeStriped(
  brokers: readonly UsableBroker[],
  partitionCount: number,
  replicationFactor: number,
  random: RandomSource,
): number[][] {
  const byRack = groupBy(
    brokers.toSorted((left, right) => left.brokerId - right.brokerId),
    ({ rack }) => rack ?? "",
  );
  const racks = [...byRack.keys()].sort().map((name) => {
    const ring = (isFenced: boolean): BrokerRotation =>
      new BrokerRotation(
        (byRack.get(name) ?? []).filter(({ fenced }) => fenced === isFenced).map(({ brokerId }) => brokerId),
        random,
      );
    return { fenced: ring(true), unfenced: ring(false) };
  });
  const unfencedCount = brokers.filter(({ fenced }) => !fenced).length;
  const firstRack = random.below(racks.length);
  let round = 0;
  return Array.from({ length: partitionCount }, (_, partition) => {
    if (round === unfencedCount && unfencedCount > 1) {
      for (const list of [racks, ...racks.flatMap(({ fenced, unfenced }) => [fenced.ids, unfenced.ids])])
        shuffle(list, random);
      round = 0;
    }
    const rackAt = (step: number): (typeof racks)[number] =>
      racks[(firstRack + partition + step) % racks.length] as (typeof racks)[number];
    const chosen: number[] = [];
    let leaderStep = -1;
    while (chosen.length === 0) chosen.push(...[rackAt(++leaderStep).unfenced.next(round) ?? []].flat());
    for (let step = 0; chosen.length < replicationFactor; step++) {
      const { fenced, unfenced } = rackAt(step);
      const follower = step === leaderStep ? undefined : (unfenced.next(round) ?? fenced.next(round));
      if (follower !== undefined) chosen.push(follower);
    }
    round++;
    return chosen;
  });
}

function shuffle(items: unknown[], random: RandomSource): void {
  for (let index = items.length - 1; index > 0; index--) {
    const other = random.below(index + 1);
    [items[index], items[other]] = [items[other], items[index]];
  }
}

// The features that a search has reached, each with a few simple runs that got there. It picks the ones to mutate:
// first a category, by its priority and not its size, and then a feature in it that is cheap to reach and seldom picked.

import type { Random } from "../sim/random.ts";
import type { CorpusEntry } from "./mutation.ts";

/** Keeps a long search's memory flat. */
const MAX_FEATURES_IN_A_CATEGORY = 300;
/** Each pick is the best of this many features drawn at random. */
const CONTENDERS = 4;
/** An entry with one fault fewer is worth this many more events. */
const EVENTS_PER_FAULT = 3000;

/** What can come next depends on the config too, so a feature keeps entries from several set-ups. */
const ENTRIES_FOR_A_FEATURE = 4;

interface Slot {
  readonly entry: CorpusEntry;
  cost: number;
}

interface Reached {
  readonly slots: Slot[];
  picks: number;
}

export class Corpus {
  private readonly categories = new Map<string, Reached[]>();
  /** Each category is listed as often as it is to be picked. */
  private readonly shares: Reached[][] = [];
  private readonly features = new Map<number, Reached>();

  add(entry: CorpusEntry, events: number): void {
    const { id, category, priority, fired } = entry.hit;
    const cost = events + EVENTS_PER_FAULT * fired.length;
    const feature = this.features.get(id);
    if (feature !== undefined) {
      admit(feature.slots, { entry, cost });
      return;
    }
    const neighbours = this.categories.get(category) ?? this.open(category, priority);
    if (neighbours.length === MAX_FEATURES_IN_A_CATEGORY) return;
    const fresh = { slots: [{ entry, cost }], picks: 0 };
    neighbours.push(fresh);
    this.features.set(id, fresh);
  }

  /** Undefined until some feature has been reached. */
  pick(random: Random): CorpusEntry | undefined {
    const features = random.pick(this.shares);
    if (features === undefined) return undefined;
    const contenders = Array.from({ length: CONTENDERS }, () => random.pick(features) as Reached);
    const best = contenders.reduce((one, other) => (costOf(other) < costOf(one) ? other : one));
    best.picks++;
    return random.pick(best.slots)?.entry;
  }

  private open(category: string, priority: number): Reached[] {
    const features: Reached[] = [];
    this.categories.set(category, features);
    for (let share = 0; share < 1 << priority; share++) this.shares.push(features);
    return features;
  }
}

/** A run's variations share its seed, and so compete for one slot. */
function admit(slots: Slot[], slot: Slot): void {
  const relative = slots.find(({ entry }) => entry.scenario.seed === slot.entry.scenario.seed);
  const rival =
    relative ??
    (slots.length < ENTRIES_FOR_A_FEATURE
      ? undefined
      : slots.reduce((one, other) => (other.cost > one.cost ? other : one)));
  if (rival === undefined) slots.push(slot);
  else if (slot.cost <= rival.cost) slots[slots.indexOf(rival)] = slot;
  // Its cost rises with each visit, so that no entry stays for good.
  else rival.cost += EVENTS_PER_FAULT / 20;
}

function costOf({ slots, picks }: Reached): number {
  return (16 + picks) * Math.min(...slots.map(({ cost }) => cost));
}

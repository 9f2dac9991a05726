// The features that a search has reached, each with a few simple runs that got there. It picks the ones to vary: first
// a point, the likelier the less time it has had, and then one of its features that is rare and cheap to reach.

import { getOrCreate } from "../sim/collections.ts";
import type { Random } from "../sim/random.ts";
import { type Concern, concernOf, type Instant, type Reach } from "./coverage.ts";
import type { CorpusEntry } from "./mutation.ts";
import type { Generated } from "./space.ts";

/** Keeps a long search's memory flat. */
const MAX_FEATURES_OF_A_POINT = 200;
/** Each pick is the best of this many drawn at random. */
const POINT_CONTENDERS = 4;
const FEATURE_CONTENDERS = 4;
/** Points share the time and not the runs, so a visit counts by what its run costs. */
const EVENTS_PER_VISIT = 2000;
/** What a run that merely passes a point counts for, beside a variation that is aimed at it. Faults follow faults in every run. */
const WORTH_OF_PASSING: Readonly<Record<Concern, number>> = {
  request: 0.005,
  replica: 0.2,
  brokers: 0.2,
  clients: 0.15,
  message: 0.5,
  fault: 5,
};
/** An entry with one fault fewer is worth this many more events. */
const EVENTS_PER_FAULT = 3000;
/** What can come next depends on the config too, so a feature keeps entries from several set-ups. */
const ENTRIES_FOR_A_FEATURE = 4;

interface Slot extends Omit<CorpusEntry, "concern"> {
  readonly seed: number | undefined;
  readonly runCost: number;
  cost: number;
}

interface Feature {
  readonly slots: Slot[];
  /** The runs that reached it, and the times that it was picked. */
  visits: number;
}

interface Point {
  readonly concern: Concern;
  readonly features: Feature[];
  visits: number;
  lastRun: number;
}

export class Corpus {
  private readonly pointsById = new Map<number, Point>();
  private readonly points: Point[] = [];
  private readonly features = new Map<number, Feature>();
  private runs = 0;

  add({ scenario, context }: Generated, { instants, features, spans }: Reach, runCost: number): void {
    const startsUs = Object.values(spans).map(({ startUs }) => startUs);
    const newPoint = (id: number): Point => this.newPoint(id);
    const { seed } = scenario;
    this.runs++;
    for (let index = 0; index < features.length; index += 3) {
      const point = getOrCreate(this.pointsById, features[index] as number, newPoint);
      if (point.lastRun < this.runs) point.visits += (WORTH_OF_PASSING[point.concern] * runCost) / EVENTS_PER_VISIT;
      point.lastRun = this.runs;
      const feature = this.featureOf(point, features[index + 1] as number);
      if (feature === undefined) continue;
      const instant = instants[features[index + 2] as number] as Instant;
      let cost = runCost;
      for (const startUs of startsUs) if (startUs <= instant.timeUs) cost += EVENTS_PER_FAULT;
      feature.visits++;
      const place = placeFor(feature.slots, seed, cost);
      if (place !== undefined) feature.slots[place] = { scenario, context, instant, spans, seed, runCost, cost };
    }
  }

  /** Undefined until some feature has been reached. */
  pick(random: Random): CorpusEntry | undefined {
    if (this.points.length === 0) return undefined;
    const point = bestOf(this.points, POINT_CONTENDERS, random, ({ visits }) => visits);
    const feature = bestOf(point.features, FEATURE_CONTENDERS, random, costOf);
    const { scenario, context, instant, spans, runCost } = random.pick(feature.slots) as Slot;
    point.visits += runCost / EVENTS_PER_VISIT;
    feature.visits++;
    return { scenario, context, instant, spans, concern: point.concern };
  }

  private newPoint(id: number): Point {
    const point = { concern: concernOf(id), features: [], visits: 0, lastRun: 0 };
    this.points.push(point);
    return point;
  }

  /** Undefined for a new one of a point that has no room. */
  private featureOf({ features }: Point, id: number): Feature | undefined {
    const known = this.features.get(id);
    if (known !== undefined && features.length > 0) return known;
    if (features.length === MAX_FEATURES_OF_A_POINT) return undefined;
    const feature = { slots: [], visits: 0 };
    features.push(feature);
    this.features.set(id, feature);
    return feature;
  }
}

function bestOf<T>(items: readonly T[], contenders: number, random: Random, cost: (item: T) => number): T {
  return Array.from({ length: contenders }, () => random.pick(items) as T).reduce((one, other) =>
    cost(other) < cost(one) ? other : one,
  );
}

/** The slot that a run wins, if any. A run's variations share its seed, and so compete for one slot. */
function placeFor(slots: readonly Slot[], seed: number | undefined, cost: number): number | undefined {
  let place = slots.findIndex((slot) => slot.seed === seed);
  if (place < 0 && slots.length < ENTRIES_FOR_A_FEATURE) return slots.length;
  if (place < 0) place = slots.indexOf(slots.reduce((one, other) => (other.cost > one.cost ? other : one)));
  const rival = slots[place] as Slot;
  if (cost <= rival.cost) return place;
  // Its cost rises with each visit, so that no entry stays for good.
  rival.cost += EVENTS_PER_FAULT / 20;
  return undefined;
}

function costOf({ slots, visits }: Feature): number {
  return (4 + visits) * Math.min(...slots.map(({ cost }) => cost));
}

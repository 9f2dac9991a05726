// The places that a search has reached, each with a few simple runs that got there. It picks the ones to go on from:
// first a region, by its peril and not its size, and then a place in it that few runs reach and few have left from.

import type { Random } from "../sim/random.ts";
import type { Lead } from "./mutation.ts";

/** Keeps a long search's memory flat. */
const MAX_PLACES_IN_A_REGION = 300;
/** Each pick is the best of this many places drawn at random. */
const CONTENDERS = 4;
/** A lead with one fault fewer is worth this many more events. */
const EVENTS_PER_FAULT = 3000;

/** What can come next depends on the config too, so a place keeps leads from several set-ups. */
const LEADS_IN_A_PLACE = 4;

interface Entry {
  readonly lead: Lead;
  cost: number;
}

interface Place {
  readonly entries: Entry[];
  departures: number;
}

export class Corpus {
  private readonly regions = new Map<string, Place[]>();
  /** Each region is listed as often as it is to be picked. */
  private readonly shares: Place[][] = [];
  private readonly places = new Map<number, Place>();

  add(lead: Lead, events: number): void {
    const { place: number, region, peril, fired } = lead.landmark;
    const cost = events + EVENTS_PER_FAULT * fired.length;
    const place = this.places.get(number);
    if (place !== undefined) {
      admit(place.entries, { lead, cost });
      return;
    }
    const neighbours = this.regions.get(region) ?? this.open(region, peril);
    if (neighbours.length === MAX_PLACES_IN_A_REGION) return;
    const fresh = { entries: [{ lead, cost }], departures: 0 };
    neighbours.push(fresh);
    this.places.set(number, fresh);
  }

  /** Undefined until some place has been reached. */
  pick(random: Random): Lead | undefined {
    const places = random.pick(this.shares);
    if (places === undefined) return undefined;
    const contenders = Array.from({ length: CONTENDERS }, () => random.pick(places) as Place);
    const best = contenders.reduce((one, other) => (burdenOf(other) < burdenOf(one) ? other : one));
    best.departures++;
    return random.pick(best.entries)?.lead;
  }

  private open(region: string, peril: number): Place[] {
    const places: Place[] = [];
    this.regions.set(region, places);
    for (let share = 0; share < 1 << peril; share++) this.shares.push(places);
    return places;
  }
}

/** A run's variations share its seed, and so compete for one slot. */
function admit(entries: Entry[], entry: Entry): void {
  const relative = entries.find(({ lead }) => lead.scenario.seed === entry.lead.scenario.seed);
  const rival =
    relative ??
    (entries.length < LEADS_IN_A_PLACE
      ? undefined
      : entries.reduce((one, other) => (other.cost > one.cost ? other : one)));
  if (rival === undefined) entries.push(entry);
  else if (entry.cost <= rival.cost) entries[entries.indexOf(rival)] = entry;
  // The bar sinks with each visit, so that no lead stays for good.
  else rival.cost += EVENTS_PER_FAULT / 20;
}

function burdenOf({ entries, departures }: Place): number {
  return (16 + departures) * Math.min(...entries.map(({ cost }) => cost));
}

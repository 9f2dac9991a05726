// The places that a search has reached, each with the simplest run that got there. It picks the ones to go
// on from: those that few runs reach, that have been tried least, and that are nearest to danger.

import type { Random } from "../../sim/random.ts";
import type { Scenario } from "../schema/scenario.ts";
import type { Landmark } from "./coverage.ts";
import type { Lead } from "./mutation.ts";

/** Keeps a long search's memory flat. */
const MAX_PLACES = 20_000;
/** Each pick is the best of this many places drawn at random. */
const CONTENDERS = 12;

interface Place {
  lead: Lead;
  visits: number;
  departures: number;
}

export class Corpus {
  private readonly places: Place[] = [];
  private readonly byNumber = new Map<number, Place>();

  get size(): number {
    return this.places.length;
  }

  add(scenario: Scenario, landmark: Landmark): void {
    const place = this.byNumber.get(landmark.place);
    if (place !== undefined) {
      place.visits++;
      // Among equals the newest takes over, so that a place is not tied to one cluster's config.
      if (landmark.fired.length <= place.lead.landmark.fired.length) place.lead = { scenario, landmark };
    } else if (this.places.length < MAX_PLACES) {
      const fresh = { lead: { scenario, landmark }, visits: 1, departures: 0 };
      this.places.push(fresh);
      this.byNumber.set(landmark.place, fresh);
    }
  }

  pick(random: Random): Lead | undefined {
    let best = random.pick(this.places);
    if (best === undefined) return undefined;
    for (let drawn = 1; drawn < CONTENDERS; drawn++) {
      const other = random.pick(this.places) as Place;
      if (promiseOf(other) > promiseOf(best)) best = other;
    }
    best.departures++;
    return best.lead;
  }
}

function promiseOf({ lead, visits, departures }: Place): number {
  return (1 << lead.landmark.peril) / (4 + departures + visits / 8);
}

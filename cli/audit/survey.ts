// Tries every hazard on every subject in turn, round after round.

import type { Flaw } from "../../audit/changes.ts";
import { Course, HAZARDS, type Hazard } from "../../audit/hazards.ts";
import type { SetUp } from "../../audit/set-up.ts";
import type { Subject } from "../../audit/subject.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { Random } from "../../sim/random.ts";
import type { Runner } from "./runner.ts";

/** It names a run under any settings. */
export interface Draw {
  readonly subject: Subject;
  readonly hazard: Hazard;
  readonly seed: number;
}

export interface Observation extends Draw {
  readonly flaws: readonly Flaw[];
}

/** One set of settings, ready to run. */
export class Survey {
  private readonly courses = new Map<Subject, Course>();

  /** Throws ScenarioError if Kafka would refuse the settings. */
  constructor(
    readonly setUp: SetUp,
    readonly subjects: readonly Subject[],
    private readonly runner: Runner,
  ) {
    for (const subject of subjects) this.courseOf(subject);
  }

  get roundLength(): number {
    return this.subjects.length * HAZARDS.length;
  }

  courseOf(subject: Subject): Course {
    return getOrCreate(this.courses, subject, () => new Course(this.setUp, subject));
  }

  scenarioOf({ subject, hazard, seed }: Draw): Scenario {
    return this.courseOf(subject).draw(hazard, seed);
  }

  /** Each purpose has seeds of its own. */
  *draws(seed: number, purpose: string, rounds: number): Iterable<Draw> {
    const random = new Random(seed, "audit", purpose);
    for (let round = 0; round < rounds; round++)
      for (const hazard of HAZARDS)
        for (const subject of this.subjects) yield { subject, hazard, seed: random.below(2 ** 31) };
  }

  /** Runs with no verdict are left out. */
  async observe(
    draws: Iterable<Draw>,
    goOn?: (begun: number, soFar: readonly Observation[]) => boolean,
  ): Promise<Observation[]> {
    const soFar: Observation[] = [];
    const work = async ({ subject, hazard, seed }: Draw): Promise<Observation[]> => {
      const flaws = await this.runner.flawsOf(this.scenarioOf({ subject, hazard, seed }));
      const observed = flaws === undefined ? [] : [{ subject, hazard, seed, flaws }];
      soFar.push(...observed);
      return observed;
    };
    return (await this.runner.each(draws, work, (begun) => goOn?.(begun, soFar) ?? true)).flat();
  }
}

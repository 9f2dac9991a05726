// Finds the smallest change of settings that removes the findings.
//
// It starts from every change that bears on them, and drops each that the failing runs can do without. Fresh seeds then
// try what is left. A run that fails there joins the failing runs, and the search starts again.

import { type Change, changesFor, type Flaw, isSameChange, withChanges } from "../../audit/changes.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { groupBy } from "../../sim/collections.ts";
import type { Runner } from "./runner.ts";
import { type Draw, type Observation, Survey } from "./survey.ts";

/** A change can dodge one race by luck, so each flaw under each hazard keeps this many of its runs. */
const WITNESSES = 2;
const MAX_PASSES = 6;

export interface Fix {
  readonly changes: readonly Change[];
  readonly survey: Survey;
  /** The runs on fresh seeds. */
  readonly confirmation: readonly Observation[];
  readonly isSmallest: boolean;
}

export interface Effort {
  readonly seed: number;
  readonly rounds: number;
  /** The share of the time by which to be done. */
  readonly until: number;
}

export class Fixer {
  /** The flaws that were seen with every change made. */
  private readonly incurable = new Set<string>();
  private witnesses: Observation[] = [];

  constructor(
    private readonly original: Survey,
    private readonly runner: Runner,
  ) {}

  isCurable(draw: Omit<Draw, "seed">, flaw: Flaw): boolean {
    return changesFor(this.original.setUp, draw.subject, flaw).length > 0 && !this.incurable.has(keyOf(draw, flaw));
  }

  /** Undefined if no change removes anything. */
  async find(observations: readonly Observation[], { seed, rounds, until }: Effort): Promise<Fix | undefined> {
    this.addWitnesses(observations);
    for (let pass = 1; ; pass++) {
      const all = await this.everyChange();
      const isHurried = pass === MAX_PASSES || this.runner.elapsed > until;
      const { changes, isSmallest } = isHurried ? { changes: all, isSmallest: false } : await this.fewest(all, until);
      if (changes.length === 0) return undefined;
      const survey = this.surveyWith(changes) as Survey;
      // Without a time limit every run is made, so that the result does not depend on which ends first.
      const confirmation = await survey.observe(
        survey.draws(seed, `confirm ${pass}`, rounds),
        (begun, soFar) =>
          begun < survey.roundLength ||
          (this.runner.elapsed < until && !(this.runner.isTimed && soFar.some(this.isFailure))),
      );
      const failures = confirmation.filter(this.isFailure);
      if (isHurried) this.giveUpOn(failures);
      if (failures.length === 0 || isHurried) return { changes, survey, confirmation, isSmallest };
      this.witnesses.unshift(...failures.slice(0, 2 * WITNESSES));
    }
  }

  readonly isFailure = (observation: Observation): boolean =>
    observation.flaws.some((flaw) => this.isCurable(observation, flaw));

  private addWitnesses(observations: readonly Observation[]): void {
    const sightings = observations.flatMap((observation) =>
      observation.flaws.filter((flaw) => this.isCurable(observation, flaw)).map((flaw) => ({ observation, flaw })),
    );
    const groups = [...groupBy(sightings, ({ observation, flaw }) => keyOf(observation, flaw)).values()];
    const ranked = Array.from({ length: WITNESSES }, (_, rank) =>
      groups.flatMap((group) => group[rank]?.observation ?? []),
    );
    this.witnesses = [...new Set(ranked.flat())];
  }

  /** One change can bring a flaw that calls for another, as waiting for all replicas brings retries. */
  private async everyChange(): Promise<Change[]> {
    for (let changes = this.candidates(); ; ) {
      const remaining = (await this.surveyWith(changes)?.observe(this.witnesses)) ?? this.witnesses;
      this.witnesses = this.witnesses.map((witness) => {
        const again = remaining.find(({ seed }) => seed === witness.seed);
        return { ...witness, flaws: [...witness.flaws, ...(again?.flaws ?? [])] };
      });
      const more = this.candidates();
      if (more.length > changes.length) {
        changes = more;
        continue;
      }
      this.giveUpOn(remaining);
      return this.surveyWith(changes) === undefined || !this.witnesses.some(this.isFailure) ? [] : changes;
    }
  }

  private candidates(): Change[] {
    const all = this.witnesses.flatMap(({ subject, flaws }) =>
      flaws.flatMap((flaw) => changesFor(this.original.setUp, subject, flaw)),
    );
    return all
      .sort((left, right) => left.rank - right.rank)
      .map(({ change }) => change)
      .filter((change, index, list) => list.findIndex((other) => isSameChange(change, other)) === index);
  }

  private giveUpOn(observations: readonly Observation[]): void {
    for (const each of observations) for (const flaw of each.flaws) this.incurable.add(keyOf(each, flaw));
  }

  private async fewest(all: readonly Change[], until: number): Promise<Pick<Fix, "changes" | "isSmallest">> {
    let changes = all;
    for (const change of all) {
      if (this.runner.elapsed > until) return { changes, isSmallest: false };
      const rest = changes.filter((other) => other !== change);
      const isSuspect = (witness: Observation): boolean =>
        witness.flaws.some(
          (flaw) =>
            this.isCurable(witness, flaw) &&
            changesFor(this.original.setUp, witness.subject, flaw).some((each) => isSameChange(each.change, change)),
        );
      const suspects = this.witnesses.filter(isSuspect);
      const results = await this.surveyWith(rest)?.observe(suspects, (_, soFar) => !soFar.some(this.isFailure));
      if (results !== undefined && !results.some(this.isFailure)) changes = rest;
    }
    return { changes, isSmallest: true };
  }

  /** Undefined if Kafka refuses the result, as it does idempotence without acks=all. */
  private surveyWith(changes: readonly Change[]): Survey | undefined {
    const { setUp, subjects } = this.original;
    try {
      return new Survey(withChanges(setUp, changes), subjects, this.runner);
    } catch (error) {
      if (error instanceof ScenarioError) return undefined;
      throw error;
    }
  }
}

function keyOf({ subject, hazard }: Omit<Draw, "seed">, { kind, excuse }: Flaw): string {
  return `${subject.name} ${hazard} ${kind} ${excuse}`;
}

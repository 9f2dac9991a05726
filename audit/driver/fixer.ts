// Finds the smallest change of settings that removes the findings.
//
// It starts from every change that bears on them, and drops each that the failing runs can do without. Fresh seeds then
// try what is left. A run that fails there joins the failing runs, and the search starts again.

import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { signatureKey } from "../../search/run-summary.ts";
import { groupBy } from "../../sim/collections.ts";
import { type AnomalySignature, type Change, changesFor, isSameChange, withChanges } from "../changes.ts";
import type { Runner } from "./runner.ts";
import { type TestCase, TestMatrix, type TestResult } from "./test-matrix.ts";

/** A change can dodge one race by luck, so each signature under each hazard keeps this many of its runs. */
const RUNS_KEPT = 2;
const MAX_PASSES = 6;

export interface Fix {
  readonly changes: readonly Change[];
  readonly matrix: TestMatrix;
  /** The runs on fresh seeds. */
  readonly confirmation: readonly TestResult[];
  readonly isSmallest: boolean;
  readonly isFirstStep: boolean;
}

export interface FixOptions {
  readonly seed: number;
  readonly rounds: number;
  /** The share of the time by which to be done. */
  readonly until: number;
}

export class Fixer {
  /** The signatures that were seen with every change made. */
  private readonly incurable = new Set<string>();
  private failingRuns: TestResult[] = [];
  /** Runs with no coordinator show little of what faults do, so that is fixed first, and alone. */
  private isFirstStep = false;

  constructor(
    private readonly original: TestMatrix,
    private readonly runner: Runner,
  ) {}

  isCurable(testCase: Omit<TestCase, "seed">, signature: AnomalySignature): boolean {
    return (
      (!this.isFirstStep || lacksCoordinator(signature)) &&
      changesFor(this.original.setUp, testCase.dataPath, signature).length > 0 &&
      !this.incurable.has(keyOf(testCase, signature))
    );
  }

  /** Undefined if no change removes anything. */
  async find(results: readonly TestResult[], { seed, rounds, until }: FixOptions): Promise<Fix | undefined> {
    this.isFirstStep = results.some(({ signatures }) => signatures.some(lacksCoordinator));
    this.addFailingRuns(results);
    for (let pass = 1; ; pass++) {
      const all = await this.everyChange();
      const isHurried = pass === MAX_PASSES || this.runner.elapsed > until;
      const { changes, isSmallest } = isHurried ? { changes: all, isSmallest: false } : await this.fewest(all, until);
      if (changes.length === 0) return undefined;
      const matrix = this.matrixWith(changes) as TestMatrix;
      // Without a time limit every run is made, so that the result does not depend on which ends first.
      const confirmation = await matrix.run(
        matrix.cases(seed, `confirm ${pass}`, rounds),
        (begun, soFar) =>
          begun < matrix.roundLength ||
          (this.runner.elapsed < until && !(this.runner.isTimed && soFar.some(this.isFailure))),
      );
      const failures = confirmation.filter(this.isFailure);
      if (isHurried) this.giveUpOn(failures);
      if (failures.length === 0 || isHurried)
        return { changes, matrix, confirmation, isSmallest, isFirstStep: this.isFirstStep };
      this.failingRuns.unshift(...failures.slice(0, 2 * RUNS_KEPT));
    }
  }

  readonly isFailure = (result: TestResult): boolean =>
    result.signatures.some((signature) => this.isCurable(result, signature));

  private addFailingRuns(results: readonly TestResult[]): void {
    const occurrences = results.flatMap((result) =>
      result.signatures
        .filter((signature) => this.isCurable(result, signature))
        .map((signature) => ({ result, signature })),
    );
    const groups = [...groupBy(occurrences, ({ result, signature }) => keyOf(result, signature)).values()];
    const ranked = Array.from({ length: RUNS_KEPT }, (_, rank) => groups.flatMap((group) => group[rank]?.result ?? []));
    this.failingRuns = [...new Set(ranked.flat())];
  }

  /** One change can bring a signature that calls for another, as waiting for all replicas brings retries. */
  private async everyChange(): Promise<Change[]> {
    for (let changes = this.candidates(); ; ) {
      const remaining = (await this.matrixWith(changes)?.run(this.failingRuns)) ?? this.failingRuns;
      this.failingRuns = this.failingRuns.map((failingRun) => {
        const again = remaining.find(({ seed }) => seed === failingRun.seed);
        return { ...failingRun, signatures: [...failingRun.signatures, ...(again?.signatures ?? [])] };
      });
      const more = this.candidates();
      if (more.length > changes.length) {
        changes = more;
        continue;
      }
      this.giveUpOn(remaining);
      return this.matrixWith(changes) === undefined || !this.failingRuns.some(this.isFailure) ? [] : changes;
    }
  }

  private candidates(): Change[] {
    const all = this.failingRuns.flatMap(({ dataPath, signatures }) =>
      signatures
        .filter((signature) => !this.isFirstStep || lacksCoordinator(signature))
        .flatMap((signature) => changesFor(this.original.setUp, dataPath, signature)),
    );
    return all
      .sort((left, right) => left.rank - right.rank)
      .map(({ change }) => change)
      .filter((change, index, list) => list.findIndex((other) => isSameChange(change, other)) === index);
  }

  private giveUpOn(results: readonly TestResult[]): void {
    for (const each of results) for (const signature of each.signatures) this.incurable.add(keyOf(each, signature));
  }

  private async fewest(all: readonly Change[], until: number): Promise<Pick<Fix, "changes" | "isSmallest">> {
    let changes = all;
    for (const change of all) {
      if (this.runner.elapsed > until) return { changes, isSmallest: false };
      const rest = changes.filter((other) => other !== change);
      const isAffected = (failingRun: TestResult): boolean =>
        failingRun.signatures.some(
          (signature) =>
            this.isCurable(failingRun, signature) &&
            changesFor(this.original.setUp, failingRun.dataPath, signature).some((each) =>
              isSameChange(each.change, change),
            ),
        );
      const affected = this.failingRuns.filter(isAffected);
      const results = await this.matrixWith(rest)?.run(affected, (_, soFar) => !soFar.some(this.isFailure));
      if (results !== undefined && !results.some(this.isFailure)) changes = rest;
    }
    return { changes, isSmallest: true };
  }

  /** Undefined if Kafka refuses the result, as it does idempotence without acks=all. */
  private matrixWith(changes: readonly Change[]): TestMatrix | undefined {
    const { setUp, dataPaths } = this.original;
    try {
      return new TestMatrix(withChanges(setUp, changes), dataPaths, this.runner);
    } catch (error) {
      if (error instanceof ScenarioError) return undefined;
      throw error;
    }
  }
}

function lacksCoordinator({ excuse }: AnomalySignature): boolean {
  return excuse === "too-few-brokers";
}

function keyOf({ dataPath, hazard }: Omit<TestCase, "seed">, signature: AnomalySignature): string {
  return `${dataPath.name} ${hazard} ${signatureKey(signature)}`;
}

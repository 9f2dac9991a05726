// What an audit returns.

import type { Scope } from "../model/config/kafka-keys.ts";
import type { StoryStep } from "../report/narrator/story.ts";
import type { Undecided } from "../scenarios/plan/review.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import type { AnomalyKind } from "../spec/detect/instances.ts";
import type { Excuse } from "../spec/judge/guarantees.ts";
import type { Doubt } from "../spec/judge/ruling.ts";
import type { Hazard } from "./hazards.ts";
import type { Patch } from "./patch.ts";
import type { AuditSetting, SettingsSummary } from "./settings-summary.ts";

export interface AuditVerdict {
  /** The topics that share a config, and with several clients, which of them. */
  readonly subject: string;
  readonly hazard: Hazard;
  /** How many runs tried it. With none, there is no verdict. */
  readonly runs: number;
  /** How many more found nothing, but left something untested. */
  readonly undecidedRuns: number;
  /** Each kind of anomaly seen, with the number of runs that showed it. */
  readonly anomalies: Readonly<Partial<Record<AnomalyKind, number>>>;
}

export interface AuditFinding {
  readonly kind: AnomalyKind;
  readonly subject: string;
  readonly hazard: Hazard;
  /** Kafka's documentation rules it out. */
  readonly promised: boolean;
  readonly excuse: Excuse | undefined;
  /** Why that is undecided, if it is. */
  readonly doubt: Doubt | undefined;
  readonly summary: string;
  readonly story: readonly StoryStep[];
  /** The settings that allow it. */
  readonly allowedBy: readonly AuditSetting[];
  /** Whether the fix removed it. */
  readonly isFixed: boolean;
  readonly scenario: Scenario;
  /** Where its scenario and its timeline were saved, if they were. */
  readonly file?: string;
  readonly timeline?: string;
}

export interface FixSetting {
  readonly scope: Scope;
  readonly key: string;
  readonly value: string;
  /** The topics, brokers or clients to set it on. */
  readonly names: readonly string[];
}

export interface Cost {
  /** With no fault. */
  readonly latencyP50Ms: number;
  readonly latencyP95Ms: number;
  /** Over the same runs under each hazard. */
  readonly refusedWrites: number;
  readonly longestStallMs: number;
}

export interface FixDetails extends Patch {
  /** How many brokers the fixed cluster needs. */
  readonly brokers: number;
  /** The runs on fresh seeds that showed none of what it fixes. */
  readonly confirmingRuns: number;
  /** False if time ran out before each change had been shown to be needed. */
  readonly isSmallest: boolean;
  /** The set-up cannot work even with no fault, and the fix is for that alone. */
  readonly isFirstStep: boolean;
  readonly price: { readonly runs: number; readonly before: Cost; readonly after: Cost };
  /** The defaults that change with it, each as `key=value`. */
  readonly implies: readonly string[];
  /** The weaknesses that it leaves, which take more than one fault to tell. */
  readonly leaves: readonly string[];
  /** What it brings that the set-up did not show before. */
  readonly brings: readonly AnomalyKind[];
}

export interface AuditResult extends SettingsSummary {
  readonly verdicts: readonly AuditVerdict[];
  readonly findings: readonly AuditFinding[];
  readonly fix: readonly FixSetting[];
  /** Undefined if there is no fix. */
  readonly fixDetails: FixDetails | undefined;
  /** Each hazard that no run tested, and why. */
  readonly undecided: readonly Undecided[];
  /** Runs that ended with no verdict, by their reasons. */
  readonly failures: readonly string[];
  readonly runs: number;
}

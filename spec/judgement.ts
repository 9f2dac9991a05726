// A run's verdict, in three steps that are kept apart: detect the anomalies, judge each instance, and attribute each broken promise.

import type { Deliveries } from "./detect/delivery.ts";
import { detect } from "./detect/detect.ts";
import type { Fates } from "./detect/fates.ts";
import { ANOMALY_KINDS, type AnomalyInstance, type AnomalyKind } from "./detect/instances.ts";
import { flawBehind } from "./flaws/attribute.ts";
import type { FlawId } from "./flaws/known-flaws.ts";
import type { History } from "./history/history.ts";
import { Judge } from "./judge/judge.ts";
import { isBroken, type Ruling } from "./judge/ruling.ts";
import type { Terms } from "./judge/terms.ts";

export interface Judged extends Ruling {
  readonly instance: AnomalyInstance;
  /** For a broken promise, the known flaw that accounts for it, if one does. */
  readonly flaw: FlawId | undefined;
}

/** Every instance of one kind of anomaly. */
export interface AnomalyGroup {
  readonly kind: AnomalyKind;
  readonly instances: readonly Judged[];
  /** The instance to tell of: the first broken promise that matches no known flaw, or else the first broken promise, the first that is undecided, or the first of all. */
  readonly example: Judged;
}

export interface Judgement {
  readonly anomalies: readonly AnomalyGroup[];
  readonly delivery: Deliveries;
  readonly fates: Fates;
  /** For the causes of what is no anomaly. */
  readonly judge: Judge;
}

export function isUnattributed(judged: Judged): boolean {
  return isBroken(judged) && judged.flaw === undefined;
}

export function flawsOf(instances: readonly Judged[]): FlawId[] {
  return [...new Set(instances.flatMap(({ flaw }) => flaw ?? []))];
}

export function judgeRun(history: History, terms: Terms): Judgement {
  const { instances, delivery, fates } = detect(history, terms);
  const judge = new Judge(history, terms, instances);
  const anomalies = ANOMALY_KINDS.flatMap((kind) => {
    const judged = judge
      .instancesOf(kind)
      .map((instance): Judged => ({ instance, ...judge.rulingOn(instance), flaw: flawBehind(instance, judge) }));
    const example =
      judged.find(isUnattributed) ??
      judged.find(isBroken) ??
      judged.find(({ doubt }) => doubt !== undefined) ??
      judged[0];
    return example === undefined ? [] : [{ kind, instances: judged, example }];
  });
  return { anomalies, delivery, fates, judge };
}

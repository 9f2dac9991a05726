// The third step: find the known flaw behind one instance of a broken promise. It changes no ruling.

import type { AnomalyInstance } from "../detect/instances.ts";
import type { Judge } from "../judge/judge.ts";
import { isBroken } from "../judge/ruling.ts";
import { FLAW_IDS, type FlawId, KNOWN_FLAWS } from "./known-flaws.ts";

/** A consequence has the flaw of the instance that it follows. */
export function flawBehind(instance: AnomalyInstance, judge: Judge): FlawId | undefined {
  const ruling = judge.rulingOn(instance);
  if (!isBroken(ruling)) return undefined;
  if (ruling.follows !== undefined) return flawBehind(ruling.follows, judge);
  return FLAW_IDS.find(
    (id) => !judge.terms.curedFlaws.includes(id) && KNOWN_FLAWS[id].rules.some((rule) => rule(instance, ruling, judge)),
  );
}

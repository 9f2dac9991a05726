// One behaviour that differs between releases.

import type { Release } from "./releases.ts";

export interface SwitchInfo {
  /** The KIP or ticket that brought the behaviour in. */
  readonly origin: string;
  /** The first Kafka version that has it. */
  readonly since: string;
  /** Later release lines that lack it: a back-port passed them over, or they had a regression. */
  readonly except?: readonly Release[];
  /** The first version that has it no more. */
  readonly until?: string;
  /** What happens when it is on. */
  readonly effect: string;
  /** Switches that it builds on. */
  readonly needs: readonly string[];
}

export function from(since: string, origin: string, effect: string, ...needs: string[]): SwitchInfo {
  return { since, origin, effect, needs };
}

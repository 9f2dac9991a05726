// The kinds of fault, and what the judge and the narrator know of one.

import type { ApiName } from "../../model/protocol/messages.ts";

/** The host of the applications' database. */
export const DATABASE_HOST = "database";

export const PROCESS_FAULTS = [
  "stop",
  "kill",
  "power-loss",
  "wipe",
  "disk-failure",
  "destroy",
  "pause",
  "slow-disk",
] as const;
export const NETWORK_FAULTS = ["partition", "slow-network", "disconnect", "delay"] as const;
export const CONSUMER_ACTIONS = ["pause-reading", "seek"] as const;
export const OPERATOR_ACTIONS = [
  "create-topic",
  "delete-topic",
  "add-partitions",
  "reassign",
  "decommission",
  "elect-preferred",
  "elect-unclean",
  "move-controller",
  "set-config",
  "set-feature",
] as const;
/** These restart servers one at a time. */
export const ROLLS = ["rolling-restart", "upgrade"] as const;

export type ProcessFault = (typeof PROCESS_FAULTS)[number];
export type NetworkFault = (typeof NETWORK_FAULTS)[number];
export type OperatorAction = (typeof OPERATOR_ACTIONS)[number];
export type ConsumerAction = (typeof CONSUMER_ACTIONS)[number];
export type FaultKind = ProcessFault | NetworkFault | ConsumerAction | OperatorAction | (typeof ROLLS)[number];

export interface FaultDescription {
  readonly do: FaultKind;
  /** Set if it waited for an event. */
  readonly when?: unknown;
  /** For a network fault, the other end. By default, everything else. */
  readonly from?: string | readonly string[];
  /** As the target sees it. */
  readonly direction?: "both" | "inbound" | "outbound";
  readonly requests?: readonly ApiName[];
  readonly responses?: readonly ApiName[];
  readonly to?: "beginning" | "end" | number;
  readonly topic?: string;
  readonly partition?: string;
  readonly partitions?: number;
  readonly replicas?: number | readonly number[] | readonly (readonly number[])[];
  /** The replicas that each of several partitions is to have. */
  readonly assignments?: Readonly<Record<string, readonly number[]>>;
  /** The most that each broker may send or take for a reassignment, such as `10MB/s`. */
  readonly throttle?: string;
  readonly config?: Readonly<Record<string, string | number | boolean>>;
  /** The keys whose stored values are deleted. */
  readonly unset?: string | readonly string[];
  readonly release?: string;
  readonly feature?: string;
  readonly level?: string | number;
}

export function isOneOf<Word extends string>(word: string, words: readonly Word[]): word is Word {
  return (words as readonly string[]).includes(word);
}

// What every reader makes of a file, whatever its format.

import type { Scope } from "../../model/config/kafka-keys.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import type { CommitMode } from "../../scenarios/schema/scenario.ts";

export const CLIENTS = ["java", "librdkafka"] as const;
export type Client = (typeof CLIENTS)[number];

/** A topic's own factor, which is not one of its config keys. */
export const REPLICATION_FACTOR = "replication.factor";
export const PARTITIONS = "partitions";

export interface ConfigFile {
  readonly name: string;
  readonly text: string;
}

export interface Place {
  readonly file: string;
  readonly line: number;
}

/** Puts `text` in place of a range of a file's characters. */
export interface Edit {
  readonly file: string;
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export type Pair = readonly [key: string, value: string];

/** One setting, under Kafka's own name for it. */
export interface Entry {
  readonly key: string;
  readonly value: string;
  /** Undefined if it is not written anywhere. `origin` then says whose default it is. */
  readonly place?: Place | undefined;
  readonly origin?: string | undefined;
  readonly rewrite?: ((value: string) => Edit) | undefined;
}

/** The settings of one broker, topic, producer or consumer. Of two entries for a key, the later wins. */
export interface Section {
  readonly scope: Scope;
  readonly name: string;
  /** Undefined if no file describes it. */
  readonly place?: Place | undefined;
  readonly entries: readonly Entry[];
  /** Keys that are written, with a placeholder that has no value. */
  readonly blanks?: readonly Entry[] | undefined;
  /** Its entries include what a topic inherits, unless that is the default. */
  readonly listsInherited?: boolean | undefined;
  readonly client?: Client | undefined;
  /** When the application commits, if the file says. */
  readonly commit?: Fact<CommitMode> | undefined;
  /** It describes a running cluster, so it outranks files, and is changed by a command. */
  readonly isLive?: boolean | undefined;
  /** It is for every broker. */
  readonly isClusterWide?: boolean | undefined;
  readonly add?: ((pairs: readonly Pair[]) => Edit) | undefined;
}

export interface Fact<T> {
  readonly value: T;
  readonly place: Place;
}

export interface Facts {
  readonly version?: Fact<string> | undefined;
  readonly usesZooKeeper?: Fact<boolean> | undefined;
  readonly brokers?: Fact<number> | undefined;
  /** There are at least so many. */
  readonly brokersSeen?: Fact<number> | undefined;
  /** How many of the brokers are KRaft's controllers too. */
  readonly combinedNodes?: Fact<number> | undefined;
}

export interface Trap {
  readonly kind: "misspelt" | "wrong-file" | "no-effect" | "idempotence-off" | "disagreement" | "weak" | "not-read";
  readonly message: string;
  /** `file:line`, or `default`. */
  readonly source: string;
}

export interface Assumption {
  readonly message: string;
  /** The flag that changes it. */
  readonly flag?: string | undefined;
}

export interface Reading {
  readonly sections: readonly Section[];
  readonly facts?: Facts;
  readonly traps?: readonly Trap[];
  readonly assumptions?: readonly Assumption[];
}

export interface ReadOptions {
  readonly client?: Client | undefined;
  /** The active profiles, of Spring or of Compose. */
  readonly profiles?: readonly string[] | undefined;
  /** Values for placeholders. The real environment is never read. */
  readonly env?: Readonly<Record<string, string>> | undefined;
}

export function sourceOf(place: Place | undefined): string {
  return place === undefined ? "default" : `${place.file}:${place.line}`;
}

export function trapAt(place: Place | undefined, kind: Trap["kind"], message: string): Trap {
  return { kind, message, source: sourceOf(place) };
}

export function refusalAt(place: Place | undefined, message: string): ScenarioError {
  return new ScenarioError([{ path: [], message, line: place?.line }], place?.file);
}

export function entryOf({ entries }: Section, key: string): Entry | undefined {
  return entries.findLast((entry) => entry.key === key);
}

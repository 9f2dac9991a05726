// A scenario as plain data: the shape of a scenario file. docs/scenario-files.md describes each field.

import type { UnusualChoice } from "../../model/buggify/choices.ts";
import type { Mode, Release } from "../../model/config/releases.ts";
import type { Switches, SwitchName } from "../../model/config/switches.ts";
import type { Codec } from "../../model/protocol/records.ts";
import type { PowerLossDamage } from "../../sim/disk.ts";
import type { AnomalyKind } from "../../spec/detect/instances.ts";
import type { FaultDescription } from "../../spec/history/faults.ts";
import type { Category } from "./category.ts";
import type { TriggerName } from "./triggers.ts";

/** The version of the scenario file format. */
export const SCENARIO_FORMAT = 1;

/** A number and a unit, such as `500ms`, `10s` or `2d`. */
export type Duration = string;

/** A number and a unit, such as `10MB/s`. */
export type Bandwidth = string;

/** A number and a unit, such as `512MB` or `8GiB`. */
export type Size = string;

/** Kafka's config keys and their values. */
export type Config = Readonly<Record<string, string | number | boolean>>;

/** `broker-2`, a client's name, `leader(orders-0)`, `controller` and so on; or a list of them. */
export type Targets = string | readonly string[];

export interface ControllerSpec {
  readonly rack?: string;
  /** By default, the scenario's. */
  readonly release?: Release;
  readonly config?: Config;
}

export interface BrokerDiskSpec {
  readonly size?: Size;
  /** Whenever the broker's process ends, it comes back with an empty disk. */
  readonly ephemeral?: boolean;
}

export interface BrokerSpec extends ControllerSpec {
  readonly id: number;
  readonly disk?: BrokerDiskSpec;
  /** It is not running at time 0, and starts at healing. */
  readonly down?: boolean;
}

export interface TopicSpec {
  readonly partitions?: number;
  /** The replication factor, or each partition's brokers with the preferred leader first. */
  readonly replicas?: number | readonly (readonly number[])[];
  /** By partition index, the replicas that are in sync at time 0. The others stay out of sync until healing. */
  readonly isr?: Readonly<Record<number, readonly number[]>>;
  readonly config?: Config;
}

export interface Configured {
  readonly config?: Config;
  /** Keys that go to Kafka exactly as typed. Like Kafka, the model ignores one that it does not know. */
  readonly uncheckedConfig?: Config;
}

export interface ClientSpec extends Configured {
  /** That of its Java client, which also decides its defaults. By default, the scenario's. */
  readonly release?: Release;
}

export interface ProducerSpec extends ClientSpec {
  /** With several, it sends to each in turn. */
  readonly topic: string | readonly string[];
  readonly instances?: number;
  /** Records a second, from each instance. */
  readonly rate?: number;
  /** The most records to send. */
  readonly records?: number;
  readonly start?: Duration;
  /** How many keys to cycle through, or the keys themselves. */
  readonly keys?: number | readonly string[];
  /** With `all`, it sends to every partition of its topics in turn. */
  readonly partition?: number | "all";
  readonly valueBytes?: number;
  /** Every so many records, one has no value. */
  readonly tombstoneEvery?: number;
  /** Whether, after a restart, it sends again what it had not seen succeed. */
  readonly resend?: boolean;
  /** For a producer with a `transactional.id`: how many records go in each, and how often it aborts one by choice. */
  readonly transaction?: { readonly records?: number; readonly abortEvery?: number };
}

export const COMMIT_MODES = [
  "auto",
  "background",
  "background-stored",
  "sync",
  "async",
  "async-sync-on-close",
  "per-record",
  "before",
  "finished",
  "none",
] as const;
export const SINKS = ["plain", "unique-key", "with-offsets"] as const;
export const POOL_STORES = ["memory", "disk"] as const;
export const OFFSET_SENDERS = ["group-metadata", "group-id"] as const;

export type CommitMode = (typeof COMMIT_MODES)[number];
export type Sink = (typeof SINKS)[number];

/** Where a read-process-write worker sends a record for each one that it reads. */
export interface OutputSpec {
  readonly topic: string;
  /** What it passes to `sendOffsetsToTransaction`. */
  readonly sendOffsets?: (typeof OFFSET_SENDERS)[number];
  /** Its producer's config. */
  readonly config?: Config;
}

/** Threads that process records while the consumer goes on polling. */
export interface PoolSpec {
  readonly threads?: number;
  /** It pauses its partitions when this many records are waiting. */
  readonly queue?: number;
  /** Where they wait. */
  readonly store?: (typeof POOL_STORES)[number];
}

export interface ConsumerSpec extends ClientSpec {
  readonly topic: string | readonly string[];
  readonly instances?: number;
  readonly commit?: CommitMode;
  /** How it stores each record in the simulated database. */
  readonly sink?: Sink;
  readonly output?: OutputSpec;
  readonly start?: Duration;
  readonly seek?: "beginning" | "end";
  /** How long the application spends on each record. */
  readonly processingTime?: Duration;
  /** It processes no record sooner than this after its timestamp. */
  readonly delay?: Duration;
  readonly pool?: PoolSpec;
  readonly endOffsetsEvery?: Duration;
}

export interface CodecSpec {
  readonly ratio?: number;
  readonly compress?: Bandwidth;
  readonly decompress?: Bandwidth;
}

/** What work costs. docs/capacity.md has the defaults. */
export interface CapacitySpec {
  readonly cores?: number;
  readonly perMessage?: Duration;
  readonly perRequest?: Duration;
  readonly perPartition?: Duration;
  readonly perRecord?: Duration;
  readonly copy?: Bandwidth;
  readonly tls?: Bandwidth;
  readonly seek?: Duration;
  readonly transfer?: Bandwidth;
  readonly pageCache?: Size;
  readonly codecs?: Readonly<Partial<Record<Codec, CodecSpec>>>;
}

/** A look at one of a topic, a group or a partition's replica. It does not change the run. */
export interface InspectionSpec {
  /** By default, the end of the run. */
  readonly at?: Duration;
  readonly topic?: string;
  readonly group?: string;
  readonly partition?: string;
  /** Whose replica, if not the leader's. */
  readonly broker?: number;
  /** An offset to look up in it. */
  readonly offset?: number;
}

export interface TriggerSpec {
  readonly event: TriggerName;
  /** Only an event about one of these nodes counts. */
  readonly node?: Targets;
  readonly partition?: string;
  readonly nth?: number;
}

export type Trigger = TriggerName | TriggerSpec;

export interface FaultSpec extends FaultDescription {
  /** When it fires; or, with `when`, when it starts to wait. By default, the scenario's `warmUp`. */
  readonly at?: Duration;
  readonly when?: Trigger;
  readonly after?: Duration;
  readonly for?: Duration;
  readonly until?: Trigger;
  /** It may rightly never fire. Any other fault that never fires leaves the run undecided. */
  readonly optional?: boolean;
  readonly target?: Targets;
  readonly by?: Duration;
  readonly bandwidth?: Bandwidth;
  /** A delay holds only this many messages on each path. */
  readonly count?: number;
  /** How long a rolling restart keeps each node down. */
  readonly downtime?: Duration;
  readonly loses?: PowerLossDamage;
  readonly release?: Release;
  readonly mode?: Mode;
}

export interface Scenario extends Configured {
  readonly format?: typeof SCENARIO_FORMAT;
  readonly title?: string;
  readonly description?: string;
  readonly source?: string;
  /** Of the first anomaly in `expect`. */
  readonly category?: Category;
  readonly release: Release;
  /** By default KRaft, from 3.3. */
  readonly mode?: Mode;
  readonly switches?: Partial<Switches>;
  readonly seed?: number;
  /** Legal but unusual choices that Kafka makes now and then in this run, such as a short fetch. */
  readonly buggify?: readonly UnusualChoice[];
  readonly duration?: Duration;
  /** The time of a fault that has no `at`. */
  readonly warmUp?: Duration;
  readonly settle?: Duration;
  readonly maxOutage?: Duration;
  /** False simulates every heartbeat and empty fetch of a long idle stretch. */
  readonly skipIdle?: boolean;
  readonly maxEvents?: number;
  readonly brokers?: number | readonly BrokerSpec[];
  /** The broker that starts first, and so becomes the first controller. */
  readonly controller?: string;
  /** KRaft's voters: so many dedicated controllers, or a list of those and of the ids of brokers that are controllers too. */
  readonly controllers?: number | readonly (ControllerSpec | number)[];
  /** A KRaft cluster's levels at the start, by feature. By default, those of a new cluster of its oldest release. */
  readonly features?: Readonly<Record<string, string | number>>;
  readonly zookeeper?: { readonly tickTime?: Duration };
  readonly network?: { readonly latency?: Duration; readonly jitter?: Duration; readonly bandwidth?: Bandwidth };
  readonly disk?: BrokerDiskSpec & {
    readonly fsync?: Duration;
    readonly writebackAfter?: Duration;
    readonly writebackEvery?: Duration;
  };
  /** Makes requests, copying, compression and disk access take time. */
  readonly capacity?: boolean | CapacitySpec;
  readonly topics: Readonly<Record<string, TopicSpec>>;
  readonly producers?: Readonly<Record<string, ProducerSpec>>;
  readonly consumers?: Readonly<Record<string, ConsumerSpec>>;
  readonly faults?: readonly FaultSpec[];
  readonly inspect?: readonly InspectionSpec[];
  /** A fault does not fire if more brokers than this would then be faulty or still recovering. */
  readonly maxFaultyBrokers?: number;
  /** The anomalies that are no surprise. In the catalogue, the first is the entry's own. */
  readonly expect?: readonly AnomalyKind[];
  /** For a bug: the first release here without it, and the switch that stands for its fix. */
  readonly fixedIn?: Release;
  readonly fixedBy?: SwitchName;
  /** Other fixes in that release, which hide the bug even without its own. */
  readonly maskedBy?: readonly SwitchName[];
  /** For a failure by design: the settings that avoid it. */
  readonly safeConfig?: Config;
  /** What a run of this file gave when it was saved. */
  readonly recorded?: { readonly version: string; readonly digest: string };
}

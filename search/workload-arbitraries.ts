// The applications of a generated scenario. Whatever is written is read by someone, since only a reader shows some bugs.

import { isAtLeast, type Release } from "../model/config/releases.ts";
import { COMMIT_TRAITS } from "../scenarios/plan/commit-modes.ts";
import {
  COMMIT_MODES,
  type Config,
  type ConsumerSpec,
  OFFSET_SENDERS,
  POOL_STORES,
  type ProducerSpec,
  SINKS,
} from "../scenarios/schema/scenario.ts";
import { durationText } from "../scenarios/schema/units.ts";
import { MS } from "../sim/time.ts";
import { hasTransactions, membership, plainWriting, reading, transactionalWriting } from "./client-arbitraries.ts";
import { defined } from "./dice.ts";
import { givesUp, type Setting, sometimesTime } from "./setting.ts";
import { canRetainAtOnce } from "./topic-arbitraries.ts";

/** A reader with this start comes when the load ends, whenever that is, and so reads what the faults have left. */
const AT_THE_END = "1d";

const PRODUCER_NAMES = ["shop", "kiosk", "agent"];

export interface Applications {
  readonly partitionCounts: Readonly<Record<string, number>>;
  readonly producers: Readonly<Record<string, ProducerSpec>>;
  readonly consumers: Readonly<Record<string, ConsumerSpec>>;
}

export interface WorkloadSetting extends Setting {
  /** A compacted topic demands them. */
  readonly needsKeys: boolean;
  /** That of the clients that are older than the servers, if some are. */
  readonly clientRelease: Release | undefined;
}

export function applications(setting: WorkloadSetting): Applications {
  const { dice } = setting;
  const transactions = Number(hasTransactions(setting));
  // Where retention can be made to start at once, only a group's offsets still take minutes to expire.
  const isSlowForOffsets = setting.pace > 1 && canRetainAtOnce(setting);
  const { transactional, isGrouped, relay } = dice.weighted<Shape>(
    [setting.brokerIds.length > 2 ? 42 : 6, { transactional: 0, isGrouped: false }],
    [isSlowForOffsets ? 300 : 24, { transactional: 0, isGrouped: true }],
    [11 * transactions, { transactional: 1, isGrouped: false }],
    [11 * transactions, { transactional: 2, isGrouped: false }],
    [transactions, { transactional: 3, isGrouped: false }],
    [2 * transactions, { transactional: 1, isGrouped: true }],
    [10 * transactions, { transactional: 0, isGrouped: true, relay: "transactional" }],
    [transactions, { transactional: 1, isGrouped: true, relay: "transactional" }],
    [2, { transactional: 0, isGrouped: true, relay: "plain" }],
  );
  const isSpread = isGrouped || transactional > 0;
  const inputs: Record<string, number> = {
    orders: isSpread ? dice.weighted([6, 1], [11, 2], [3, 3]) : dice.weighted([15, 1], [4, 2], [1, 3]),
    ...(dice.chance(4) && { refunds: 1 }),
  };
  const topics = Object.keys(inputs);
  const plainCount = transactional > 0 ? Number(dice.chance(20)) : dice.chance(isGrouped ? 10 : 35) ? 2 : 1;
  const names = PRODUCER_NAMES.slice(0, transactional + plainCount);
  // What a record costs grows with what is done to it, so a busier scenario sends fewer.
  const share = 1 / (names.length * (relay === undefined ? 1 : 2));
  const producers = names.map((name, index) => [
    name,
    ofSomeRelease(setting, (own) =>
      producer(own, name, inputs, { isTransactional: index < transactional, share, index }),
    ),
  ]);
  const readers = isGrouped
    ? group(setting, topics, transactional > 0, relay)
    : { billing: loneReader(setting, topics, transactional > 0, 15) };
  const audited = relay === undefined ? topics : ["invoices"];
  const isAudited = relay !== undefined || dice.chance(transactional > 0 ? 60 : 25);
  const hasAborts = relay === undefined ? transactional > 0 : relay === "transactional";
  return {
    partitionCounts: { ...inputs, ...(relay && { invoices: dice.oneOf(1, 1, 1, 2) }) },
    producers: Object.fromEntries(producers),
    consumers: { ...readers, ...(isAudited && { ledger: loneReader(setting, audited, hasAborts, 75) }) },
  };
}

interface Shape {
  /** How many of its producers are. */
  readonly transactional: number;
  readonly isGrouped: boolean;
  /** How its group writes what it reads to another topic, if it does. */
  readonly relay?: "plain" | "transactional";
}

function ofSomeRelease<Spec>(setting: WorkloadSetting, spec: (own: WorkloadSetting) => Spec): Spec {
  const release = setting.clientRelease;
  return release === undefined || setting.dice.chance(25)
    ? spec(setting)
    : { ...spec({ ...setting, release }), release };
}

function topicField(topics: readonly string[]): string | readonly string[] {
  return topics.length > 1 ? topics : (topics[0] as string);
}

function producer(
  setting: WorkloadSetting,
  name: string,
  partitionCounts: Readonly<Record<string, number>>,
  { isTransactional, share, index }: { isTransactional: boolean; share: number; index: number },
): ProducerSpec {
  const { dice, pace, leastLoadMs, needsKeys } = setting;
  const config = isTransactional ? transactionalWriting(setting, name) : plainWriting(setting);
  // The first mostly goes on through the faults. Another may send a burst, which puts many batches in flight at once.
  const isBurst = dice.chance(index === 0 ? 5 : 35);
  const steadyRate =
    pace > 1 ? dice.oneOf(0.01, 0.0125, 0.015, 0.05, 0.1) : Math.max(1, share * dice.oneOf(1, 1, 2, 2, 2, 4));
  const rate = isBurst ? dice.oneOf(20, 1000) : steadyRate;
  const records = isBurst ? dice.oneOf(3, 4, 7) : dice.sometimes(index === 0 ? 15 : 30, 2, 3, 6);
  const startMs = isBurst || dice.chance(35) ? 100 * dice.integer(1, leastLoadMs / (isBurst ? 125 : 400)) : 0;
  const leastCount = Math.min(records ?? Number.POSITIVE_INFINITY, (rate * (leastLoadMs - startMs)) / 1000);
  const partitionCount = Object.values(partitionCounts).reduce((sum, count) => sum + count);
  const reachesAll = leastCount >= partitionCount;
  // A transaction is open for at most half of its timeout.
  const mostRecords = 1 + Math.floor((rate * Number(config["transaction.timeout.ms"])) / 2000);
  return defined({
    topic: topicField(Object.keys(partitionCounts).slice(0, reachesAll ? undefined : 1)),
    instances: dice.sometimes(share === 1 ? 5 : 0, 2),
    rate,
    records,
    start: startMs > 0 ? durationText(startMs * MS) : undefined,
    // A key of its own is overwritten by nobody else.
    keys: needsKeys || dice.chance(60) ? dice.oneOf<number | string[]>(2, 5, 5, 50, [name]) : undefined,
    partition: dice.sometimes<number | "all">(partitionCount > 1 && reachesAll ? 45 : 0, "all", "all", "all", 0),
    valueBytes: dice.sometimes(25, 600),
    tombstoneEvery: dice.sometimes(needsKeys ? 30 : 2, 3, 4),
    resend: dice.sometimes(setting.isLax ? 30 : 3, true),
    transaction: isTransactional
      ? defined({
          records: Math.min(mostRecords, dice.oneOf(1, 2, 2, 2, 3, 3, 4)),
          abortEvery: dice.sometimes(85, 2, 2, 2, 3),
        })
      : undefined,
    config,
  });
}

/** When a reader starts, and how it lags. */
function consumer(setting: Setting, topics: readonly string[], config: Config): ConsumerSpec {
  const { dice, leastLoadMs } = setting;
  // A slow member must still poll in time.
  const isSlow = dice.chance(10);
  return defined({
    topic: topicField(topics),
    start: dice.chance(30) ? durationText(100 * MS * dice.integer(1, leastLoadMs / 125)) : undefined,
    processingTime: isSlow ? sometimesTime(setting, 100, 150, 300) : dice.sometimes(25, "5ms", "50ms"),
    delay: sometimesTime(setting, 3, 300, 1000),
    config: isSlow && "max.poll.interval.ms" in config ? { ...config, "max.poll.records": 2 } : config,
  });
}

function loneReader(
  setting: WorkloadSetting,
  topics: readonly string[],
  readsTransactions: boolean,
  latePercent: number,
): ConsumerSpec {
  const { dice } = setting;
  return ofSomeRelease(setting, (own) => {
    const spec = consumer(own, topics, reading(own, readsTransactions));
    if (dice.chance(latePercent))
      return { ...spec, start: AT_THE_END, config: { ...spec.config, "auto.offset.reset": "earliest" } };
    return defined({
      ...spec,
      seek: dice.sometimes(3, "beginning", "end"),
      sink: dice.sometimes(5, "with-offsets", "unique-key"),
      endOffsetsEvery: sometimesTime(setting, 50, 300, 500),
    });
  });
}

/** Members of two applications come at different times, and may subscribe to different topics. */
function group(
  setting: WorkloadSetting,
  topics: readonly string[],
  readsTransactions: boolean,
  relay: Shape["relay"],
): Record<string, ConsumerSpec> {
  const { dice, oldest } = setting;
  const release = dice.sometimes(75, setting.clientRelease);
  const own = { ...setting, release: release ?? setting.release };
  const shared = { ...reading(own, readsTransactions), ...membership(own, "billing") };
  const isStatic = isAtLeast(oldest, "2.3") && dice.chance(35);
  const work = relay === "transactional" ? {} : processing(setting, relay === "plain");
  const member = (name: string, subscribed: readonly string[], instances: number | undefined): ConsumerSpec =>
    defined({
      ...consumer(own, subscribed, isStatic ? { ...shared, "group.instance.id": name } : shared),
      ...work,
      release,
      instances,
      endOffsetsEvery: sometimesTime(setting, 5, 500),
      output: relay && output(own, relay, name),
    });
  const [first, second] = dice.weighted<readonly [number | undefined, boolean]>(
    [5, [undefined, false]],
    [6, [2, false]],
    [6, [undefined, true]],
    [1, [3, false]],
    [2, [2, true]],
  );
  const billing = member("billing", topics, first);
  if (!second) return { billing };
  const start = durationText(100 * MS * dice.integer(5, setting.leastLoadMs / 125));
  return { billing, relief: { ...member("relief", topics.slice(0, dice.oneOf(1, 2)), undefined), start } };
}

function output(setting: Setting, relay: NonNullable<Shape["relay"]>, name: string): ConsumerSpec["output"] {
  if (relay === "plain") return { topic: "invoices", config: plainWriting(setting) };
  // A broker from before 2.5 refuses a group's metadata.
  const isRefused = isAtLeast(setting.release, "2.5") && !isAtLeast(setting.oldest, "2.5");
  return defined({
    topic: "invoices",
    sendOffsets: isRefused ? "group-id" : givesUp(setting, 40) ? setting.dice.oneOf(...OFFSET_SENDERS) : undefined,
    config: transactionalWriting(setting, `invoicing-${name}`),
  });
}

/** How a group's members commit, and what they do with a record. A sink shows a record that is processed twice. */
function processing(setting: Setting, isRelay: boolean): Pick<ConsumerSpec, "commit" | "pool" | "sink"> {
  const { dice } = setting;
  const modes = COMMIT_MODES.filter((mode) => !isRelay || COMMIT_TRAITS[mode].auto !== "in-background");
  const commit = dice.oneOf(...modes, "auto", "auto", "sync", "sync", "sync", "async", "per-record");
  const { pool } = COMMIT_TRAITS[commit];
  // With any other way of committing, a pool may skip records.
  const isPooled = pool === "needed" || (pool === "allowed" && givesUp(setting, 25));
  const sinks = SINKS.filter((sink) => !isPooled || sink !== "with-offsets");
  return defined({
    commit,
    pool: isPooled
      ? defined({ threads: dice.oneOf(1, 2), queue: dice.sometimes(50, 2), store: dice.sometimes(50, ...POOL_STORES) })
      : undefined,
    sink: dice.sometimes(isRelay ? 0 : 55, ...sinks, "plain"),
  });
}

// The one schema for scenarios, whether they come from YAML, JSON or code. It checks each value by
// itself; `plan/` checks that they fit together.

import { z } from "zod";
import { UNUSUAL_CHOICE_NAMES } from "../../model/buggify/choices.ts";
import { FEATURE_NAMES } from "../../model/config/cluster-levels.ts";
import { isProposed, SWITCH_NAMES, type Switches } from "../../model/config/switches.ts";
import { ANOMALY_KINDS } from "../../spec/detect/instances.ts";
import { capacitySchema } from "./capacity-schema.ts";
import { CATEGORIES } from "./category.ts";
import { configOf, SCOPES, uncheckedConfig } from "./config-schema.ts";
import { ScenarioError } from "./errors.ts";
import {
  assignment,
  brokerId,
  brokerIds,
  faultSchema,
  logEnd,
  offset,
  partitionCount,
  replicationFactor,
} from "./fault-schema.ts";
import { LIMITS } from "./limits.ts";
import { modeSchema, releaseSchema } from "./release-schema.ts";
import {
  type BrokerSpec,
  COMMIT_MODES,
  type ControllerSpec,
  type InspectionSpec,
  OFFSET_SENDERS,
  POOL_STORES,
  SCENARIO_FORMAT,
  type Scenario,
  SINKS,
} from "./scenario.ts";
import { quoted, unknownWord } from "./spelling.ts";
import {
  bandwidth,
  byPartitionIndex,
  byShape,
  duration,
  fields,
  isMap,
  keyedByWords,
  list,
  named,
  onOrOff,
  Refusal,
  scalar,
  size,
  text,
  wholeNumber,
  word,
  words,
} from "./values.ts";

export const seedSchema: z.ZodType<number> = wholeNumber(-Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);

export const switchesSchema: z.ZodType<Partial<Switches>> = keyedByWords(
  SWITCH_NAMES,
  (key) => unknownWord("switch", key, SWITCH_NAMES),
  z.record(z.string(), onOrOff),
);

const format = scalar<typeof SCENARIO_FORMAT>("a format version", (value) =>
  Number(value) === SCENARIO_FORMAT
    ? SCENARIO_FORMAT
    : new Refusal(`this version of highwater reads format ${SCENARIO_FORMAT}, not ${quoted(value)}`),
);

const brokerConfig = configOf("broker");
const brokerCount = wholeNumber(1, LIMITS.brokers);
const serverShape = { rack: text.optional(), release: releaseSchema.optional(), config: brokerConfig.optional() };
const diskShape = { size: size.optional(), ephemeral: onOrOff.optional() };
const broker = fields({ id: brokerId, ...serverShape, disk: fields(diskShape).optional(), down: onOrOff.optional() });
const brokerList = list(broker, LIMITS.brokers, "brokers");
const voterCount = wholeNumber(1, LIMITS.controllers);
const dedicatedController = fields(serverShape);
const voter = byShape<ControllerSpec | number>((value) => (isMap(value) ? dedicatedController : brokerId));
const voterList = list(voter, LIMITS.controllers, "controllers");

const topic = fields({
  partitions: partitionCount.optional(),
  replicas: byShape<number | number[][]>((value) => (Array.isArray(value) ? assignment : replicationFactor)).optional(),
  isr: byPartitionIndex(brokerIds).optional(),
  config: configOf("topic").optional(),
});

const rate = scalar("a number of records a second, above 0 and at most 1000000", (value) => {
  const number = /^\d*\.?\d+(e[+-]?\d+)?$/i.test(value) ? Number(value) : Number.NaN;
  return number > 0 && number <= 1_000_000 ? number : undefined;
});
const keyList = list(text, LIMITS.partitions, "keys");

const instances = wholeNumber(1, LIMITS.clients);
const recordCount = wholeNumber(1, LIMITS.records);

const topicNames = words(text).transform((topics) => (topics.length === 1 ? (topics[0] as string) : topics));
const partitionChoice = scalar<number | "all">(`"all" or a whole number from 0 to ${LIMITS.partitions}`, (value) =>
  /^all$/i.test(value) ? "all" : wholeNumber(0, LIMITS.partitions).safeParse(value).data,
);

const producer = fields({
  topic: topicNames,
  release: releaseSchema.optional(),
  instances: instances.optional(),
  rate: rate.optional(),
  records: wholeNumber(0, LIMITS.records).optional(),
  start: duration(0).optional(),
  keys: byShape<number | string[]>((value) => (Array.isArray(value) ? keyList : recordCount)).optional(),
  partition: partitionChoice.optional(),
  valueBytes: wholeNumber(1, LIMITS.valueBytes).optional(),
  tombstoneEvery: recordCount.optional(),
  resend: onOrOff.optional(),
  transaction: fields({ records: recordCount.optional(), abortEvery: recordCount.optional() }).optional(),
  config: configOf("producer").optional(),
  uncheckedConfig: uncheckedConfig.optional(),
});

const output = fields({
  topic: text,
  sendOffsets: word("way to name the group", OFFSET_SENDERS).optional(),
  config: configOf("producer").optional(),
});

const consumer = fields({
  topic: topicNames,
  release: releaseSchema.optional(),
  instances: instances.optional(),
  commit: word("commit mode", COMMIT_MODES).optional(),
  sink: word("sink", SINKS).optional(),
  output: output.optional(),
  start: duration(0).optional(),
  seek: logEnd.optional(),
  processingTime: duration(0).optional(),
  delay: duration(0).optional(),
  pool: fields({
    threads: wholeNumber(1, LIMITS.threads).optional(),
    queue: recordCount.optional(),
    store: word("place to queue records", POOL_STORES).optional(),
  }).optional(),
  endOffsetsEvery: duration(1).optional(),
  config: configOf("consumer").optional(),
  uncheckedConfig: uncheckedConfig.optional(),
});

const inspectionSchema: z.ZodType<InspectionSpec> = fields({
  at: duration(0).optional(),
  topic: text.optional(),
  group: text.optional(),
  partition: text.optional(),
  broker: z
    .preprocess((value) => (typeof value === "string" ? value.replace(/^broker-/i, "") : value), brokerId)
    .optional(),
  offset: offset.optional(),
});

const scenarioShape = {
  format: format.optional(),
  title: text.optional(),
  description: text.optional(),
  source: text.optional(),
  category: word("category", CATEGORIES).optional(),
  release: releaseSchema,
  mode: modeSchema.optional(),
  switches: switchesSchema.optional(),
  seed: seedSchema.optional(),
  buggify: words(word("unusual choice", UNUSUAL_CHOICE_NAMES)).optional(),
  duration: duration(1).optional(),
  warmUp: duration(0).optional(),
  settle: duration(1).optional(),
  maxOutage: duration(1).optional(),
  skipIdle: onOrOff.optional(),
  maxEvents: wholeNumber(1, Number.MAX_SAFE_INTEGER).optional(),
  brokers: byShape<number | BrokerSpec[]>((value) => (Array.isArray(value) ? brokerList : brokerCount)).optional(),
  controller: text.optional(),
  controllers: byShape<Scenario["controllers"]>((value) => (Array.isArray(value) ? voterList : voterCount)).optional(),
  features: keyedByWords(
    FEATURE_NAMES,
    (key) => unknownWord("feature", key, FEATURE_NAMES),
    z.record(z.string(), text),
  ).optional(),
  config: brokerConfig.optional(),
  uncheckedConfig: uncheckedConfig.optional(),
  zookeeper: fields({ tickTime: duration(1).optional() }).optional(),
  network: fields({
    latency: duration(1).optional(),
    jitter: duration(0).optional(),
    bandwidth: bandwidth.optional(),
  }).optional(),
  disk: fields({
    ...diskShape,
    fsync: duration(0).optional(),
    writebackAfter: duration(0).optional(),
    writebackEvery: duration(1).optional(),
  }).optional(),
  capacity: capacitySchema.optional(),
  topics: named(topic),
  producers: named(producer).optional(),
  consumers: named(consumer).optional(),
  faults: list(faultSchema, LIMITS.faults, "faults").optional(),
  inspect: list(inspectionSchema, LIMITS.inspections, "inspections").optional(),
  maxFaultyBrokers: wholeNumber(0, LIMITS.brokers).optional(),
  expect: words(word("anomaly", ANOMALY_KINDS)).optional(),
  fixedIn: releaseSchema.optional(),
  fixedBy: word("switch", SWITCH_NAMES)
    .refine((name) => !isProposed(name), "is a proposed fix, which no release of Kafka has")
    .optional(),
  maskedBy: words(word("switch", SWITCH_NAMES)).optional(),
  safeConfig: configOf(...SCOPES).optional(),
  recorded: fields({ version: text, digest: text }).optional(),
};
const scenarioSchema: z.ZodType<Scenario> = fields(scenarioShape);

export const SCENARIO_FIELDS: readonly string[] = Object.keys(scenarioShape);

/** The schemas of the whole, and of the parts that it picks by their shape and so does not show. */
export const SCHEMAS: Readonly<Record<string, z.ZodType>> = {
  scenario: scenarioSchema,
  broker,
  controller: dedicatedController,
};

/** Applies a schema, and throws ScenarioError for all that it refuses. */
export function validated<T>(schema: z.ZodType<T>, value: unknown, ...prefix: string[]): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new ScenarioError(
    result.error.issues.map(({ path, message }) => ({ path: [...prefix, ...(path as string[])], message })),
  );
}

/** Returns the scenario in canonical form. Doing so twice changes nothing. */
export function canonicalScenario(data: unknown): Scenario {
  return validated(scenarioSchema, data);
}

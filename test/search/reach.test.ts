// The generator reaches all that a scenario can say. The lists come from the schema, so whatever is added to it fails
// here until it is generated, or is listed below with the reason why not.

import fc from "fast-check";
import { expect, test } from "vitest";
import { anyScenario } from "../../cli/library.ts";
import { UNUSUAL_CHOICE_NAMES } from "../../model/buggify/choices.ts";
import { CAPACITY_KEYS, settingsOfScope } from "../../model/config/settings.ts";
import { planOf } from "../../scenarios/plan/plan.ts";
import { PARTITION_ROLES, ROLES } from "../../scenarios/plan/targets.ts";
import { SCOPES } from "../../scenarios/schema/config-schema.ts";
import { faultSchema, takesField, triggerFields } from "../../scenarios/schema/fault-schema.ts";
import { COMMIT_MODES, OFFSET_SENDERS, POOL_STORES, SINKS } from "../../scenarios/schema/scenario.ts";
import { SCHEMAS } from "../../scenarios/schema/schema.ts";
import { TRIGGER_NAMES } from "../../scenarios/schema/triggers.ts";
import {
  CONSUMER_ACTIONS,
  NETWORK_FAULTS,
  OPERATOR_ACTIONS,
  PROCESS_FAULTS,
  ROLLS,
} from "../../spec/history/faults.ts";

// biome-ignore format: a table
const LEFT_OUT = {
  "it describes or reports, and changes no run":
    "format title description source category inspect expect fixedIn fixedBy maskedBy safeConfig recorded recorded.version recorded.digest",
  "it changes only what a run costs": "skipIdle",
  "the search gives it": "switches",
  "it is another way to write what is generated":
    `warmUp uncheckedConfig producers.*.uncheckedConfig consumers.*.uncheckedConfig broker:broker.rack broker:log.roll.hours
    broker:log.roll.jitter.hours broker:log.retention.minutes broker:log.retention.hours`,
  "a shorter wait than the default leaves a run undecided": "settle",
  "it can only repeat the scenario's, since migration is not simulated": "upgrade.mode",
  "only a real service has it": "query",
  "a throttled reassignment sets it":
    `broker:leader.replication.throttled.rate broker:follower.replication.throttled.rate
    topic:leader.replication.throttled.replicas topic:follower.replication.throttled.replicas`,
  "it only refuses a client, a record or a broker's start":
    `broker:group.max.session.timeout.ms broker:transaction.max.timeout.ms broker:initial.broker.registration.timeout.ms
    broker:log.message.timestamp.difference.max.ms broker:log.message.timestamp.before.max.ms
    broker:log.message.timestamp.after.max.ms topic:message.timestamp.difference.max.ms
    topic:message.timestamp.before.max.ms topic:message.timestamp.after.max.ms`,
  "it names a class that changes only a record's bytes":
    "producer:key.serializer producer:value.serializer producer:interceptor.classes",
  "`commit` sets it": "consumer:enable.auto.commit",
};
const EXCUSED = Object.values(LEFT_OUT).flatMap((names) => names.split(/\s+/));

const sample = (options, numRuns) => fc.sample(anyScenario(options), { seed: 1, numRuns });
const newest = sample({}, 4000);
const scenarios = [
  ...newest,
  ...sample({ release: "3.9", mode: "zookeeper" }, 1000),
  ...sample({ release: "0.8.2" }, 500),
];
const faults = scenarios.flatMap((scenario) => scenario.faults);
const listed = (field) => scenarios.flatMap((each) => (Array.isArray(each[field]) ? each[field] : []));
const all = (field) => scenarios.flatMap((each) => Object.values(each[field] ?? {}));
const [producers, consumers] = [all("producers"), all("consumers")];
const missing = (wanted, found) => {
  const seen = new Set([...found, ...EXCUSED]);
  expect(wanted.length).toBeGreaterThan(1);
  return wanted.filter((each) => !seen.has(each));
};

/** The paths of a schema's fields, with `*` for a name of the user's. */
function pathsOf({ def }) {
  if (def.type === "pipe") return [...pathsOf(def.in), ...pathsOf(def.out)];
  if (def.type === "optional") return pathsOf(def.innerType);
  if (def.type === "record") return pathsOf(def.valueType).map((path) => ["*", ...path]);
  return Object.entries(def.shape ?? {}).flatMap(([name, field]) => [
    [name],
    ...pathsOf(field).map((path) => [name, ...path]),
  ]);
}

function has(value, [name, ...rest]) {
  if (name === undefined || value === undefined) return value !== undefined;
  return name === "*" ? Object.values(value).some((each) => has(each, rest)) : has(value[name], rest);
}

const triggers = faults.flatMap(({ when, until }) => [when ?? [], until ?? []].flat());

test.each([
  ["a scenario", SCHEMAS.scenario, scenarios, "consumers.*.pool.store"],
  ["a broker", SCHEMAS.broker, listed("brokers"), "disk.size"],
  ["a controller", SCHEMAS.controller, listed("controllers"), "rack"],
  ["a trigger", triggerFields, triggers, "nth"],
])("every field of %s", (_, schema, values, example) => {
  const names = (paths) => paths.map((path) => path.join("."));
  const paths = pathsOf(schema);
  expect(names(paths)).toContain(example);
  expect(missing(names(paths), names(paths.filter((path) => values.some((each) => has(each, path)))))).toEqual([]);
});

test("every kind of fault, with every field that it takes", () => {
  const kinds = [...PROCESS_FAULTS, ...NETWORK_FAULTS, ...CONSUMER_ACTIONS, ...OPERATOR_ACTIONS, ...ROLLS];
  const fields = pathsOf(faultSchema).flat();
  const wanted = kinds.flatMap((kind) =>
    fields.filter((field) => takesField(kind, field)).map((field) => `${kind}.${field}`),
  );
  const found = faults.flatMap((fault) => Object.keys(fault).map((field) => `${fault.do}.${field}`));
  expect(wanted).toContain("delay.responses");
  expect(missing(wanted, found)).toEqual([]);
});

const targets = faults.flatMap(({ target = [], from = [] }) => [target, from].flat());

test.each([
  ["event", TRIGGER_NAMES, triggers.map((each) => each.event ?? each)],
  ["role", [...ROLES, ...PARTITION_ROLES, "coordinator", "rack"], targets.map((each) => each.split("(")[0])],
  ["commit mode", COMMIT_MODES, consumers.map(({ commit }) => commit)],
  ["sink", SINKS, consumers.map(({ sink }) => sink)],
  ["store of a pool", POOL_STORES, consumers.map(({ pool }) => pool?.store)],
  ["way to send offsets", OFFSET_SENDERS, consumers.map(({ output }) => output?.sendOffsets)],
  ["unusual choice", UNUSUAL_CHOICE_NAMES, newest.flatMap(({ buggify = [] }) => buggify)],
])("every %s", (_, wanted, found) => expect(missing(wanted, found)).toEqual([]));

test.each(SCOPES)("every %s key that the model acts on, but for the costs of the capacity model", (scope) => {
  const holders = { broker: scenarios, topic: all("topics"), producer: producers, consumer: consumers }[scope];
  const named = (keys) => keys.map((key) => `${scope}:${key}`);
  const costs = [...CAPACITY_KEYS, "send.buffer.bytes"];
  const wanted = Object.keys(settingsOfScope(scope)).filter((key) => !costs.includes(key));
  expect(missing(named(wanted), named(holders.flatMap(({ config = {} }) => Object.keys(config))))).toEqual([]);
});

const share = (holds) => newest.filter(holds).length / newest.length;

test("whatever is written is read by someone", () => {
  const unread = scenarios.filter((scenario) => {
    const readers = Object.values(scenario.consumers);
    const written = [...Object.values(scenario.producers), ...readers.flatMap(({ output }) => output ?? [])];
    const read = readers.flatMap(({ topic }) => topic);
    return written.flatMap(({ topic }) => topic).some((topic) => !read.includes(topic));
  });
  expect(unread).toEqual([]);
});

test("most runs promise that no record is lost, repeated or reordered", () => {
  const isStrong = (scenario) => {
    const { producers, brokers } = planOf(scenario, {});
    return (
      brokers.length >= 3 &&
      !brokers[0].config["unclean.leader.election.enable"] &&
      producers.every(({ config }) => config.acks === -1 && (config["enable.idempotence"] || config.retries === 0))
    );
  };
  expect(share(isStrong)).toBeGreaterThan(0.8);
});

test("about half of the runs make unusual choices, and few need what only a simulator has", () => {
  expect(share(({ buggify }) => buggify !== undefined)).toBeGreaterThan(0.35);
  expect(share(({ buggify }) => buggify !== undefined)).toBeLessThan(0.6);
  expect(share((scenario) => /"(size|bandwidth|capacity)":/.test(JSON.stringify(scenario)))).toBeLessThan(0.04);
});

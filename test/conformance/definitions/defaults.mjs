// Compares the model's config keys and defaults with a release's own. `jar-defaults.tsv` keeps the latter for `npm test`.
import { readFileSync } from "node:fs";
import { RELEASES } from "../../../dist/model/config/releases.js";
import { defaultOf, kafkaKeys, releaseHasKey } from "../../../dist/model/config/resolve.js";
import { settingsOfScope } from "../../../dist/model/config/settings.js";
import { pairsOf } from "./oracle.mjs";
import { Tally } from "./tally.mjs";

export const FIXTURE = new URL("../../fixtures/jar-defaults.tsv", import.meta.url);
const SCOPES = ["broker", "topic", "producer", "consumer"];
const ABSENT = "-";

/** What Kafka writes, where the model has another way to say the same. */
const SPELLINGS = {
  "replica.selector.class=null": "LeaderSelector",
  "partition.assignment.strategy=range": "RangeAssignor",
  // A scenario needs no group and names no serializer. Its records are text.
  "group.id=(required)": "null",
  "key.serializer=(required)": "StringSerializer",
  "value.serializer=(required)": "StringSerializer",
};

/** Left unset, these take another key's value. 0.8.2 gives that value as their default. */
const FALLS_BACK_TO = {
  "zookeeper.connection.timeout.ms": "zookeeper.session.timeout.ms",
  "log.flush.interval.ms": "log.flush.scheduler.interval.ms",
};

/** Each modelled key, under its present name and any former one. */
const MODELLED = SCOPES.flatMap((scope) =>
  Object.entries(settingsOfScope(scope)).flatMap(([name, setting]) =>
    [name, ...(setting.formerly ? [setting.formerly] : [])].sort().map((key) => ({ scope, key, setting })),
  ),
);

/** For each scope, a map from key to default. */
export async function definitionsIn(ask) {
  const definitions = {};
  for (const scope of SCOPES) {
    const pairs = [...pairsOf(...(await ask([["defaults", scope]])))];
    definitions[scope] = new Map(pairs.map(([key, text]) => [key, text || "(empty)"]));
  }
  return definitions;
}

/** Every key that either side knows, modelled or not, must be in both or in neither. */
export function compareKeys(release, definitions) {
  const tally = new Tally(release, "keys that exist");
  for (const scope of SCOPES) {
    for (const key of new Set([...kafkaKeys(scope), ...definitions[scope].keys()]))
      tally.expectEqual(`${scope} ${key}`, releaseHasKey(release, scope, key), definitions[scope].has(key));
  }
  return tally;
}

/** A topic has no defaults of its own, so `log-config.mjs` compares what it inherits. */
export function compareDefaults(release, definitions) {
  const tally = new Tally(release, "defaults");
  for (const { scope, key, setting } of MODELLED) {
    const text = definitions[scope].get(key);
    const isInModel = releaseHasKey(release, scope, key);
    if (isInModel !== (text !== undefined)) tally.expectEqual(`${scope} ${key} exists`, isInModel, !isInModel);
    if (!isInModel || text === undefined || scope === "topic") continue;
    const kafka = meaningOf(setting, SPELLINGS[`${key}=${text}`] ?? text);
    const source = kafka !== null && key in FALLS_BACK_TO ? settingsOfScope(scope)[FALLS_BACK_TO[key]] : undefined;
    tally.expectEqual(
      `${scope} ${key}`,
      defaultOf(setting, release) ?? (source ? defaultOf(source, release) : null),
      kafka,
    );
  }
  return tally;
}

export function meaningOf(setting, text) {
  if (text === "null" || text === "(empty)") return setting.parse("") ?? null;
  return setting.parse(text) ?? `${text}, which the model cannot read`;
}

/** Takes a map from every release to its definitions. */
export function formatFixture(definitionsByRelease) {
  const rows = MODELLED.map(({ scope, key }) => [
    scope,
    key,
    ...RELEASES.map((release) => definitionsByRelease.get(release)[scope].get(key) ?? ABSENT),
  ]);
  const lines = rows.map((row) => `${row.join("\t")}\n`).sort();
  return `${["scope", "key", ...RELEASES].join("\t")}\n${lines.join("")}`;
}

/** The definitions of the modelled keys in one release, as last saved. */
export function savedDefinitions(release) {
  const [header, ...rows] = readFileSync(FIXTURE, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));
  const column = header.indexOf(release);
  const ofScope = (scope) => rows.filter((row) => row[0] === scope && row[column] !== ABSENT);
  return Object.fromEntries(
    SCOPES.map((scope) => [scope, new Map(ofScope(scope).map((row) => [row[1], row[column]]))]),
  );
}

export function compareFixture(release, definitions) {
  const tally = new Tally(release, "jar-defaults.tsv");
  const saved = savedDefinitions(release);
  for (const { scope, key } of MODELLED)
    tally.expectEqual(`${scope} ${key}`, saved[scope].get(key) ?? ABSENT, definitions[scope].get(key) ?? ABSENT);
  return tally;
}

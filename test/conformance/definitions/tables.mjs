// Compares what the model reads from its derived tables with what a release's jars define.
import { advertisedRangesOf, apiRangesOf } from "../../../dist/model/config/api-versions.js";
import { featureLevelsOf, METADATA_VERSIONS, supportedLevelsOf } from "../../../dist/model/config/feature-levels.js";
import {
  defaultOf,
  defaultTextOf,
  isDynamicOnly,
  kafkaKeys,
  updateModeOf,
} from "../../../dist/model/config/resolve.js";
import { settingsOfScope } from "../../../dist/model/config/settings.js";
import { SCOPES } from "./definitions.mjs";
import { Tally } from "./tally.mjs";

/** Every key that either side knows, modelled or not, must be in neither, or in both with one default. */
function compareKeys(release, definitions) {
  const tally = new Tally(release, "keys and their defaults");
  for (const scope of SCOPES) {
    for (const key of new Set([...kafkaKeys(scope), ...definitions[scope].keys()]))
      tally.expectEqual(`${scope} ${key}`, defaultTextOf(release, scope, key), definitions[scope].get(key));
  }
  return tally;
}

/** Under a setting's present name and any former one. A topic has no defaults, so `log-config.mjs` compares what it inherits. */
function compareSettings(release, definitions) {
  const tally = new Tally(release, "modelled defaults");
  for (const setting of SCOPES.flatMap((scope) => Object.values(settingsOfScope(scope)))) {
    for (const key of setting.isOverride ? [] : [setting.key, setting.formerly]) {
      const text = definitions[setting.scope].get(key);
      if (text !== undefined)
        tally.expectEqual(`${setting.scope} ${key}`, defaultOf(setting, release), meaningOf(setting, text));
    }
  }
  return tally;
}

export function meaningOf(setting, text) {
  if (text === "" && setting.ifUnset !== undefined) return setting.ifUnset;
  return setting.parse(text) ?? `${text}, which the model cannot read`;
}

function compareUpdateModes(release, { broker, updateModes, dynamicOnly }) {
  const tally = new Tally(release, "update modes");
  for (const key of broker.keys()) {
    const kafka = [updateModes.get(key) ?? "read-only", dynamicOnly.has(key)];
    tally.expectEqual(key, [updateModeOf(release, key), isDynamicOnly(release, key)], kafka);
  }
  return tally;
}

/** Some APIs have been renamed, so they are matched in the order of their keys. */
function compareApis(release, { apis }) {
  const tally = new Tally(release, "API versions");
  const kafka = [...apis].sort(([left], [right]) => left - right).map(([, text]) => text.split(",").slice(1).join());
  const model = [...apiRangesOf(release)];
  tally.expectEqual("the number of APIs", model.length, kafka.length);
  for (const [index, [name, range]] of model.entries())
    tally.expectEqual(name, `${range},${advertisedRangesOf(release).get(name)[0]}`, kafka[index]);
  return tally;
}

function compareFeatures(release, { supportedLevels, metadataVersions, featureLevels }) {
  const tally = new Tally(release, "feature levels");
  const supported = supportedLevelsOf(release);
  const levels = [...supported.keys()].flatMap((feature) =>
    Array.from(featureLevelsOf(release, feature), ([level, { defaultFrom, needs }]) => [
      `${feature} ${level}`,
      needs === null ? `${defaultFrom}` : `${defaultFrom},metadata.version ${needs}`,
    ]),
  );
  const [lowest, highest] = supported.get("metadata.version") ?? [];
  const versions = METADATA_VERSIONS.filter(({ level }) => level >= lowest && level <= highest).map(
    ({ name, level, changesMetadata }) => [`${level}`, `${name},${changesMetadata}`],
  );
  for (const [model, kafka] of [
    [supported, supportedLevels],
    [new Map(levels), featureLevels],
    [new Map(versions), metadataVersions],
  ]) {
    for (const name of new Set([...model.keys(), ...kafka.keys()]))
      tally.expectEqual(name, model.get(name)?.toString(), kafka.get(name));
  }
  return tally;
}

export function compareTables(release, definitions) {
  return [compareKeys, compareSettings, compareUpdateModes, compareApis, compareFeatures]
    .map((compare) => compare(release, definitions))
    .filter(({ compared }) => compared > 0);
}

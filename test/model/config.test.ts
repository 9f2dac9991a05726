import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { RELEASES } from "../../model/config/releases.ts";
import { defaultOf, kafkaKeys } from "../../model/config/resolve.ts";
import { BROKER_SETTINGS, CONSUMER_SETTINGS, PRODUCER_SETTINGS, TOPIC_SETTINGS } from "../../model/config/settings.ts";
import { prerequisitesOf, resolveSwitches, SWITCH_NAMES } from "../../model/config/switches.ts";

const TABLES = {
  broker: BROKER_SETTINGS,
  topic: TOPIC_SETTINGS,
  producer: PRODUCER_SETTINGS,
  consumer: CONSUMER_SETTINGS,
};

test("every modelled key is one of Kafka's", () => {
  for (const [scope, table] of Object.entries(TABLES))
    expect(kafkaKeys(scope)).toEqual(expect.arrayContaining(Object.keys(table)));
});

// The fixture holds what each release's own ConfigDef reports. A dash means that it has no such definition.
test("defaults are those in Kafka's jars", () => {
  const [header, ...rows] = readFileSync(new URL("../fixtures/jar-defaults.tsv", import.meta.url), "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));
  expect(header.slice(2)).toEqual(RELEASES);
  expect(rows.length).toBeGreaterThan(60);
  for (const [scope, key, ...values] of rows) {
    const setting = TABLES[scope][key] ?? Object.values(TABLES[scope]).find(({ formerly }) => formerly === key);
    for (const [index, text] of values.entries()) {
      if (text === "-") continue;
      const isUnset = text === "null" || text === "(empty)";
      const theirs = isUnset
        ? (setting.parse("") ?? (key === "replica.selector.class" ? "leader" : null))
        : setting.parse(text);
      expect(defaultOf(setting, RELEASES[index]), `${scope} ${key} on ${RELEASES[index]}`).toEqual(theirs);
    }
  }
});

describe("switches", () => {
  test.each([
    ["lagByTimeOnly", "0.10.2"],
    ["truncateByLeaderEpoch", "0.11.0"],
    ["retentionStopsAtHw", "0.11.0"],
    ["epochReplyNamesEpoch", "2.3"],
    ["takeoverRemovesDeadReplicas", "2.3"],
    ["isrViaController", "2.8"],
  ])("%s is on from %s", (name, first) => {
    expect(RELEASES.filter((release) => resolveSwitches(release)[name])).toEqual(
      RELEASES.slice(RELEASES.indexOf(first)),
    );
  });

  test("no release, with any one switch flipped, has a switch on without those that it builds on", () => {
    for (const release of RELEASES) {
      for (const flipped of SWITCH_NAMES) {
        const wanted = !resolveSwitches(release)[flipped];
        const row = resolveSwitches(release, { [flipped]: wanted });
        expect(row[flipped]).toBe(wanted);
        expect(SWITCH_NAMES.filter((name) => row[name] && !prerequisitesOf(name).every((need) => row[need]))).toEqual(
          [],
        );
      }
    }
  });
});

import { describe, expect, test } from "vitest";
import { brokerConfig, topicConfig } from "../../model/config/configs.ts";
import { RELEASES } from "../../model/config/releases.ts";
import { kafkaKeys } from "../../model/config/resolve.ts";
import { BROKER_SETTINGS, CONSUMER_SETTINGS, PRODUCER_SETTINGS, TOPIC_SETTINGS } from "../../model/config/settings.ts";
import { prerequisitesOf, resolveSwitches, SWITCH_NAMES } from "../../model/config/switches.ts";
import { compareDefaults, savedDefinitions } from "../conformance/definitions/defaults.mjs";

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

// `compare.mjs --save-defaults` writes the fixture from each release's jars.
test.each(RELEASES)("the modelled keys and their defaults are those in the jars of %s", (release) => {
  const { identical, disagreements } = compareDefaults(release, savedDefinitions(release));
  expect(disagreements).toEqual([]);
  expect(identical).toBeGreaterThan(80);
});

test("the comparison tells one release's defaults and keys from another's", () => {
  expect(compareDefaults("3.9", savedDefinitions("4.1")).disagreements).toEqual(
    expect.arrayContaining([
      "producer linger.ms: the model has 0, Kafka 5",
      "broker zookeeper.session.timeout.ms exists: the model has true, Kafka false",
    ]),
  );
});

function read(resolve, release, key, text) {
  const notes = [];
  const reporter = { sideEffect: (_, effect) => notes.push(effect) };
  const values = resolve({ release, switches: resolveSwitches(release), raw: new Map([[key, text]]), reporter });
  return [values[key], ...notes];
}

test("0.8.2 takes min.insync.replicas from a topic, and ignores a broker's", () => {
  const key = "min.insync.replicas";
  expect(read(brokerConfig, "0.8.2", key, "2")).toEqual([1, expect.stringContaining("is ignored")]);
  expect(read(topicConfig, "0.8.2", key, "2")).toEqual([2]);
  expect(read(brokerConfig, "0.10.2", key, "2")).toEqual([2]);
});

test("0.8.2 takes compact,delete as delete on a broker, and as compact on a topic", () => {
  const both = "compact,delete";
  const takenAs = (policy) => [policy, expect.stringContaining(`is taken as ${policy}`)];
  expect(read(brokerConfig, "0.8.2", "log.cleanup.policy", both)).toEqual(takenAs("delete"));
  expect(read(topicConfig, "0.8.2", "cleanup.policy", both)).toEqual(takenAs("compact"));
  expect(read(topicConfig, "0.10.2", "cleanup.policy", both)).toEqual([both]);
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

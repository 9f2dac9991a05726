import { describe, expect, test } from "vitest";
import { advertisedRangesOf, apiRangesOf } from "../../model/config/api-versions.ts";
import { valueIn } from "../../model/config/by-release.ts";
import { brokerConfig, topicConfig } from "../../model/config/configs.ts";
import {
  FEATURE_LEVELS,
  featureLevelsOf,
  METADATA_VERSIONS,
  supportedLevelsOf,
} from "../../model/config/feature-levels.ts";
import { modesOf, NEWEST_RELEASE, RELEASES } from "../../model/config/releases.ts";
import { defaultOf, defaultTextOf, kafkaKeys, releaseHasKey, updateModeOf } from "../../model/config/resolve.ts";
import { MAX_INT } from "../../model/config/setting.ts";
import {
  BROKER_SETTINGS,
  CONSUMER_SETTINGS,
  modelsKey,
  PRODUCER_SETTINGS,
  TOPIC_SETTINGS,
} from "../../model/config/settings.ts";
import { prerequisitesOf, resolveSwitches, SWITCH_NAMES } from "../../model/config/switches.ts";
import { isHarmless } from "../../scenarios/plan/harmless-keys.ts";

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

test("every modelled default can be read in every release, and a former name has the same one", () => {
  for (const setting of Object.values(TABLES).flatMap(Object.values)) {
    for (const release of RELEASES) {
      const value = defaultOf(setting, release);
      const former = setting.formerly && defaultTextOf(release, setting.scope, setting.formerly);
      if (former) expect(setting.parse(former), `${setting.key} in ${release}`).toEqual(value);
    }
  }
});

const releasesWhere = (holds) => {
  const releases = RELEASES.filter(holds);
  return [releases[0], releases.at(-1)];
};

// These changes are in Kafka's KIPs, which the script that derives the tables has not seen.
test.each([
  ["KIP-106", "broker", "unclean.leader.election.enable", "0.10.2", true, "0.11.0", false],
  ["KIP-537", "broker", "replica.lag.time.max.ms", "2.4", 10_000, "2.5", 30_000],
  ["KIP-91", "producer", "retries", "2.0", 0, "2.1", MAX_INT],
  ["KIP-679", "producer", "acks", "2.8", 1, "3.0", -1],
  ["KIP-794", "producer", "partitioner.class", "3.2", "DefaultPartitioner", "3.3", null],
  ["KIP-1030", "producer", "linger.ms", "3.9", 0, "4.0", 5],
  ["KIP-735", "consumer", "session.timeout.ms", "2.8", 10_000, "3.0", 45_000],
])("%s changes the %s's %s", (_, scope, key, before, old, after, now) => {
  expect([before, after].map((release) => defaultOf(TABLES[scope][key], release))).toEqual([old, now]);
});

test("a release that lacks a key has its nearest default, unless the setting names another", () => {
  expect(releasesWhere((release) => releaseHasKey(release, "broker", "zookeeper.connect"))).toEqual(["0.8.2", "3.9"]);
  expect(defaultOf(BROKER_SETTINGS["zookeeper.session.timeout.ms"], "4.4")).toBe(18_000);
  expect(defaultOf(PRODUCER_SETTINGS["enable.idempotence"], "0.8.2")).toBe(false);
  expect(defaultOf(BROKER_SETTINGS["producer.id.expiration.ms"], "3.3")).toBe(null);
  expect(defaultOf(CONSUMER_SETTINGS["max.poll.records"], "0.8.2")).toBe(1);
  expect(defaultOf(CONSUMER_SETTINGS["fetch.max.wait.ms"], "0.8.2")).toBe(100);
});

test("something may vanish and return", () => {
  const changes = { "2.0": "a", 2.2: null, 2.4: "b" };
  const values = ["0.11.0", "2.1", "2.3", "4.4"].map((release) => valueIn(release, changes));
  expect(values).toEqual([undefined, "a", undefined, "b"]);
});

test.each([
  ["0.11.0", "min.insync.replicas", "read-only"],
  ["2.0", "min.insync.replicas", "cluster-wide"],
  ["4.4", "listeners", "per-broker"],
  ["4.4", "replica.lag.time.max.ms", "read-only"],
  ["0.8.2", "leader.replication.throttled.rate", "read-only"],
  ["0.10.2", "leader.replication.throttled.rate", "per-broker"],
  ["4.4", "follower.replication.throttled.rate", "per-broker"],
])("on %s, %s is %s", (release, key, mode) => {
  expect(updateModeOf(release, key)).toBe(mode);
});

test("throttled replicas are all, none, or a list", () => {
  const { parse } = TOPIC_SETTINGS["leader.replication.throttled.replicas"];
  expect(["*", "", "0:1, 01:2"].map(parse)).toEqual(["*", [], ["0:1", "1:2"]]);
  expect(["0", "0:1,*", "a:1", "0:-1"].map(parse)).toEqual(Array(4).fill(undefined));
});

describe("a key that is not modelled", () => {
  test("is harmless at its default, in every release", () => {
    const harmful = RELEASES.flatMap((release) =>
      Object.keys(TABLES).flatMap((scope) =>
        kafkaKeys(scope)
          .filter((key) => releaseHasKey(release, scope, key) && !modelsKey(scope, key))
          .filter((key) => !isHarmless(key, defaultTextOf(release, scope, key), release)),
      ),
    );
    expect(harmful).toEqual([]);
  });

  test.each([
    ["group.coordinator.rebalance.protocols", "classic", "4.0"],
    ["fetch.max.bytes", "52428800", "4.4"],
    ["max.decompressed.message.bytes", "1000", "4.4"],
    ["partitioner.rack.aware", "true", "4.4"],
    ["max.connections.per.ip.overrides", "0", "4.4"],
  ])("%s=%s is not harmless on %s", (key, value, release) => {
    expect(isHarmless(key, value, release)).toBe(false);
  });
});

describe("API versions", () => {
  test("4.0 drops the oldest (KIP-896), but still advertises them for Produce", () => {
    const oldest = (ranges) => ["Produce", "Fetch"].map((api) => ranges.get(api)[0]);
    expect(oldest(apiRangesOf("3.9"))).toEqual([0, 0]);
    expect(oldest(apiRangesOf("4.0"))).toEqual([3, 4]);
    expect(oldest(advertisedRangesOf("4.0"))).toEqual([0, 4]);
  });

  test("an API has its present name in every release that has it", () => {
    const span = (api) => releasesWhere((release) => apiRangesOf(release).has(api));
    expect(["ListOffsets", "ElectLeaders", "AlterPartition", "LeaderAndIsr"].map(span)).toEqual([
      ["0.8.2", NEWEST_RELEASE],
      ["2.2", NEWEST_RELEASE],
      ["2.7", NEWEST_RELEASE],
      ["0.8.2", "3.9"],
    ]);
  });
});

describe("feature levels", () => {
  test("each release with KRaft has a metadata.version of its own, so none is missing from the tables", () => {
    const lineOfNewest = (release) => {
      const newest = supportedLevelsOf(release).get("metadata.version")?.[1];
      return METADATA_VERSIONS.find(({ level }) => level === newest)?.name.split("-")[0];
    };
    expect(RELEASES.map(lineOfNewest)).toEqual(
      RELEASES.map((release) => (modesOf(release).includes("kraft") ? release : undefined)),
    );
  });

  test("4.0 supports eligible leader replicas, and a new cluster has them from 4.1", () => {
    const feature = "eligible.leader.replicas.version";
    const nameOf = (level) => METADATA_VERSIONS.find((each) => each.level === level).name;
    const { defaultFrom, needs } = featureLevelsOf("4.0", feature).get(1);
    expect([defaultFrom, needs].map(nameOf)).toEqual(["4.1-IV0", "4.0-IV1"]);
    expect(featureLevelsOf("3.9", feature).size).toBe(0);
  });

  test("every level that a release supports is described", () => {
    for (const release of RELEASES) {
      for (const feature of Object.keys(FEATURE_LEVELS))
        expect(featureLevelsOf(release, feature).size).toBe(supportedLevelsOf(release).get(feature)?.[1] ?? 0);
    }
  });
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
    ["epochReplyNamesEpoch", "2.0"],
    ["takeoverRemovesDeadReplicas", "2.3"],
    ["isrViaController", "2.7"],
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

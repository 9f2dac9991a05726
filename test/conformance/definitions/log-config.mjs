// Compares what a topic inherits from its broker: first from the defaults, then from random broker settings.
import { brokerConfig } from "../../../dist/model/config/configs.js";
import { logConfig } from "../../../dist/model/config/log-config.js";
import { releaseHasKey } from "../../../dist/model/config/resolve.js";
import { TOPIC_SETTINGS } from "../../../dist/model/config/settings.js";
import { pairsOf } from "./oracle.mjs";
import { meaningOf } from "./tables.mjs";
import { Tally } from "./tally.mjs";

const MIB = 1 << 20;

const BROKER_VALUES = {
  "min.insync.replicas": [2, 3],
  "unclean.leader.election.enable": [true, false],
  "message.max.bytes": [1000, 500_000],
  "compression.type": ["uncompressed", "lz4"],
  "log.segment.bytes": [2 * MIB, 64 * MIB],
  "log.roll.ms": [5000, 70_000],
  "log.roll.hours": [1, 5],
  "log.roll.jitter.ms": [0, 300],
  "log.roll.jitter.hours": [0, 1],
  "log.index.interval.bytes": [0, 512],
  "log.index.size.max.bytes": [1024, MIB],
  "log.retention.ms": [-1, 9000],
  "log.retention.minutes": [-1, 7],
  "log.retention.hours": [-1, 3],
  "log.retention.bytes": [-1, 5 * MIB],
  "log.flush.interval.messages": [1, 100],
  "log.flush.interval.ms": [0, 250],
  "log.flush.scheduler.interval.ms": [100, 3000],
  "log.cleanup.policy": ["delete", "compact", "compact,delete"],
  "log.cleaner.min.cleanable.ratio": [0.1, 0.9],
  "log.cleaner.delete.retention.ms": [0, 60_000],
  "log.cleaner.min.compaction.lag.ms": [10, 2000],
  "log.cleaner.max.compaction.lag.ms": [3000, 90_000],
};

/** What the model applies for each of a topic's keys. */
const APPLIED = {
  "min.insync.replicas": (log) => log.minInsyncReplicas,
  "unclean.leader.election.enable": (log) => log.uncleanLeaderElectionEnable,
  "max.message.bytes": (log) => log.maxMessageBytes,
  "compression.type": (log) => log.compressionType,
  "segment.bytes": (log) => log.segmentBytes,
  "segment.ms": (log) => log.segmentMs,
  "segment.jitter.ms": (log) => log.segmentJitterMs,
  "segment.index.bytes": (log) => log.segmentIndexBytes,
  "index.interval.bytes": (log) => log.indexIntervalBytes,
  "retention.ms": (log) => Math.max(log.retentionMs, -1),
  "retention.bytes": (log) => log.retentionBytes,
  "flush.messages": (log) => log.flushMessages,
  "flush.ms": (log) => log.flushMs,
  "cleanup.policy": (log) => [...(log.compacts ? ["compact"] : []), ...(log.deletes ? ["delete"] : [])].join(),
  "min.cleanable.dirty.ratio": (log) => log.minCleanableRatio,
  "delete.retention.ms": (log) => log.deleteRetentionMs,
  "min.compaction.lag.ms": (log) => log.minCompactionLagMs,
  "max.compaction.lag.ms": (log) => log.maxCompactionLagMs,
  "leader.replication.throttled.replicas": (log) => log.leaderThrottledReplicas,
  "follower.replication.throttled.replicas": (log) => log.followerThrottledReplicas,
};

const SILENT = {
  sideEffect() {},
  refuse: (key, reason) => {
    throw new Error(`${key} ${reason}`);
  },
};

export async function compareLogConfig({ release, switches, ask, random, cases }) {
  const tally = new Tally(release, "what a topic inherits");
  const keys = Object.keys(TOPIC_SETTINGS).filter((key) => releaseHasKey(release, "topic", key));
  // 0.8.2 does not start with an unlimited retention time. The model takes the loosest bounds of any release.
  const isAccepted = (key, value) => release !== "0.8.2" || value !== -1 || key === "log.retention.bytes";
  const brokers = Array.from({ length: Math.ceil(cases / 20) }, (_, index) =>
    Object.entries(BROKER_VALUES)
      .filter(([key]) => index > 0 && releaseHasKey(release, "broker", key) && random.below(3) === 0)
      .map(([key, values]) => [key, String(random.pick(values.filter((value) => isAccepted(key, value))))]),
  );
  const topicDefaults = pairsOf(...(await ask([["defaults", "topic"]])));
  const wordsOf = (written) => written.map((pair) => pair.join("="));
  const answers = await ask(brokers.map((written) => ["log-config", ...wordsOf(written)]));
  for (const [index, written] of brokers.entries()) {
    // A key that the broker does not pass on has the default of the topic's own definition.
    const kafka = new Map([...topicDefaults, ...pairsOf(answers[index])]);
    const log = logConfig(brokerConfig({ release, switches, raw: new Map(written), reporter: SILENT }), {});
    for (const key of keys) {
      // Any negative retention means no limit.
      const text = key === "retention.ms" ? kafka.get(key).replace(/^-\d+/, "-1") : kafka.get(key);
      const input = `${key} under [${wordsOf(written).join(" ")}]`;
      tally.expectEqual(input, APPLIED[key](log), meaningOf(TOPIC_SETTINGS[key], text));
    }
  }
  return tally;
}

import { describe, expect, test } from "vitest";
import { logConfig } from "../../model/config/log-config.ts";
import { resolveSettings } from "../../model/config/resolve.ts";
import { BROKER_SETTINGS } from "../../model/config/settings.ts";
import { resolveSwitches } from "../../model/config/switches.ts";
import { Log } from "../../model/log/log.ts";
import { unstampedBatch } from "../../model/protocol/records.ts";
import { MetadataCache } from "../../model/replica/metadata-cache.ts";
import { Partition } from "../../model/replica/partition.ts";
import { world } from "../support/world.ts";

const STATE = { partition: "t-0", replicas: [1, 2], isr: [1, 2], leader: 1, leaderEpoch: 3, partitionEpoch: 5 };
const BATCH = unstampedBatch([{ sendId: 0, key: null, value: "", timestampMs: 0 }], 100);

/** Broker 1 leads, and has two records that broker 2 has not fetched. */
function leader() {
  const context = world().start("broker-1").process;
  const switches = resolveSwitches("4.4");
  const config = resolveSettings(BROKER_SETTINGS, "broker", "4.4", new Map(), {}).values;
  const offsets = { recoveryPoint: 0, logStartOffset: 0, highWatermark: 0, firstDirtyOffset: 0 };
  const log = new Log(context, "t-0", logConfig(config, {}), switches, offsets);
  const partition = new Partition({ context, brokerId: 1, config, switches }, new MetadataCache(), log, 1);
  partition.makeLeader(STATE);
  log.appendAsLeader([BATCH, BATCH], 3);
  return partition;
}

describe("whoever asks, a leader", () => {
  test("commits what its ISR has, and no more", () => {
    const partition = leader();
    partition.recordFetch(partition.follower(2), 1);
    expect(partition.log.highWatermark).toBe(1);
    expect(() => partition.log.setHighWatermark(2)).toThrow("an ISR member lacks");
    expect(() => partition.log.setHighWatermark(0)).toThrow("high watermark fell");
  });

  test("does not cut its log, or write in another epoch", () => {
    expect(() => leader().log.truncateTo(0, "high-watermark")).toThrow("a leader cut its log");
    expect(() => leader().log.appendAsLeader([BATCH], 2)).toThrow("another epoch");
  });

  test("changes its ISR only with the partition epoch", () => {
    const partition = leader();
    partition.makeLeader({ ...STATE, isr: [1], partitionEpoch: 6 });
    expect(() => partition.setIsr([1, 2], undefined)).toThrow("within a partition epoch");
  });
});

test("a broker that leads again does not know where its followers' logs start", () => {
  const partition = leader();
  partition.follower(2).logStartOffset = 1;
  partition.makeFollower({ ...STATE, leader: 2, leaderEpoch: 4, partitionEpoch: 6 });
  partition.makeLeader({ ...STATE, leaderEpoch: 5, partitionEpoch: 7 });
  expect(partition.follower(2).logStartOffset).toBe(-1);
});

test("a follower neither commits nor writes on its own word", () => {
  const partition = leader();
  partition.makeFollower({ ...STATE, leader: 2, leaderEpoch: 4, partitionEpoch: 6 });
  expect(() => partition.log.setHighWatermark(1)).toThrow("passed its leader's");
  expect(() => partition.log.appendAsLeader([BATCH], 4)).toThrow("a role that the replica does not have");
});

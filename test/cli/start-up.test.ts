import { expect, test } from "vitest";
import { runScenario } from "../../cli/library.ts";

/** None of these keeps a cluster from starting. */
const INNOCENT = {
  network: { jitter: "1ms" },
  disk: { size: "1KB", fsync: "2ms" },
  config: { "log.retention.hours": 1 },
};

function failureOf(release, { network, disk, config, ...rest }) {
  const scenario = {
    release,
    topics: { t: { replicas: 1 } },
    network: { ...INNOCENT.network, ...network },
    disk: { ...INNOCENT.disk, ...disk },
    config: { ...INNOCENT.config, ...config },
    ...rest,
  };
  try {
    runScenario(scenario);
  } catch (error) {
    expect(error.reason).toBe("start-up");
    return error.message;
  }
  return "it started";
}

test.each([
  ["4.1", { disk: { fsync: "3s" }, brokers: 1 }, '"disk.fsync: 3s"'],
  ["2.8", { disk: { fsync: "5m" } }, '"disk.fsync: 5m"'],
  ["2.8", { network: { latency: "10s" } }, '"network.latency: 10s"'],
  ["2.8", { network: { latency: "10s", bandwidth: "10B/s" } }, '"network.latency: 10s" and "network.bandwidth: 10B/s"'],
  [
    "2.8",
    { network: { latency: "100ms" }, config: { "zookeeper.connection.timeout.ms": 100 } },
    '"network.latency: 100ms", or without "config.zookeeper.connection.timeout.ms: 100"',
  ],
])("a cluster of %s that cannot start with %j names that, and no other setting", (release, settings, cause) => {
  expect(failureOf(release, settings).split("it starts without ")[1]).toBe(`${cause}.`);
});

test("it names the one broker at fault, and what that exited with", () => {
  const brokers = [{ id: 1 }, { id: 2, config: { "zookeeper.connection.timeout.ms": 1 } }];
  expect(failureOf("2.8", { brokers })).toContain(
    "waiting for its brokers. On broker-2, the process exited because it could not reach ZooKeeper. " +
      'Run again, it starts without "brokers[1].config.zookeeper.connection.timeout.ms: 1".',
  );
});

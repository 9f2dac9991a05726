import { expect, test } from "vitest";
import { listCommand } from "../../cli/commands/list-command.ts";
import { workspace } from "../support/command.ts";

const { highwater, json } = workspace();
const statuses = (flags) => Object.fromEntries(listCommand(flags).json.map(({ id, status }) => [id, status]));

test("a release's failures are listed for both its modes, with what is undecided", async () => {
  const { status, stdout } = await highwater("list", "--release", "3.6");
  expect(status).toBe(0);
  expect(stdout).toContain("Kafka 3.6.2, on ZooKeeper or KRaft");
  expect(stdout).toContain("lost-write on ZooKeeper, not on KRaft; a published bug; never fixed on ZooKeeper");
  expect(stdout).toContain("lost-write on ZooKeeper, undecided on KRaft");
  expect(stdout).not.toContain("kip-890-hanging-transaction");
  expect(stdout).not.toContain("healthy-cluster");
});

test("--mode keeps to one mode, and the JSON has each failure's status and ranges", async () => {
  const entries = JSON.parse((await highwater("list", "--release", "3.4", "--mode", "kraft", "--json")).stdout);
  expect(entries.find(({ id }) => id === "kip-890-hanging-transaction")).toMatchObject({
    status: { kraft: "affected" },
    ranges: [
      { mode: "zookeeper", first: "0.11.0", last: "3.5", status: "affected" },
      { mode: "kraft", first: "3.3", last: "3.5", status: "affected" },
    ],
  });
  expect(entries.map(({ id }) => id)).not.toContain("retried-isr-write-freezes-isr");
});

test("a release on which an entry cannot run is not cleared of it", () => {
  expect(statuses({ release: "2.3" })["consumer-misses-divergence-in-older-epoch"]).toEqual({ zookeeper: "undecided" });
  expect(listCommand({ release: "2.3" }).text).toMatch(/\nUndecided.*consumer-misses-divergence-in-older-epoch/s);
});

test.each([
  ["2.0.0", "2.0.1", "kafka-7128-isr-join-on-stale-hw", { zookeeper: "affected" }],
  ["v3.3.1", "3.3.2", "kafka-14372-consumer-sent-to-stale-follower", { zookeeper: "affected", kraft: "affected" }],
])("%s has a bug that %s fixed", (before, after, id, status) => {
  expect(statuses({ release: before })[id]).toEqual(status);
  expect(statuses({ release: after })).not.toHaveProperty(id);
});

test("a patch of a line that began with a fix has that fix", () => {
  expect(statuses({ release: "3.6.0" })).toEqual(statuses({ release: "3.6" }));
  expect(statuses({ release: "0.11" })).toEqual(statuses({ release: "0.11.0.3" }));
});

test("it names the fixes that an upgraded cluster has yet to turn on", () => {
  const { text } = listCommand({ release: "4.4" });
  expect(text).toContain("kip-966-last-replica-standing remains until eligible.leader.replicas.version is 1.");
  expect(text).toContain("kip-1228-late-marker remains until transaction.version is 2.");
});

test.each([
  ["--release 3.10", "no model of Kafka"],
  ["--release 1.1", "no model of Kafka"],
  ["--release 3.6.9", "the last patch of 3.6 is 3.6.2"],
  ["--release 2.3 --mode kraft", "does not run on KRaft"],
  ["--release 4.0 --mode zookeeper", "does not run on ZooKeeper"],
  ["--mode kraft", "needs --release"],
])("list %s is bad input", async (flags, cause) => {
  expect(await json("list", ...flags.split(" "))).toMatchObject({
    status: 2,
    error: { kind: "bad-input", message: expect.stringContaining(cause) },
  });
});

// The commands `sweep`, `claims` and `inspect`.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ONE_THREAD, workspace } from "../support/command.ts";

const { cwd, highwater, json } = workspace();
const SCENARIO = `
release: "2.8"
duration: 8s
topics:
  orders: { replicas: [[1, 2, 3]] }
producers:
  shop: { topic: orders }
faults:
  - { at: 2s, do: delay, target: broker-1, responses: [Fetch], for: 1s }
  - { at: 3s, do: wipe, target: broker-1 }
`;
writeFileSync(join(cwd, "s.yaml"), SCENARIO);

describe("sweep", () => {
  test("it shows what acks=all costs and buys", async () => {
    const { status, stdout } = await highwater("sweep", "s.yaml", "--vary", "acks=1,all", ...ONE_THREAD);
    expect(status).toBe(1);
    expect(stdout).toContain("no forecast for any hardware");
    expect(stdout).toMatch(/\n1 .* lost-write \(\d+\) in 3 of 3 seeds.*\nall (?!.*lost-write)/);
  });

  test("a combination that tests nothing is undecided in its row, and the status is 3", async () => {
    writeFileSync(join(cwd, "calm.yaml"), SCENARIO.split("faults:")[0]);
    const flags = ["calm.yaml", "--vary", "producers.shop.valueBytes=10,2000000", "--seeds", "2", ...ONE_THREAD];
    const { status, stdout, stderr } = await highwater("sweep", ...flags);
    expect([status, stderr]).toEqual([3, expect.stringMatching(/^Undecided: the writes of shop/)]);
    expect(stdout).toMatch(/\n10 .* none\n2000000 .* undecided in 2 of 2 seeds\n\nUndecided: the writes of shop/);
    const { error, points } = await json("sweep", ...flags, "--csv", "calm.csv");
    expect([error.kind, points.map(({ runs }) => runs[0].undecided.length)]).toEqual(["undecided", [0, 1]]);
    expect(readFileSync(join(cwd, "calm.csv"), "utf8")).toMatch(/\n10,1,.*,\n.*\n2000000,1,.*the writes of shop/);
  });

  test("each run is the one that `run` makes, on any number of workers", async () => {
    const flags = ["s.yaml", "--vary", "producers.shop.rate=5,20", "--vary", "acks=1,all", "--seeds", "2"];
    const [one, two] = await Promise.all(["1", "2"].map((workers) => json("sweep", ...flags, "--workers", workers)));
    expect(two).toEqual(one);
    writeFileSync(join(cwd, "fast.yaml"), SCENARIO.replace("topic: orders", "topic: orders, rate: 20"));
    const { digest, metrics } = await json("run", "fast.yaml", "--set", "acks=all", "--seed", "2");
    expect(one.points[3].values).toEqual({ "producers.shop.rate": "20", acks: "all" });
    expect(one.points[3].runs[1]).toMatchObject({ seed: 2, digest, metrics });
  });

  test("the CSV has a row for each run, names a refused combination, and holds no formula", async () => {
    const axes = ["acks=1,-1", "enable.idempotence=false,true", "title==1+1"].flatMap((axis) => ["--vary", axis]);
    const { stdout } = await highwater(
      "sweep",
      "s.yaml",
      ...axes,
      "--seeds",
      "2",
      "--metrics",
      "records-acked-rate",
      "--csv",
      "-",
      ...ONE_THREAD,
    );
    const [header, ...rows] = stdout.trim().split("\n");
    expect(header).toMatch(
      /^acks,enable.idempotence,title,seed,records-acked-rate,lost-write,.*,digest,error,undecided$/,
    );
    expect(rows.map((row) => row.split(",").slice(0, 4).join())).toEqual([
      "1,false,'=1+1,1",
      "1,false,'=1+1,2",
      "1,true,'=1+1,",
      "-1,false,'=1+1,1",
      "-1,false,'=1+1,2",
      "-1,true,'=1+1,1",
      "-1,true,'=1+1,2",
    ]);
    expect(rows[2]).toContain("must be all for an idempotent producer");
  });

  test.each([
    [["--vary", "acks"], "must be field=value,value"],
    [["--vary", "linger.msec=1,2"], '"linger.ms"'],
    [["--vary", "producers.shopp.rate=1,2"], '"shop"'],
    [["--vary", "acks=1,7"], "with acks=7"],
    [["--vary", "batch.size=1,000,2,000"], "A number takes no commas"],
    [["--vary", "acks=0,1", "--seeds", "9000"], "past the limit of 10000"],
    [["--metrics", "record-send-rat"], '"record-send-rate"'],
    [["--csv", "s.yaml"], "the scenario itself"],
  ])("%j is bad input", async (flags, message) => {
    const { status, stderr } = await highwater("sweep", "s.yaml", ...flags);
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(readFileSync(join(cwd, "s.yaml"), "utf8")).toBe(SCENARIO);
  });
});

describe("claims", () => {
  test("it gives a verdict with its evidence, and commands that work", async () => {
    const [old, recent] = await Promise.all(
      ["0.10.2", "4.1"].map((release) => highwater("claims", "Unclean_Is_Default", "--release", release)),
    );
    expect(old.stdout).toContain("On Kafka 0.10.2 this holds.");
    expect([recent.status, recent.stdout]).toEqual([0, expect.stringContaining("On Kafka 4.1 this does not hold.")]);
    const replay = await highwater(.../highwater (run .*)/.exec(old.stdout)[1].split(" "));
    expect(replay.stdout).toContain("Kafka 0.10.2");
    expect(readFileSync(join(cwd, "timeline.html"), "utf8")).toContain('id="recording">H4sI');
  });

  test("--mode picks one of the release's modes", async () => {
    const on = (release) =>
      highwater("claims", "controller-is-one-broker", "--release", release, "--mode", "zookeeper");
    expect((await on("3.6")).stdout).toContain("On Kafka 3.6 with ZooKeeper this holds.");
    expect(await on("4.4")).toMatchObject({ status: 2, stderr: expect.stringContaining("does not run on ZooKeeper") });
  });

  test("a misspelt id gets the nearest", async () => {
    expect(await highwater("claims", "acks-one-can-loose")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('"acks-one-can-lose"'),
    });
  });
});

describe("inspect", () => {
  test("it prints each instant asked for", async () => {
    const { stdout } = await highwater(
      "inspect",
      "s.yaml",
      "--at",
      "1s",
      "--at",
      "2.5s",
      "--partition",
      "orders-0",
      "--offset",
      "3",
    );
    expect(stdout.match(/high watermark \d+, log end \d+/g)).toEqual([
      "high watermark 10, log end 10",
      "high watermark 20, log end 25",
    ]);
    expect(stdout).toContain("Looking up offset 3:");
  });

  test.each([
    [["--offset", "3"], "--offset: needs --partition"],
    [["--at", "5"], "--at"],
    [["--topic", "order"], '"orders"'],
  ])("%j is bad input", async (flags, message) => {
    expect(await highwater("inspect", "s.yaml", ...flags)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

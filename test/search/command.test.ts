import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { parseScenario, runScenario, VERSION } from "../../cli/library.ts";
import { generatedSpace } from "../../search/space.ts";
import { ONE_THREAD, workspace } from "../support/command.ts";
import { conduct } from "./support.ts";

const { cwd, launch, highwater, json } = workspace();
const write = (name, text) => {
  writeFileSync(join(cwd, name), text);
  return name;
};
const shop = (config, rest = "") => `release: 2.8
duration: 40s
topics: { orders: { replicas: 3, config: { min.insync.replicas: 2 } } }
producers: { shop: { topic: orders, rate: 2, config: ${config} } }
${rest}`;
const LOSSY = write("lossy.yaml", shop("{ acks: 1, retries: 0 }", "expect: reordered-write"));
const SAFE = write("safe.yaml", shop("{ enable.idempotence: true }"));
const GENTLE = ["--without", "wipe,power-loss", "--max-faulty-brokers", "1", ...ONE_THREAD];

describe("with a scenario", () => {
  test("a set-up that tests nothing with no fault is undecided, and not clean", async () => {
    const idle = write("idle.yaml", shop("{}").replace("rate: 2", "rate: 2, valueBytes: 2000000"));
    const { status, stdout, stderr } = await highwater("search", idle, "--runs", "3", ...GENTLE);
    expect([status, stderr]).toEqual([3, expect.stringContaining("Undecided: the writes of shop: with no fault")]);
    expect(stdout).not.toContain("Found no");
    expect(await json("search", idle, "--runs", "3", ...GENTLE)).toMatchObject({
      undecidedRuns: 3,
      undecided: [{ what: "the writes of shop" }],
      error: { kind: "undecided" },
    });
  });

  test("a finding whose ruling is in doubt says so, and is no broken promise", async () => {
    const hasty = write("hasty.yaml", shop("{ enable.idempotence: true }", "settle: 1s"));
    const flags = [hasty, "--runs", "100", "--faults", "partition", "--targets", "brokers", ...ONE_THREAD];
    const { findings } = await json("search", ...flags);
    const { file, promised } = findings.find(({ doubt }) => doubt === "short-settle");
    expect(promised).toBe(false);
    expect(readFileSync(join(cwd, file), "utf8")).toContain("Whether Kafka allows this is undecided");
  });

  test("it saves each finding as a file that replays it, and finds the same with any number of workers", async () => {
    const [one, three] = await Promise.all(
      ["1", "3"].map((workers) => json("search", LOSSY, "--runs", "60", ...GENTLE, "--workers", workers)),
    );
    expect({ ...three, wallMs: 0 }).toEqual({ ...one, wallMs: 0 });
    expect(one).toMatchObject({
      status: 1,
      runs: 60,
      findings: [{ kind: "lost-write", promised: false, excuse: "acks-1", isShrunk: true }],
    });
    const [{ file }] = one.findings;
    const text = readFileSync(join(cwd, file), "utf8");
    const replay = await json("run", file);
    expect(replay).toMatchObject({ status: 1, storyOf: "lost-write", unfiredFaults: [] });
    expect(text).toContain(`recorded: { version: ${VERSION}, digest: `);
    expect(text).toContain(replay.digest);
    expect(text).not.toContain("optional");
    expect(text.split("\n").length).toBeLessThan(20);
    const { faults, ...rest } = parseScenario(text);
    for (const index of faults.keys())
      expect(
        runScenario({ ...rest, faults: faults.toSpliced(index, 1) }).anomalies.map(({ kind }) => kind),
      ).not.toContain("lost-write");
  });

  test("it does not report what the scenario expects", async () => {
    const expecting = write("expecting.yaml", shop("{ acks: 1, retries: 0 }", "expect: [lost-write, reordered-write]"));
    expect(await json("search", expecting, "--runs", "60", ...GENTLE)).toMatchObject({ status: 0, findings: [] });
  });

  test("a clean result says what was tried, shows progress apart from it, and leaves no folder", async () => {
    const { status, stdout, stderr } = await highwater("search", SAFE, "--runs", "60", "--out", "unused", ...GENTLE);
    expect(status).toBe(0);
    expect(stdout).toMatch(/60 runs, .* simulated/);
    expect(stdout).toMatch(/\d+ leader elections/);
    expect(stdout).toMatch(/Never: .*rebalances/);
    expect(stderr).toMatch(/%.* runs, 0 found/);
    expect(existsSync(join(cwd, "unused"))).toBe(false);
  });

  test("a finding that has since been edited is not overwritten", async () => {
    const find = async () => (await json("search", LOSSY, "--runs", "60", "--out", "kept", ...GENTLE)).findings[0].file;
    const file = write(await find(), "edited");
    expect(await find()).not.toBe(file);
    expect(readFileSync(join(cwd, file), "utf8")).toBe("edited");
  });

  test("shards share the runs, and each has its own", async () => {
    const shards = await Promise.all(
      ["1/3", "2/3", "3/3"].map((shard) => json("search", SAFE, "--runs", "10", "--shard", shard, ...GENTLE)),
    );
    expect(shards.map(({ runs }) => runs)).toEqual([4, 3, 3]);
    expect(new Set(shards.map(({ digest }) => digest)).size).toBe(3);
  });

  test("--time ends a search in the middle of a run, and that is no pass", async () => {
    const endless = write("endless.yaml", "release: 2.8\nduration: 30d\ntopics: { t: { replicas: 3 } }\n");
    expect(await json("search", endless, "--time", "500ms")).toMatchObject({ status: 3, runs: 0 });
  });
});

describe("without a scenario", () => {
  test("0.10.2 loses an acknowledged write, and the finding names the fix", async () => {
    const { status, findings } = await json(
      "search",
      "--release",
      "0.10.2",
      "--runs",
      "500",
      "--without",
      "wipe,power-loss",
      ...ONE_THREAD,
    );
    expect(status).toBe(1);
    expect(findings.filter(({ promised }) => !promised)).toEqual([]);
    const { file, faults } = findings.find(
      ({ kind, fixes }) => kind === "lost-write" && `${fixes}` === "truncateByLeaderEpoch",
    );
    expect(faults).toBeLessThanOrEqual(5);
    expect((await json("run", file)).anomalies[0]).toMatchObject({ kind: "lost-write", promised: true });
    expect((await json("run", file, "--switch", "truncateByLeaderEpoch=on")).unexpected).toEqual([]);
  });

  test("Ctrl-C keeps what was found", async () => {
    const { child, ended } = launch(
      "search",
      "--release",
      "0.10.2",
      "--time",
      "1h",
      "--out",
      "interrupted",
      "--json",
      ...ONE_THREAD,
    );
    await vi.waitFor(() => expect(readdirSync(join(cwd, "interrupted"))).not.toEqual([]), { timeout: 240_000 });
    child.kill("SIGINT");
    const { status, stdout } = await ended;
    const { findings, interruption } = JSON.parse(stdout);
    expect({ status, interruption }).toEqual({ status: 1, interruption: "it was interrupted" });
    for (const { kind, file } of findings) expect((await json("run", file)).unexpected).toEqual([kind]);
  });

  test("with no release it searches 4.4, and finds the same on two workers as with one job at a time", async () => {
    const flags = ["--runs", "300", "--seed", "1", "--switch", "eligibleLeaderReplicas=off", "--workers", "2"];
    const { release, findings, failures, ...rest } = await json("search", ...flags);
    const space = generatedSpace({ release: "4.4", switches: { eligibleLeaderReplicas: false } });
    const { effort, outcomes } = conduct({ space, runs: 300 }, 1);
    expect({ release, ...rest }).toMatchObject({ release: "4.4", ...effort });
    expect([...findings, ...failures]).toMatchObject(
      JSON.parse(JSON.stringify(outcomes.map(({ scenario, ...outcome }) => outcome))),
    );
  });
});

test.each([
  [["--runs", "0"], /--runs: must be a whole number/],
  [["--time", "30"], /--time: must be a time .* with its unit/],
  [["--shard", "0/2"], /--shard: must be i\/n/],
  [["--shard", "3/2"], /--shard: must be i\/n/],
  [["--workers", "many"], /--workers: must be a whole number/],
  [["--without", "powerloss,wip"], /unknown fault "wip"; did you mean "wipe"/],
  [["--set", "acks=all"], /--set: needs a scenario/],
  [["--out", LOSSY], /--out: must be a folder/],
  [["--queue", "localhost:6379"], /--queue: must be a URL/],
  [["no-such-file.yaml"], /no such file/],
])("search %j is refused", async (args, message) => {
  expect(await highwater("search", ...args)).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
});

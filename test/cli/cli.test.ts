import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseTrace, VERSION } from "../../cli/library.ts";
import { MAIN, workspace } from "../support/command.ts";

const { cwd, launch, highwaterSync: highwater } = workspace();
const file = (name, content) => {
  writeFileSync(join(cwd, name), content);
  return name;
};
const LOSSY = `release: 2.3
duration: 20s
topics: { t: { replicas: 3 } }
producers: { p: { topic: t, config: { acks: 1 } } }
faults: [{ at: 1s, do: partition, target: leader(t-0), from: [brokers, metadata] }]
`;

test("a closed standard output ends a command quietly", async () => {
  const { child, ended } = launch("search", "--help");
  child.stdout.destroy();
  expect(await ended).toMatchObject({ status: 0, stderr: "" });
});

test("the version is the package's", () => {
  expect(highwater("--version").stdout.trim()).toBe(
    JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version,
  );
});

test.each(["--version", "--help", "run --help"])(
  "%s loads neither the simulator nor any package but commander",
  (words) => {
    const hooks = file(
      "hooks.mjs",
      `import { writeSync } from "node:fs";
    export const load = (url, context, next) => (writeSync(2, url + "\\n"), next(url, context));`,
    );
    const preload = file("preload.mjs", `(await import("node:module")).register("./${hooks}", import.meta.url);`);
    const { stderr } = spawnSync(process.execPath, ["--import", `./${preload}`, MAIN, ...words.split(" ")], {
      cwd,
      encoding: "utf8",
    });
    const loaded = stderr.split("\n").filter((url) => url.startsWith("file:"));
    expect(new Set(loaded.flatMap((url) => /.*node_modules\/([^/]+)/.exec(url)?.[1] ?? []))).toEqual(
      new Set(["commander"]),
    );
    expect(loaded.filter((url) => url.includes("/dist/")).length).toBeLessThan(15);
  },
);

test("list --json gives each entry's id, title, release, expectations and fix", () => {
  expect(JSON.parse(highwater("list", "--json").stdout)).toContainEqual(
    expect.objectContaining({
      id: "kafka-1211-double-failover",
      title: expect.any(String),
      release: "0.10.2",
      expect: ["lost-write"],
      category: "published-bug",
      categoryText: "a published bug",
      fixedIn: "0.11.0",
    }),
  );
  const { stdout } = highwater("list");
  expect(stdout).toContain("lost-write on 0.10.2; a published bug; fixed in 0.11.0");
  expect(stdout).toContain("lost-write on 0.8.2; by design; not with the defaults from 0.11.0; avoided by");
  expect(stdout).toContain("duplicate-write on 4.1; a flaw that highwater found; avoided by");
});

describe("run", () => {
  test("--json prints one value with the fixed fields, and an expected anomaly exits 0", () => {
    const { status, stdout, stderr } = highwater("run", "kafka-1211-double-failover", "--seed", "7", "--json");
    const number = expect.any(Number);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    expect(JSON.parse(stdout)).toMatchObject({
      release: "0.10.2",
      seed: 7,
      digest: expect.stringMatching(/^[0-9a-f]{16}$/),
      anomalies: [{ kind: "lost-write", count: 1, promised: true }],
      records: { sent: 700, acked: number, failed: number, read: 0 },
      events: number,
      simulatedMs: number,
      wallMs: number,
    });
  });

  test("an unexpected anomaly exits 1, and the report gives the verdict, story, remedy and replay in that order", () => {
    const { status, stdout } = highwater("run", file("lossy.yaml", LOSSY));
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /Verdict: lost-write.*What happened:.*gets the acknowledgement.*truncates.*What prevents.*--set acks=all.*Replay/s,
    );
    expect(highwater("run", "lossy.yaml", "--set", "acks=all", "--json").stdout).not.toContain("lost-write");
  });

  test("the replay command replays it, whatever the file is called", () => {
    const first = JSON.parse(
      highwater("run", file("it's $(odd).yaml", LOSSY), "--seed", "-3", "--switch", "brokerEpochs=off", "--json")
        .stdout,
    );
    const again = spawnSync(
      "sh",
      ["-c", `highwater() { "${process.execPath}" "${MAIN}" "$@"; }; ${first.replay} --json`],
      { cwd, encoding: "utf8" },
    );
    expect(JSON.parse(again.stdout)).toMatchObject({ digest: first.digest, seed: -3 });
  });

  test("a UTF-16 file reads like any other", () => {
    const digestOf = (name) => JSON.parse(highwater("run", name, "--json").stdout).digest;
    expect(digestOf(file("wide.yaml", Buffer.from(`\ufeff${LOSSY}`, "utf16le")))).toBe(
      digestOf(file("narrow.yaml", LOSSY)),
    );
  });

  test("--trace writes every message and event with its cause", () => {
    const { digest } = JSON.parse(
      highwater("run", file("traced.yaml", LOSSY), "--trace", "trace.json", "--json").stdout,
    );
    const { entries, result, version } = parseTrace(readFileSync(join(cwd, "trace.json"), "utf8"));
    expect({ digest: result.digest, version }).toEqual({ digest, version: VERSION });
    const firstOf = (step) => entries.find((entry) => entry.step === step);
    const ack = entries.findLast(({ event, timeUs }) => event?.kind === "send-result" && timeUs < 1e6);
    const request = firstOf(ack.cause);
    expect([request.message.api, request.direction, request.from]).toEqual(["Produce", "request", "p"]);
    expect(firstOf(request.cause)).toMatchObject({ type: "timer", node: "p" });
  });

  test("a run that hits its event limit exits 3 with no verdict", () => {
    const { status, stdout } = highwater(
      "run",
      file("long.yaml", `${LOSSY}maxEvents: 500`),
      "--json",
      "--trace",
      "cut.json",
    );
    expect([status, JSON.parse(stdout).error.kind]).toEqual([3, "event-limit"]);
    expect(parseTrace(readFileSync(join(cwd, "cut.json"), "utf8")).result).toBeNull();
  });

  test.each([
    [[file("bad.yaml", LOSSY.replace("acks: 1", "acks: 2"))], "bad.yaml:4: producers.p.config.acks: must be"],
    [[file("huge.yaml", `# ${"x".repeat(10_000_000)}`)], "huge.yaml:1: the file is past the limit"],
    [["missing.yaml"], "missing.yaml: no such file"],
    [["./"], "directory"],
    [["kafka-1211"], 'did you mean "k'],
    [["healthy-cluster", "--seed", "x"], "--seed: must be a whole number"],
    [["healthy-cluster", "--release", "9.9"], "the releases are"],
    [["healthy-cluster", "--switch", "truncateByEpoch=on"], '"truncateByLeaderEpoch"'],
    [["healthy-cluster", "--switch", "brokerEpochs"], "must be name=value"],
    [["healthy-cluster", "--set", "acks=2"], "must be one of"],
    [["healthy-cluster", "--trace", "no/such/folder.json"], "no such file"],
    [[file("self.yaml", LOSSY), "--trace", "self.yaml"], "would overwrite"],
    [["healthy-cluster", "--sede", "1"], "--seed"],
    [[], "missing required argument"],
  ])("%j exits 2 with the cause and no stack trace", (args, cause) => {
    const { status, stdout, stderr } = highwater("run", ...args, "--json");
    expect([status, JSON.parse(stdout).error.kind]).toEqual([2, "bad-input"]);
    expect(stderr).toContain(cause);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

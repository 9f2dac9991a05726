import { execSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadScenario, runScenario, withFaults } from "../../cli/library.ts";
import "../../cli/vitest.ts";
import { MAIN, ROOT, workspace } from "../support/command.ts";

const { cwd, start } = workspace();
const lossy = { ...loadScenario("vanlightly-leader-killed"), title: "It's $HOME \\n `id`", expect: [] };

test("the matcher takes a scenario or a result, and passes over what is expected", () => {
  expect(loadScenario("vanlightly-leader-killed")).toHaveNoAnomaly();
  expect(runScenario(lossy)).not.toHaveNoAnomaly();
});

test("it can be held to some kinds, or to broken promises", () => {
  expect(lossy).toHaveNoAnomaly({ kinds: ["duplicate-write"] });
  expect(lossy).toHaveNoAnomaly({ promisedOnly: true });
  expect(loadScenario("kafka-1211-double-failover")).not.toHaveNoAnomaly({ kinds: ["lost-write"], promisedOnly: true });
  expect(() => expect(lossy).toHaveNoAnomaly({ kinds: ["lost-writes"] })).toThrow('did you mean "lost-write"');
});

test("an undecided run fails either way, with the reason, unless it is a generated one", () => {
  const calm = { release: "4.1", duration: "2s", topics: { t: {} }, producers: { p: { topic: "t" } } };
  const never = { do: "kill", target: "broker-1", when: "unclean-election" };
  const missed = { ...calm, faults: [never] };
  expect(() => expect(missed).toHaveNoAnomaly({ kinds: ["lost-write"] })).toThrow(/undecided.*it never fired/s);
  expect(() => expect(missed).not.toHaveNoAnomaly()).toThrow("the run is undecided");

  const silenced = { ...calm, faults: [{ at: "0", do: "kill", target: "p", optional: true }] };
  expect(runScenario(silenced).undecided).not.toEqual([]);
  expect(silenced).toHaveNoAnomaly();
  expect(() => expect({ ...calm, faults: [never, ...silenced.faults] }).toHaveNoAnomaly()).toThrow("it never fired");
  const tooLarge = { ...calm, producers: { p: { topic: "t", valueBytes: 2_000_000 } } };
  expect(() => withFaults(tooLarge)).toThrow(/with no fault at all.*the writes of p/);
  const unmodelled = { ...calm, config: { "max.connections": 1 }, faults: [{ ...never, optional: true }] };
  expect(() => expect(unmodelled).toHaveNoAnomaly()).toThrow(/undecided.*max\.connections/s);
});

test("a failure tells the story, and its command replays the run", () => {
  let message;
  try {
    expect(lossy).toHaveNoAnomaly();
  } catch (error) {
    message = error.message;
  }
  expect(message).toMatch(/^Expected no anomaly, but found lost-write.*What happened:.*crashes/s);
  const command = /printf .*/
    .exec(message)[0]
    .replace(/(npx )?highwater run -$/, `"${process.execPath}" "${MAIN}" run - --json || true`);
  expect(JSON.parse(execSync(command, { encoding: "utf8" }))).toMatchObject({
    digest: runScenario(lossy).digest,
    title: lossy.title,
  });
});

test("the README's example passes in a user's project, and fails with the story once the config is weakened", async () => {
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
  // A copy, since vitest takes a linked package for the user's own source, and compiles it.
  for (const name of ["dist", "package.json"])
    cpSync(join(ROOT, name), join(cwd, "node_modules/highwater", name), { recursive: true });
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  for (const name of new Set(["vitest", ...Object.keys(dependencies).map((each) => each.split("/")[0])]))
    symlinkSync(join(ROOT, "node_modules", name), join(cwd, "node_modules", name));
  const vitest = (code) => {
    // Its own time limit is for a machine with nothing else to do.
    writeFileSync(join(cwd, "orders.test.ts"), code.replace("60_000", "600_000"));
    return start(process.execPath, ["node_modules/vitest/vitest.mjs", "run"]).ended;
  };
  expect(await vitest(example)).toMatchObject({ status: 0 });
  const { status, stderr } = await vitest(example.replace('acks: "all"', "acks: 1"));
  expect(status).toBe(1);
  expect(stderr).toMatch(/found lost-write.*What happened:.*highwater run -/s);
});

import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, workspace } from "../support/command.ts";

const { cwd, start } = workspace();

test("in a user's project, a failure is shrunk, has a timeline, and replays from the line that it prints", async () => {
  mkdirSync(join(cwd, "node_modules/.bin"), { recursive: true });
  symlinkSync(ROOT, join(cwd, "node_modules/highwater"));
  for (const name of ["vitest", "kafkajs", ".bin/vitest"])
    symlinkSync(join(ROOT, "node_modules", name), join(cwd, "node_modules", name));
  cpSync(join(ROOT, "examples/billing.ts"), join(cwd, "billing.ts"));
  const [setUp] = readFileSync(join(ROOT, "examples/billing.test.ts"), "utf8").split("\ntest(");
  const options = '{ faults: ["kill"], targets: ["clients"] }';
  const own = `describe("it's $HOME", () => test("once (a+b)", () => expect(billing(startBilling)).toSurviveFaults(${options}), 1e5));`;
  writeFileSync(
    join(cwd, "my.test.ts"),
    `import { describe } from "vitest";\n${setUp}\n${own}\ntest("other", () => {});`,
  );
  writeFileSync(
    join(cwd, "vitest.config.mjs"),
    "export default { test: { server: { deps: { external: [/dist/] } } } };",
  );
  const shell = async (command) => {
    const { status, stdout, stderr } = await start("sh", [
      "-c",
      `NO_COLOR=1 ${command.replace("npx ", "node_modules/.bin/")}`,
    ]).ended;
    return { status, text: stdout + stderr };
  };

  const found = await shell("npx vitest run");
  expect(found.text).toMatch(
    /Found duplicate-processing in run \d+, and shrunk to 1 fault\..*\(order-\d+\) was delivered twice:.*What happened:/s,
  );
  expect(found.text).not.toContain("did not come out the same");
  const [timeline] = /\S+duplicate-processing-\w+\.html/.exec(found.text);
  expect(readFileSync(timeline, "utf8")).toContain('id="recording">H4sI');

  const replayed = await shell(/HIGHWATER_REPLAY=.*/.exec(found.text)[0]);
  expect(replayed.text).toMatch(/Found duplicate-processing in the replay of 1 fault\./);
  expect(replayed.text).toContain(timeline);
  expect(replayed.text).toMatch(/1 failed \| 1 skipped/);
  expect([found.status, replayed.status]).toEqual([1, 1]);
}, 300_000);

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { loadScenario, runScenario } from "../../cli/library.ts";

test("the digest is the same in another process and in a worker, and differs with the seed", async () => {
  const scenario = loadScenario("exactly-once-pipeline");
  const { digest } = runScenario(scenario);
  const core = new URL("../../dist/cli/core.js", import.meta.url).href;
  const digestThere = `import(${JSON.stringify(core)}).then((core) => core.runScenario(${JSON.stringify(scenario)}).digest)`;
  const env = { ...process.env, TZ: "Asia/Kathmandu", LC_ALL: "tr_TR.UTF-8" };
  expect(
    execFileSync(process.execPath, ["--no-opt", "-e", `${digestThere}.then(console.log)`], {
      encoding: "utf8",
      env,
    }).trim(),
  ).toBe(digest);
  const worker = new Worker(
    `${digestThere}.then((digest) => require("node:worker_threads").parentPort.postMessage(digest))`,
    { eval: true },
  );
  expect(await once(worker, "message")).toEqual([digest]);
  expect(runScenario(scenario, { seed: 2 }).digest).not.toBe(digest);
});

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadScenario, RELEASES, runScenario } from "../../cli/library.ts";
import { pipelines, scenarios } from "../support/arbitraries.ts";

test("any scenario on any release runs to a verdict, and gives the same one again with tracing on", () => {
  fc.assert(
    fc.property(scenarios(...RELEASES), (scenario) => {
      expect(runScenario(scenario, { tracer: () => {} })).toEqual(runScenario(scenario));
    }),
    { seed: 1, numRuns: 150 },
  );
});

// With a disk lost, 2.8 does break promises: see the last replica standing, in other-failures.test.ts.
test("2.8 breaks no promise while no disk loses data", () => {
  fc.assert(
    fc.property(scenarios("2.8"), (scenario) => {
      const faults = scenario.faults.map((fault) =>
        ["wipe", "power-loss"].includes(fault.do) ? { ...fault, do: "kill" } : fault,
      );
      expect(runScenario({ ...scenario, faults }).anomalies.filter(({ promised }) => promised)).toEqual([]);
    }),
    { seed: 2, numRuns: 300 },
  );
});

test("any pipeline on any release runs to a verdict, and gives the same one again with tracing on", () => {
  fc.assert(
    fc.property(pipelines(...RELEASES), (scenario) => {
      expect(runScenario(scenario, { tracer: () => {} })).toEqual(runScenario(scenario));
    }),
    { seed: 3, numRuns: 40 },
  );
});

// 2.8 has no defence against a request that arrives late (KIP-890), so that fix is turned on.
// It also has stalls that were fixed later, such as KAFKA-13435, so progress is not claimed.
test("no pipeline on 2.8 with KIP-890 breaks a promise about its records while no disk loses data", () => {
  const switches = { verifyTxnOffsetCommit: true, epochBumpPerTransaction: true };
  fc.assert(
    fc.property(pipelines("2.8"), (scenario) => {
      const faults = scenario.faults.map((fault) =>
        ["wipe", "power-loss"].includes(fault.do) ? { ...fault, do: "kill" } : fault,
      );
      const { anomalies } = runScenario({ ...scenario, faults }, { switches });
      expect(anomalies.filter(({ promised, kind }) => promised && kind !== "no-progress")).toEqual([]);
    }),
    { seed: 4, numRuns: 100 },
  );
});

test("the digest is the same in another process and in a worker, and differs with the seed", async () => {
  const scenario = loadScenario("exactly-once-pipeline");
  const { digest } = runScenario(scenario);
  const core = new URL("../../dist/scenarios/index.js", import.meta.url).href;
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

// Runs the command as a user would, start-up included.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const MAIN = here(`../../${JSON.parse(readFileSync(here("../../package.json"), "utf8")).bin.highwater}`);

/** Throws unless it ends with a verdict. `result` is what it printed, if that was asked for as JSON. */
export function measureCommand(args, { heapMb } = {}) {
  const flags = ["--require", here("usage.cjs"), ...(heapMb ? [`--max-old-space-size=${heapMb}`] : [])];
  const startMs = performance.now();
  const { status, output } = spawnSync(process.execPath, [...flags, MAIN, ...args.map(String)], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    maxBuffer: 2 ** 30,
  });
  const wallS = (performance.now() - startMs) / 1000;
  const [, stdout, stderr, usage] = output;
  if (status !== 0 && status !== 1) throw new Error(`highwater ${args.join(" ")} ended with ${status}: ${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(usage);
  const result = args.includes("--json") ? JSON.parse(stdout) : undefined;
  return { result, wallS, cpuS: (userCPUTime + systemCPUTime) / 1e6, peakMb: (maxRSS * 1024) / 1e6 };
}

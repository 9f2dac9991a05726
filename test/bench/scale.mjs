// How cost grows with each dimension of a scenario, and what two large clusters cost. All go through the command.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { measureCommand } from "./command.mjs";
import { DIMENSIONS, MID_SIZE_CLUSTER } from "./dimensions.mjs";

const HEAP_MB = 1024;

function measureScenario(scenario, folder, heapMb = HEAP_MB) {
  const file = join(folder, "scenario.json");
  writeFileSync(file, JSON.stringify(scenario));
  return measureCommand(["run", file, "--json"], { heapMb });
}

const costText = ({ cpuS, peakMb, result }) =>
  `${cpuS.toFixed(1)} s, ${Math.round(peakMb)} MB, ${result.events} events`;

export function measureDimensions(folder) {
  return Object.entries(DIMENSIONS).map(([name, { size, scenarioOf }]) => {
    const [once, tenfold] = [size, 10 * size].map((each) => measureScenario(scenarioOf(each), folder));
    console.log(`${name}: ${size} take ${costText(once)}; ${10 * size} take ${costText(tenfold)}`);
    return [`Ten times the ${name}, times the cost`, tenfold.cpuS / once.cpuS, "<=", 12];
  });
}

export function measureMidSize(folder, millionFloorEvents) {
  const before = millionFloorEvents();
  const run = measureScenario(MID_SIZE_CLUSTER, folder);
  const floor = (before + millionFloorEvents()) / 2;
  console.log(`The mid-size cluster: ${costText(run)}`);
  return [
    ["The mid-size cluster, million floor events", run.cpuS * floor, "<=", 300],
    ["The same: peak MB", run.peakMb, "<=", 500],
  ];
}

/** It has the largest default heap, so that a miss still gives a figure. */
export function measureLargest(folder) {
  const [inputs, file] = [join(folder, "cluster"), join(folder, "imported.yaml")];
  mkdirSync(inputs);
  // With the offsets topic, that is just within the limit.
  execFileSync(process.execPath, [
    fileURLToPath(new URL("large-cluster.mjs", import.meta.url)),
    inputs,
    "999",
    "99900",
  ]);
  measureCommand(["import", inputs, "--release", "4.1", "--out", file]);
  const oneMinute = readFileSync(file, "utf8").replace(/^duration: .*/m, "duration: 60s");
  writeFileSync(file, oneMinute);
  const run = measureCommand(["run", file, "--fault", "kill broker-7 at 30s", "--json"], { heapMb: 4096 });
  console.log(`200 brokers and 100,000 partitions, imported: ${costText(run)}`);
  return [["A minute of 200 brokers and 100,000 partitions: peak MB", run.peakMb, "<=", 2000]];
}

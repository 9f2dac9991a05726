// Counts how often each block of code runs at two sizes of a dimension, and prints those that grow fastest as JSON.
// A search of a list counts for as many items as it passes. Usage: node count-work.mjs <dimension> <size> <larger size> ...
import { Session } from "node:inspector/promises";
import { DIMENSIONS } from "./dimensions.mjs";

const session = new Session();
session.connect();
await session.post("Profiler.enable");
await session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
const { runScenario } = await import("../../dist/report/result.js");

let searched = 0;
const { indexOf } = Array.prototype;
for (const method of ["includes", "indexOf"]) {
  const search = Array.prototype[method];
  Array.prototype[method] = function (...args) {
    const passed = indexOf.apply(this, args) + 1 || this.length;
    if (passed > 20) searched += passed;
    return search.apply(this, args);
  };
}

async function countsOf(scenario) {
  await session.post("Profiler.takePreciseCoverage");
  searched = 0;
  runScenario(scenario);
  const counts = new Map([["searches of long lists", searched]]);
  for (const { url, functions } of (await session.post("Profiler.takePreciseCoverage")).result)
    for (const { functionName, ranges } of url.includes("/dist/") && !url.includes("node_modules") ? functions : [])
      counts.set(
        `${url.split("/dist/").at(-1)} ${functionName} @${ranges[0].startOffset}`,
        Math.max(...ranges.map(({ count }) => count)),
      );
  return counts;
}

const fastest = {};
for (let args = process.argv.slice(2); args.length > 0; args = args.slice(3)) {
  const { scenarioOf } = DIMENSIONS[args[0]];
  const [small, large] = [await countsOf(scenarioOf(Number(args[1]))), await countsOf(scenarioOf(Number(args[2])))];
  fastest[args[0]] = Array.from(large, ([place, count]) => ({ place, small: small.get(place) ?? 0, large: count }))
    .filter((each) => each.large > (2 * each.small * args[2]) / args[1])
    .sort((left, right) => right.large - left.large);
}
console.log(JSON.stringify(fastest));

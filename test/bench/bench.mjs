// Speed and memory, on built code. Speeds are ratios to the floor measured in the same round, and
// each figure is the median of interleaved rounds, so that the machine and its load cancel out.
// Usage: node bench.mjs [runs] [search] [scale] [rediscovery] [mutants] [timeline] [clients] [audit]   (all of them by default)
// `scale` has three parts, which can be named alone: [dimensions] [mid-size] [largest]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { listCatalogue, loadScenario } from "../../dist/cli/library.js";
import { NEWEST_RELEASE } from "../../dist/model/config/releases.js";
import { groupBy } from "../../dist/sim/collections.js";
import { measureClients } from "./clients.mjs";
import { measureCommand } from "./command.mjs";
import { measureDimensions, measureLargest, measureMidSize } from "./scale.mjs";
import { measureTimeline } from "./timeline.mjs";

const ROUNDS = 5;
const SEARCH_SEEDS = [1, 2, 3];

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const run = (script, ...args) =>
  JSON.parse(execFileSync(process.execPath, [here(script), ...args.map(String)], { encoding: "utf8" }));
const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1];
const millionFloorEvents = () => run("floor.mjs").eventsPerSecond / 1e6;

const scratch = mkdtempSync(join(tmpdir(), "highwater-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

function runCommand(file, changes) {
  const changed = join(scratch, "changed.json");
  writeFileSync(changed, JSON.stringify({ ...loadScenario(here(file)), ...changes }));
  return measureCommand(["run", changed, "--json"]);
}

function measureRuns() {
  const releases = ["2.8", "4.1", NEWEST_RELEASE];
  const reference = (release, ...rest) => run("measure.mjs", here("reference.yaml"), release, ...rest);
  const rounds = Array.from({ length: ROUNDS }, () => ({
    floor: millionFloorEvents(),
    warm: releases.map((release) => reference(release, "60s", 10, 20)),
    stretched: releases.map((release) => runCommand("reference.yaml", { release, duration: "1200s" })),
    longer: reference("2.8", "600s", 2, 4),
    version: measureCommand(["--version"]),
    kernel: run("kernel.mjs", "kernel").eventsPerSecond / run("kernel.mjs", "fake-timers").eventsPerSecond,
  }));
  const over = (figure) => median(rounds.map(figure));
  const idle = runCommand("idle.yaml");
  const idleKraft = runCommand("idle-day.yaml", { release: NEWEST_RELEASE });
  const large = runCommand("large.yaml");
  const floor = over((round) => round.floor);
  const idleDaySeconds = idle.result.wallMs / 1000 / (idle.result.simulatedMs / 86_400_000);
  const timesRealTime = ({ simulatedMs, wallMs }) => simulatedMs / wallMs;
  const timesThroughCommand = ({ result, wallS }) => result.simulatedMs / 1000 / wallS;
  console.log(`Floor: ${floor.toFixed(1)} million events a second`);
  console.log(`Reference run: ${Math.round(over(({ warm }) => timesRealTime(warm[0])))} times real time`);
  console.log(`An idle day: ${idleDaySeconds.toFixed(1)} s. The large run: ${large.wallS.toFixed(1)} s`);
  // biome-ignore format: a table
  return [
    ...releases.map((release, index) => [`Reference run on ${release}, warm: simulated s per million floor events`, over((round) => timesRealTime(round.warm[index]) / round.floor), ">=", 150]),
    ...releases.map((release, index) => [`The same on ${release} for 1,200 s, through the command`, over((round) => timesThroughCommand(round.stretched[index]) / round.floor), ">=", 120]),
    ["Ten times the duration, times the cost", over(({ warm, longer }) => longer.wallMs / warm[0].wallMs), "<=", 12],
    ["--version, processor time in million floor events", over((round) => round.version.cpuS * round.floor), "<=", 1.5],
    ["An idle day with a live group, million floor events", idleDaySeconds * floor, "<=", 50],
    [`A day that is almost idle on ${NEWEST_RELEASE}, million events`, idleKraft.result.events / 1e6, "<=", 1],
    [`30 brokers, 1,000 partitions, ${large.result.records.sent} records: peak MB`, large.peakMb, "<=", 1000],
    ["The kernel, times the rate of fake-timers", over(({ kernel }) => kernel), ">=", 5],
  ];
}

function measureSearch() {
  const floors = [millionFloorEvents()];
  const [one, two] = [1, 2].map((workers) => {
    const flags = ["--time", "15s", "--workers", workers, "--out", join(scratch, "findings"), "--json"];
    const { result, wallS, cpuS } = measureCommand(["search", ...flags]);
    floors.push(millionFloorEvents());
    console.log(
      `Search on ${workers} worker(s): ${result.runs} runs in ${wallS.toFixed(1)} s, with ${cpuS.toFixed(1)} s of processor time`,
    );
    return result.runs / wallS;
  });
  return [
    ["Search on one worker for 15 s, runs per million floor events", one / median(floors), ">=", 20],
    ["Search on two workers, times the rate of one", two / one, ">=", 1.7],
  ];
}

/** Entries with the same fixes turned off are one bug to a search. */
function measureRediscovery() {
  const bugs = groupBy(
    listCatalogue().filter(({ fixedBy }) => fixedBy !== undefined),
    ({ id }) => `${loadScenario(id).fixedBy} ${loadScenario(id).maskedBy}`,
  );
  const medians = Array.from(bugs.values(), ([{ id }]) => {
    const finds = SEARCH_SEEDS.map((seed) => run("rediscover.mjs", id, seed));
    const [runs, wallMs, faults] = ["run", "wallMs", "faults"].map((field) =>
      median(finds.map((find) => find?.[field] ?? Number.POSITIVE_INFINITY)),
    );
    const kinds = [...new Set(finds.flatMap((find) => find?.kind ?? []))].join(", ") || "nothing";
    const found = `${kinds} on ${finds.filter(Boolean).length} of ${finds.length} seeds`;
    console.log(`${id.padEnd(44)} ${found}; medians: ${runs} runs, ${Math.round(wallMs / 1000)} s, ${faults} faults`);
    return { wallMs, faults };
  });
  // biome-ignore format: a table
  return [
    [`Of ${bugs.size} bugs, those missed in 60 s on most seeds`, medians.filter(({ wallMs }) => !Number.isFinite(wallMs)).length, "<=", 0],
    ["Most faults left in a shrunk finding", Math.max(...medians.map(({ faults }) => faults).filter(Number.isFinite)), "<=", 5],
  ];
}

function measureMutants() {
  const percentCaught = (half, method) => {
    const catches = run("catch-mutants.mjs", half, method);
    const caught = catches.filter(({ run }) => run !== null);
    const byAssertion = caught.filter(({ by }) => by === "assertion").length;
    console.log(`${half}, ${method}: ${caught.length} of ${catches.length}, ${byAssertion} of them by an assertion`);
    return (100 * caught.length) / catches.length;
  };
  const [, , steered] = ["seen", "unseen"].flatMap((half) =>
    ["steered", "random"].map((how) => percentCaught(half, how)),
  );
  return [["Unseen mutants caught within 5,000 runs, per cent", steered, ">=", 90]];
}

function measureAudit() {
  const folder = mkdtempSync(join(tmpdir(), "highwater-"));
  const figures = [1000, 100_000].flatMap((topicCount) => {
    run("large-cluster.mjs", folder, topicCount);
    const rounds = Array.from({ length: 3 }, () => ({ floor: millionFloorEvents(), ...run("enumerate.mjs", folder) }));
    const over = (figure) => median(rounds.map(figure));
    const name = `200 brokers, 100,000 partitions in ${topicCount} topics`;
    console.log(`${name}: ${(over(({ wallMs }) => wallMs) / 1000).toFixed(1)} s to find ${rounds[0].impacts} impacts`);
    return [
      [`${name}: million floor events`, over(({ wallMs, floor }) => (wallMs / 1000) * floor), "<=", 100],
      ["The same: peak MB", over(({ peakBytes }) => peakBytes / 1e6), "<=", 1000],
    ];
  });
  rmSync(folder, { recursive: true });
  return figures;
}

const SCALE_PARTS = {
  dimensions: () => measureDimensions(scratch),
  "mid-size": () => measureMidSize(scratch, millionFloorEvents),
  largest: () => measureLargest(scratch),
};

const PARTS = {
  runs: measureRuns,
  search: measureSearch,
  ...SCALE_PARTS,
  rediscovery: measureRediscovery,
  mutants: measureMutants,
  timeline: measureTimeline,
  clients: measureClients,
  audit: measureAudit,
};

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model} (${process.arch})`);
const named = process.argv.slice(2).flatMap((part) => (part === "scale" ? Object.keys(SCALE_PARTS) : part));
for (const part of named.length > 0 ? named : Object.keys(PARTS)) {
  console.log();
  for (const [name, value, relation, target] of await PARTS[part]()) {
    const isMet = relation === ">=" ? value >= target : value <= target;
    console.log(
      `${name.padEnd(72)} ${value.toFixed(1).padStart(7)}   target ${relation} ${target}   ${isMet ? "met" : "MISSED"}`,
    );
    if (!isMet) process.exitCode = 1;
  }
}

// Speed and memory, on built code. Speeds are ratios to the floor measured in the same round, and
// each figure is the median of interleaved rounds, so that the machine and its load cancel out.
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";

const ROUNDS = 7;

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const run = (script, ...args) =>
  JSON.parse(execFileSync(process.execPath, [here(script), ...args], { encoding: "utf8" }));
const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1];

const rounds = Array.from({ length: ROUNDS }, () => ({
  floor: run("floor.mjs").eventsPerSecond,
  reference: run("measure.mjs", here("reference.yaml"), "60s", "10", "20"),
  longer: run("measure.mjs", here("reference.yaml"), "600s", "2", "4"),
}));
const idle = run("command.mjs", here("idle.yaml"));
const large = run("command.mjs", here("large.yaml"));
const floor = median(rounds.map((round) => round.floor));
const idleDays = idle.simulatedMs / 86_400_000;

const timesRealTime = ({ reference }) => reference.simulatedMs / reference.wallMs;
const rows = [
  [
    "Reference run, simulated s per million floor events",
    median(rounds.map((round) => timesRealTime(round) / (round.floor / 1e6))),
    ">=",
    100,
  ],
  [
    "Ten times the duration, times the cost",
    median(rounds.map(({ reference, longer }) => longer.wallMs / reference.wallMs)),
    "<=",
    12,
  ],
  ["An idle day with a live group, million floor events", (idle.wallMs / 1000 / idleDays) * (floor / 1e6), "<=", 50],
  [`30 brokers, 1,000 partitions, ${large.sent} records: peak MB`, large.peakBytes / 1e6, "<=", 1000],
];

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model} (${process.arch})`);
console.log(`Floor: ${(floor / 1e6).toFixed(1)} million events a second`);
console.log(`Reference run: ${Math.round(median(rounds.map(timesRealTime)))} times real time`);
console.log(`Idle run: ${(idle.wallMs / 1000).toFixed(1)} s for ${idleDays.toFixed(1)} days`);
console.log(`Large run: ${(large.wallMs / 1000).toFixed(1)} s\n`);
for (const [name, value, relation, target] of rows) {
  const isMet = relation === ">=" ? value >= target : value <= target;
  console.log(
    `${name.padEnd(58)} ${value.toFixed(1).padStart(7)}   target ${relation} ${target}   ${isMet ? "met" : "MISSED"}`,
  );
  if (!isMet) process.exitCode = 1;
}

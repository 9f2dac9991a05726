// Runs a search without a scenario, and prints how fast it goes once V8 has compiled the model, and from cold.
// Usage: node search-rate.mjs <workers>
import { search } from "../../dist/cli/library.js";

const workers = Number(process.argv[2]);
const [warmRuns, runs] = [5000 * workers, 8000 * workers];
let warm;
let last;
const { wallMs } = await search({
  workers,
  runs,
  onProgress: (count) => {
    if (count !== last?.count) last = { count, timeMs: performance.now() };
    if (count >= warmRuns) warm ??= last;
  },
});
const runsPerSecond = (1000 * (last.count - warm.count)) / (last.timeMs - warm.timeMs);
console.log(JSON.stringify({ runsPerSecond, coldRunsPerSecond: (1000 * runs) / wallMs }));

// Runs `highwater run <file> --json` in this process, and prints its cost and its peak memory as JSON.
// Usage: node command.mjs <file>
const { log } = console;
let output = "";
console.log = (text) => {
  output += text;
};
process.argv.splice(2, 1, "run", process.argv[2], "--json");
await import("../../dist/cli/main.js");

const { wallMs, simulatedMs, records } = JSON.parse(output);
log(JSON.stringify({ wallMs, simulatedMs, sent: records.sent, peakBytes: process.resourceUsage().maxRSS * 1024 }));

// Runs every failure of the catalogue on every release and mode, and stores its ranges. Then tries every claim on every
// release. The tests check only where an answer changes. With ids as arguments, it measures just those.

import { readFileSync, writeFileSync } from "node:fs";
import { listCatalogue, listClaims, RELEASES, tryClaim } from "../../dist/cli/library.js";
import { MODES } from "../../dist/model/config/releases.js";
import { rangesText } from "../../dist/scenarios/ranges.js";
import { TRUE_ON } from "./claims.mjs";
import { measureRanges } from "./ranges.mjs";

const FILE = new URL("../../scenarios/catalogue/ranges.json", import.meta.url);

const ids = process.argv.slice(2);
const failures = listCatalogue().filter(({ category }) => category !== undefined);
const claims = listClaims();
const unknown = ids.filter((id) => ![...failures, ...claims].some((each) => each.id === id));
if (unknown.length > 0) throw new Error(`no such failure or claim: ${unknown.join(", ")}`);
const isWanted = ({ id }) => ids.length === 0 || ids.includes(id);

const stored = JSON.parse(readFileSync(FILE, "utf8"));
for (const entry of failures.filter(isWanted)) {
  stored[entry.id] = measureRanges(entry);
  console.log(entry.id, ...MODES.map((mode) => `| ${rangesText(stored[entry.id], mode) || "none"}`));
}
writeFileSync(FILE, `${JSON.stringify(Object.fromEntries(failures.map(({ id }) => [id, stored[id]])), null, 2)}\n`);

for (const claim of claims.filter(isWanted)) {
  const expected = new Map(TRUE_ON).get(claim.id);
  const wrong = RELEASES.filter((release) => tryClaim(claim, { release }).holds !== expected.includes(release));
  if (wrong.length === 0) continue;
  console.error(`${claim.id} does not come out as Kafka's source says on ${wrong.join(", ")}`);
  process.exitCode = 1;
}

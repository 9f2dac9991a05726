// How the page of a run with a million events opens and responds, in Chromium with no GPU.
// Usage: node timeline.mjs, or `await measureTimeline()` for rows of [name, value, relation, target].
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { quantile } from "d3";
import { launchChromium } from "../viz/chromium.mjs";

const OPENINGS = 5;
const SETTLE_MS = 2500;
const FRAMES = 120;

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** Needs `chromium` on the PATH. */
export async function measureTimeline() {
  const folder = mkdtempSync(join(tmpdir(), "highwater-"));
  const browser = await launchChromium(execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim());
  try {
    const file = join(folder, "timeline.html");
    const command = [here("../../dist/cli/main.js"), "run", here("timeline.yaml"), "--json", "--html", file];
    const { events } = JSON.parse(execFileSync(process.execPath, command, { encoding: "utf8" }));
    if (events < 1e6) throw new Error(`timeline.yaml makes only ${events} events: raise its duration`);

    const openingsMs = [];
    let page;
    for (let round = 0; round < OPENINGS; round++) {
      await page?.close();
      page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      // A new window keeps Chromium busy for about a second, which is no part of opening the page.
      await page.waitForTimeout(SETTLE_MS);
      await page.goto(pathToFileURL(file).href, { waitUntil: "commit" });
      openingsMs.push(await page.evaluate(untilDrawn));
    }
    await page.keyboard.press("0");
    const scrubsMs = await page.evaluate(timeFrames, { count: FRAMES });
    const zoomsMs = await page.evaluate(timeFrames, { count: FRAMES, keys: "++++]]][[[++++--------" });
    const subject = `Timeline of ${(events / 1e6).toFixed(2)} million events`;
    return [
      [`${subject}: s to open`, quantile(openingsMs, 0.5) / 1000, "<=", 2],
      ["Timeline: ms a frame while scrubbing, 95th percentile", quantile(scrubsMs, 0.95), "<=", 34],
      ["Timeline: ms a frame while zooming, 95th percentile", quantile(zoomsMs, 0.95), "<=", 100],
      ["Timeline: MB of HTML", statSync(file).size / 1e6, "<=", 25],
    ];
  } finally {
    await browser.close();
    rmSync(folder, { recursive: true });
  }
}

/** In the page: the time from the start of navigation to the frame after the one that has the logs. */
async function untilDrawn() {
  while (!document.querySelector("svg.logs .cell")) {
    if (document.querySelector("[role=alert]")) throw new Error(document.querySelector("main").textContent);
    await new Promise(requestAnimationFrame);
  }
  await new Promise(requestAnimationFrame);
  return performance.now();
}

/** In the page: the time between frames, with a key press or else a move of the scrubber in each. 16.7 ms is the least. */
async function timeFrames({ count, keys }) {
  const scrubber = document.querySelector("input[type=range]");
  const picture = () =>
    document.querySelector("svg.lanes").getAttribute("aria-label") + document.querySelector(".heading h2").textContent;
  const framesMs = [];
  const seen = new Set();
  await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < count; frame++) {
    const startMs = performance.now();
    if (keys === undefined) {
      scrubber.value = (scrubber.max * frame) / count;
      scrubber.dispatchEvent(new Event("input"));
    } else {
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key: keys[frame % keys.length], bubbles: true }));
    }
    await new Promise(requestAnimationFrame);
    framesMs.push(performance.now() - startMs);
    seen.add(picture());
  }
  if (seen.size < 10) throw new Error("the picture did not follow the input");
  return framesMs;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [name, value, relation, target] of await measureTimeline())
    console.log(`${name.padEnd(58)} ${value.toFixed(1).padStart(7)}   target ${relation} ${target}`);
}

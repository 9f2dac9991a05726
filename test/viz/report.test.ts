// The page that `run --html` writes.

import { spawnSync } from "node:child_process";
import { existsSync, linkSync, openSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect } from "vitest";
import { MAIN } from "../support/command.ts";
import { downloaded, expectAccessible, folder, highwater, PHONE, report, test, textOf } from "./browser.ts";
import { CATALOGUE } from "./support.ts";

const { url, result } = report("lost.html", "kafka-1211-double-failover");
const { story } = result;
const RECORD = /#\d+/.exec(story[0].text)[0];
const indexOf = (words) => story.findIndex(({ text }) => text.includes(words));
const cursorSeconds = async (page) => Number(await page.getByRole("slider").inputValue()) / 1e6;
const spanOf = async (page) =>
  (await page.locator("svg.lanes").first().getAttribute("aria-label")).match(/[\d.]+(?= s)/g).map(Number);
const toStep = (page, words) => page.locator(".story button").nth(indexOf(words)).click();

test("it opens at the anomaly, with its story in the list and on the lanes", async ({ open }) => {
  const page = await open(url);
  await textOf(page, ".verdict").toContain(result.anomalies[0].summary);
  await textOf(page, ".digest").toBe(result.digest);
  await textOf(page, ".caption").toContain(story.findLast(({ text }) => text.includes("truncates")).text);
  expect(await page.locator(".story button").allTextContents()).toEqual(
    story.map(({ text }) => expect.stringContaining(text)),
  );
  expect(await page.locator(".pin").count()).toBe(story.length);
  await textOf(page, ".lane .name").toBe("zookeeper\ncontroller\nbroker-1\nbroker-2\nbroker-3\nshop");
  await textOf(page, ".pin .tag").toContain(`elected without ${RECORD}`);
  expect(await page.locator(".lanes .copy .cross").count()).toBe(3);
});

test("an undecided run is not called clean, and its summary has the report's lines", async ({ open }) => {
  writeFileSync(
    join(folder, "open.yaml"),
    `release: "4.1"
duration: 20s
topics: { orders: { replicas: 1 } }
producers: { shop: { topic: orders, config: { delivery.timeout.ms: 3000, request.timeout.ms: 2000 } } }
faults:
  - { at: 2s, do: kill, target: leader(orders-0), for: 8s }
  - { when: txn-commit, do: kill, target: shop }`,
  );
  const page = await open(report("open.html", "open.yaml").url);
  const lines = highwater("run", "open.yaml").stdout.match(/(Undecided|Failed sends|Longest outage): .*/g);
  expect(new Set(lines.map((line) => line.split(":")[0])).size).toBe(3);
  await textOf(page, ".verdict").toBe("undecided");
  await textOf(page, ".summary p").toContain(lines.join("\n"));
  expect(await page.locator(".chip.good").count()).toBe(0);
  await expectAccessible(page);
});

test.for([
  ["light", {}],
  ["dark", PHONE],
])("an operator's day is labelled, keyed and exported, in the %s theme", async ([colorScheme, device], { open }) => {
  writeFileSync(
    join(folder, "day.yaml"),
    `release: "3.9"
mode: zookeeper
duration: 12s
brokers: [{ id: 1, rack: "<b>&" }, { id: 2, rack: b }, { id: 3, rack: c, release: "3.6" }, { id: 4, rack: c }]
topics: { orders: { replicas: [[1, 2, 3]] } }
producers: { shop: { topic: orders, rate: 1 } }
faults:
  - { at: 1s, do: upgrade, target: broker-3, release: "3.9" }
  - { at: 5s, do: set-config, topic: orders, config: { min.insync.replicas: 2 } }
  - { at: 7s, do: destroy, target: broker-4 }`,
  );
  const page = await open(report("day.html", "day.yaml").url, { colorScheme, ...device });
  await page.keyboard.press("0");
  await textOf(page, ".summary").toContain("Kafka 3.6 and 3.9 on ZooKeeper");
  await textOf(page, "[data-lane=broker-1] .detail").toContain("<b>&");
  await textOf(page, "[data-lane=broker-3] .detail").toBe("rack c\n3.6 → 3.9");
  await textOf(page, ".legend text").toContain("operator's change\ngone for good");
  await page.locator(".band.action", { hasText: "sets min.insync.replicas=2" }).locator(".diamond").click();
  await textOf(page, ".caption").toContain("an operator sets min.insync.replicas=2 for orders");
  await expectAccessible(page);
  const { text } = await downloaded(page, "Export SVG");
  for (const words of ["rack &lt;b&gt;&amp;", "upgrades broker-3 to 3.9", "destroyed, gone for good"])
    expect(text).toContain(words);
});

test("the keys step through a truncation, and the logs and beliefs follow", async ({ open }) => {
  const page = await open(url);
  await toStep(page, "broker-2 is elected");
  await textOf(page, "[data-belief=broker-3] .warning").toContain("1 ✗");
  const cut = page.locator("[data-replica=broker-3] .cell.cut");
  expect(await cut.count()).toBe(0);
  await page.keyboard.press("n");
  await textOf(page, ".caption").toContain(story[indexOf("broker-3 truncates")].text);
  await textOf(page, "[data-replica=broker-3] .cell.cut .record").toBe(RECORD);
  await page.keyboard.press("ArrowLeft");
  await textOf(page, ".caption").toContain("broker-3 follows broker-2");
  expect(await cut.count()).toBe(0);
  await page.getByLabel("Step by").selectOption("message");
  await page.getByRole("button", { name: "Back" }).click();
  await textOf(page, ".caption").toContain("broker-3 gets the LeaderAndIsr request");
  await textOf(page, ".current .arrow text").toBe("LeaderAndIsr");
});

test("it plays, pauses and scrubs", async ({ open }) => {
  const page = await open(url);
  await page.keyboard.press("Home");
  await page.keyboard.press(" ");
  await expect.poll(() => cursorSeconds(page)).toBeGreaterThan(0.2);
  await page.getByRole("button", { name: "Pause" }).click();
  await page.getByRole("button", { name: "Play" }).waitFor();
  await page.waitForTimeout(200);
  const pausedAt = await cursorSeconds(page);
  await page.waitForTimeout(200);
  expect(await cursorSeconds(page)).toBe(pausedAt);
  await page.getByRole("slider").fill("30000000");
  await textOf(page, ".heading h2").toBe("Logs of orders-0 at 30.000 s");
  const axis = await page.locator(".axis rect").first().boundingBox();
  await page.mouse.move(axis.x + axis.width / 2, axis.y + 5);
  await page.mouse.down();
  await page.mouse.move(axis.x + axis.width, axis.y + 5, { steps: 3 });
  await page.mouse.up();
  expect(await cursorSeconds(page)).toBeCloseTo((await spanOf(page))[1], 2);
});

test("it zooms from a summary down to single requests, pans, and filters", async ({ open }) => {
  const page = await open(url);
  await toStep(page, "acknowledgement");
  expect(await page.locator(".lanes .histogram").count()).toBeGreaterThan(0);
  const lane = await page.locator("[data-lane=broker-2]").boundingBox();
  const before = await spanOf(page);
  await page.mouse.move(lane.x + lane.width / 2, lane.y + 3);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await expect.poll(async () => (await spanOf(page))[0]).toBeGreaterThan(before[0]);
  const [from, to] = await spanOf(page);
  await page.waitForTimeout(200);
  await page.mouse.down();
  await page.mouse.move(lane.x + lane.width / 4, lane.y + 3, { steps: 4 });
  await page.mouse.up();
  const moved = await spanOf(page);
  expect(moved[0] - from).toBeGreaterThan((to - from) / 5);
  expect(moved[1] - moved[0]).toBeCloseTo(to - from, 1);

  await toStep(page, "acknowledgement");
  for (let press = 0; press < 7; press++) await page.keyboard.press("+");
  await textOf(page, ".arrows title").toMatch(/Produce request.*Fetch/s);
  expect(await page.locator(".lanes .histogram").count()).toBe(0);
  await page.getByText("Filters").click();
  await page.getByLabel("Replication").uncheck();
  await textOf(page, ".arrows title").not.toContain("Fetch");
  await page.getByRole("checkbox", { name: "shop" }).uncheck();
  await textOf(page, ".lane .name, .arrows title").not.toContain("shop");
});

test("on a phone, two fingers zoom and one scrolls the page", async ({ open }) => {
  const page = await open(url, PHONE);
  const session = await page.context().newCDPSession(page);
  const lane = page.locator("[data-lane=broker-1]");
  await lane.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const [{ y }, scrolled] = [await lane.boundingBox(), await page.evaluate("scrollY")];
  const swipe = async (pointsAt) => {
    for (let step = 0; step <= 8; step++)
      await session.send("Input.dispatchTouchEvent", {
        type: step ? "touchMove" : "touchStart",
        touchPoints: pointsAt(step),
      });
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  const [from, to] = await spanOf(page);
  await swipe((step) => [-1, 1].map((side) => ({ x: 220 + side * (20 + 8 * step), y })));
  await expect.poll(async () => (await spanOf(page)).reduce((start, end) => end - start)).toBeLessThan((to - from) / 4);
  await swipe((step) => [{ x: 220, y: y - 25 * step }]);
  await expect.poll(() => page.evaluate("scrollY")).toBeGreaterThan(scrolled + 50);
});

test("a click on a record shows its life, and one on an event its causes", async ({ open }) => {
  const page = await open(url);
  await page.locator(".cell.cut.chosen").click();
  await textOf(page, ".life b").toMatch(/^sent\nappended\nreplicated.*acknowledged.*truncated.*lost$/s);
  await page.getByLabel("Go to offset").fill("3");
  await page.locator("[data-replica=broker-2] .cell[data-send='3']").click();
  await textOf(page, ".life b").not.toContain("lost");
  await textOf(page, ".copy text").toContain("has record #3 at offset 3");
  await page.locator(".pin", { hasText: "broker-3 truncates" }).locator("circle").click({ force: true });
  await textOf(page, ".causes li").toMatch(/broker-3 truncates.*LeaderAndIsr.*is elected leader/s);
});

test("groups, transactions, stable and committed offsets and the charts are shown", async ({ open }) => {
  const page = await open(report("workers.html", "kip-447-zombie-commits-after-rebalance").url);
  await textOf(page, "[data-heading='Consumer groups'] .band text").toMatch(
    /generation 2.*worker-1\nworker-2|generation 2.*worker-2\nworker-1/s,
  );
  await textOf(page, "[data-heading=Transactions] .band text").toContain("committed");
  await textOf(page, ".reader").toMatch(/committed \d+/);
  await textOf(page, ".chart .name").toBe("Leader's offsets\nISR size\nWorst lag\nSend latency, ms");
  await page.getByLabel("Partition", { exact: true }).selectOption("invoices-0");
  await textOf(page, ".logs .mark").toMatch(/LSO \d+\nHW \d+\nLEO \d+\nflushed \d+/);
  await expectAccessible(page);
});

test("divergent records are marked in words", async ({ open }) => {
  const page = await open(report("diverged.html", "kip-279-fast-failover-divergence").url);
  await textOf(page, ".logs .warning").toMatch(/≠ leader from \d+/);
  await textOf(page, ".divergent text").toContain("≠");
});

test("the exported SVG stands alone, with the story in it", async ({ open }) => {
  const { name, text } = await downloaded(await open(url), "Export SVG");
  expect(name).toMatch(/^two-failovers.*\.svg$/);
  writeFileSync(
    join(folder, "view.html"),
    `<svg class="lanes"></svg><img src="data:image/svg+xml,${encodeURIComponent(text)}">`,
  );
  const page = await open(pathToFileURL(join(folder, "view.html")).href);
  expect(await page.locator("img").evaluate((image) => image.naturalWidth)).toBeGreaterThan(800);
  for (const words of [story[0].text, `has ${RECORD}`, "LEO", 'id="hatch-down"', 'fill="url(#hatch-down)"'])
    expect(text).toContain(words);
  expect(text).not.toMatch(/var\(|class=/);
});

test.for([
  ["light", {}],
  ["dark", { colorScheme: "dark" }],
  ["on a phone", PHONE],
])("it passes axe, %s", async ([, options], { open }) => {
  const page = await open(url, options);
  await page.getByText("Filters").click();
  await expectAccessible(page);
});

test("a scenario's text stays text", async ({ open }) => {
  const title = `</script><script>alert(1)</script><img src=x onerror="alert(2)"> <!-- $& \u0007`;
  const scenario = {
    title,
    description: title,
    release: "2.8",
    duration: "2s",
    topics: { t: {} },
    producers: { p: { topic: "t", keys: [title] } },
    consumers: { c: { topic: "t", config: { "group.id": "</svg><b>" } } },
  };
  writeFileSync(join(folder, "markup.json"), JSON.stringify(scenario));
  const page = await open(report("markup.html", "markup.json").url);
  await textOf(page, "h1").toBe(title);
  await textOf(page, ".lane title").toContain("</svg><b>");
  expect([await page.locator("img").count(), await page.locator("script").count()]).toEqual([0, 2]);
  const { text } = await downloaded(page, "Export SVG");
  expect(
    await page.evaluate(
      (svg) =>
        new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("parsererror, script, img").length,
      text,
    ),
  ).toBe(0);
});

test("a page that is cut short says so", async ({ open }) => {
  const whole = readFileSync(join(folder, "lost.html"), "utf8");
  writeFileSync(join(folder, "cut.html"), whole.slice(0, whole.indexOf('id="recording"') + 4000));
  await textOf(await open(pathToFileURL(join(folder, "cut.html")).href), "[role=alert]").toContain("damaged");
});

test.for([500, 3])(
  "a run that stops after %i events, with no verdict, is shown as far as it got",
  async (maxEvents, { open }) => {
    writeFileSync(join(folder, "short.yaml"), `${CATALOGUE["healthy-cluster"]}maxEvents: ${maxEvents}`);
    const short = report("short.html", "short.yaml");
    expect(short.result.error.kind).toBe("event-limit");
    await textOf(await open(short.url), ".verdict").toContain(`limit of ${maxEvents} events`);
  },
);

describe("--html", () => {
  const text = CATALOGUE["retry-duplicates-batch"];
  writeFileSync(join(folder, "mine.yaml"), text);
  writeFileSync(join(folder, "kept.json"), "an earlier trace");
  linkSync(join(folder, "mine.yaml"), join(folder, "linked.html"));
  symlinkSync("new.json", join(folder, "dangling.html"));

  test.for([
    [["--html", "./mine.yaml"], "would overwrite"],
    [["--html", "linked.html"], "would overwrite"],
    [["--html", "kept.json", "--trace", "./kept.json"], "would overwrite"],
    [["--html", "unmade.json", "--trace", "./unmade.json"], "would overwrite"],
    [["--html", "dangling.html", "--trace", "new.json"], "would overwrite"],
    [["--html", "no/such/folder.html"], "no such file"],
    [["--html", "."], "directory"],
  ])("refuses %j", ([flags, cause]) => {
    const { status, stderr } = highwater("run", "mine.yaml", ...flags);
    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(["mine.yaml", "kept.json"].map((name) => readFileSync(join(folder, name), "utf8"))).toEqual([
      text,
      "an earlier trace",
    ]);
    expect(existsSync(join(folder, "unmade.json"))).toBe(false);
  });

  test("takes a scenario from standard input, and does not overwrite the file behind that", () => {
    const statusWith = (target) =>
      spawnSync(process.execPath, [MAIN, "run", "-", "--json", "--html", target], {
        cwd: folder,
        stdio: [openSync(join(folder, "mine.yaml")), "pipe", "pipe"],
      }).status;
    expect([statusWith("piped.html"), statusWith("mine.yaml")]).toEqual([0, 2]);
    expect(readFileSync(join(folder, "mine.yaml"), "utf8")).toBe(text);
  });

  test("goes with --trace, changes no result, and says where the page is", () => {
    const { stdout } = highwater("run", "mine.yaml", "--no-remedies", "--html", "both.html", "--trace", "both.json");
    const { digest } = JSON.parse(highwater("run", "mine.yaml", "--json").stdout);
    expect(stdout).toMatch(new RegExp(`digest ${digest}.*both\\.html`, "s"));
    expect(JSON.parse(readFileSync(join(folder, "both.json"), "utf8")).result.digest).toBe(digest);
  });
});

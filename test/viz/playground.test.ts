// The playground and the lessons, with the simulator in a worker.

import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect } from "vitest";

import { parseScenario, runScenario } from "../../cli/core.ts";
import { fragmentOf } from "../../viz/playground/link.ts";
import { downloaded, expectAccessible, folder, highwater, launch, PHONE, SITE, test, textOf } from "./browser.ts";
import { CATALOGUE, course, translations } from "./support.ts";

const SMALL = CATALOGUE["retry-duplicates-batch"];
const OLD_TRACE = readFileSync(new URL("../fixtures/format-1/trace.json", import.meta.url));
const digestOf = (text, overrides) => runScenario(parseScenario(text, overrides)).digest;
const linkTo = async (...texts) => SITE + (await fragmentOf(texts));
const button = (page, name) => page.getByRole("button", { name, exact: true });

async function drop(page, name, content) {
  const dataTransfer = await page.evaluateHandle(
    ([fileName, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (each) => each.charCodeAt(0))], fileName));
      return transfer;
    },
    [name, Buffer.from(content).toString("base64")],
  );
  await page.dispatchEvent("h1", "drop", { dataTransfer });
}

test("every catalogue entry draws, with the digest that it has in Node", { timeout: 600_000 }, async ({ open }) => {
  const page = await open(SITE);
  for (const [id, text] of Object.entries(CATALOGUE)) {
    await page.getByLabel("Catalogue").selectOption(id);
    await textOf(page, ".digest").toBe(digestOf(text));
    expect(await page.locator(".logs .replica").count(), id).toBeGreaterThan(0);
  }
});

test("seed, release and config go into the file, and into the link", async ({ open }) => {
  const page = await open(await linkTo(SMALL), { permissions: ["clipboard-read", "clipboard-write"] });
  await page.getByLabel("Seed").fill("7");
  await page.getByLabel("Seed").press("Enter");
  await page.getByLabel("Release").selectOption("2.3");
  await page.getByLabel("Config").fill("enable.idempotense");
  await page.getByLabel("Value").fill("true");
  await button(page, "Set").click();
  await textOf(page, "[role=alert]").toContain('"enable.idempotence"');
  await page.getByLabel("Config").fill("enable.idempotence");
  await button(page, "Set").click();
  const digest = digestOf(SMALL, { seed: 7, release: "2.3", settings: { "enable.idempotence": true } });
  await textOf(page, ".digest").toBe(digest);
  expect(digestOf((await downloaded(page, "Download")).text)).toBe(digest);
  await button(page, "Copy link").click();
  await textOf(page, "[role=status]").toContain("copied");
  await textOf(await open(await page.evaluate("navigator.clipboard.readText()")), ".digest").toBe(digest);
  await page.goBack();
  await textOf(page, ".digest").toBe(digestOf(SMALL, { seed: 7, release: "2.3" }));
});

test("the mode is offered where a release has both, and gives way to a release that lacks it", async ({ open }) => {
  const text = '{ release: "2.8", duration: 2s, topics: { t: {} }, producers: { p: { topic: t } } }';
  const page = await open(await linkTo(text));
  expect(await page.getByLabel("Mode").count()).toBe(0);
  await page.getByLabel("Release").selectOption("3.6");
  await textOf(page, ".summary").toContain("Kafka 3.6 on KRaft");
  await page.getByLabel("Mode").selectOption("zookeeper");
  await textOf(page, ".digest").toBe(digestOf(text, { release: "3.6", mode: "zookeeper" }));
  await page.getByLabel("Release").selectOption("4.4");
  await textOf(page, ".digest").toBe(digestOf(text, { release: "4.4" }));
});

test("an error is shown on its line, and nothing typed is lost to a reload or a visit to the lessons", async ({
  open,
}) => {
  const page = await open(await linkTo(SMALL));
  await button(page, "Edit YAML").click();
  await page.getByRole("textbox", { name: "Scenario" }).press("Control+End");
  await page.keyboard.insertText("sead: 4");
  await textOf(page, "[role=alert]").toMatch(new RegExp(`^Line ${SMALL.split("\n").length}: .*"seed"`));
  await textOf(page, ".cm-lintRange-error").toContain("sead");
  await textOf(page, ".digest").toBe(digestOf(SMALL));
  await expectAccessible(page);
  await page.reload();
  await page.getByRole("textbox", { name: "Scenario" }).press("Control+End");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.insertText("seed: 4");
  await page.getByRole("link", { name: "Lessons" }).click();
  await page.getByRole("link", { name: "Playground" }).click();
  await textOf(page, ".digest").toBe(digestOf(SMALL, { seed: 4 }));
});

test.for([
  ["Kill it", "broker-2 crashes"],
  ["Pause it", "broker-2 pauses"],
  ["Cut it off", "the network is cut between broker-2 and everything else"],
])("%s, at the cursor, makes a new future to compare with the old", async ([name, sentence], { open }) => {
  const page = await open(await linkTo(SMALL));
  await page.getByRole("slider").fill("4000000");
  await page.getByLabel("Node", { exact: true }).selectOption("broker-2");
  await button(page, name).click();
  await textOf(page, ".story").toContain(`4.000 s  ${sentence}`);
  await textOf(page, ".heading h2").toContain("at 4.000 s");
  await page.getByLabel("Compare with").selectOption({ label: "the run before the last change" });
  await textOf(page, ".difference").toMatch(new RegExp(`First difference: 4.000 s.*B 4.000 s: ${sentence}`));
});

test("two releases are compared from their first difference, under one cursor", async ({ open }) => {
  const text = CATALOGUE["kafka-1211-double-failover"];
  const page = await open(await linkTo(text), { colorScheme: "dark" });
  await page.getByLabel("Compare with").selectOption({ label: "release 0.11.0, which has the fix" });
  await textOf(page, ".digest").toBe(`${digestOf(text)}\n${digestOf(text, { release: "0.11.0" })}`);
  await textOf(page, ".summary h2").toBe("A: release=0.10.2\nB: release=0.11.0");
  await textOf(page, ".caption").toMatch(/^.*broker-3 truncates.*\n(?!.*truncates)/);
  await button(page, "Step").click();
  await textOf(page, ".heading h2").toMatch(/^(.*)\n\1$/);
  await expectAccessible(page);
  await page.reload();
  await textOf(page, ".verdict").toMatch(/lost-write.*\nno anomaly/);
});

test("a dropped file gives what the command gives, however it was saved", async ({ open }) => {
  const page = await open(await linkTo(SMALL));
  const encodings = [
    (text) => text.replaceAll("\n", "\r\n"),
    (text) => text.replaceAll("\n", "\r"),
    (text) => `\ufeff${text}`,
    (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
    (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  ];
  await button(page, "Edit YAML").click();
  for (const [index, encode] of encodings.entries()) {
    const content = encode(`${SMALL}seed: ${index + 2}\n`);
    writeFileSync(join(folder, "saved.yaml"), content);
    await drop(page, "saved.yaml", content);
    await textOf(page, ".digest").toBe(JSON.parse(highwater("run", "saved.yaml", "--json").stdout).digest);
  }
});

test("a trace file opens as it was recorded, even an old one", async ({ open }) => {
  const page = await open(await linkTo(SMALL));
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "old.json", mimeType: "application/json", buffer: OLD_TRACE });
  await textOf(page, ".digest").toBe(JSON.parse(OLD_TRACE).result.digest);
  await textOf(page, ".state").toContain("saved without flushes");
  const { story } = JSON.parse(highwater("run", "unclean-election", "--json", "--trace", "new.json").stdout);
  await drop(page, "new.json", readFileSync(join(folder, "new.json")));
  await textOf(page, ".story").toContain(story.at(-1).text);
});

test("a bad file gets a message, and the page goes on working", async ({ open }) => {
  const page = await open(await linkTo(SMALL));
  const files = [
    ["cut.json", OLD_TRACE.subarray(0, 9000), "cut.json: the trace is cut short"],
    ["later.json", String(OLD_TRACE).replace('"format":1', '"format":9'), "not a highwater trace in format"],
    ["huge.yaml", "#".repeat(10_000_001), "past the limit"],
    ["picture.png", Buffer.from([137, 80, 78, 71, 13, 10, 26, 10, 0, 0]), "Line 1"],
    ["empty.yaml", "", "the scenario is empty"],
    [
      "vast.yaml",
      "release: 2.8\nduration: 200s\ntopics: {t: {replicas: 3}}\nproducers: {p: {topic: t, rate: 10000}}",
      "too large to draw",
    ],
  ];
  for (const [name, content, message] of files) {
    await drop(page, name, content);
    await textOf(page, "[role=alert]").toContain(message);
    await textOf(page, ".digest").toBe(digestOf(SMALL));
  }
});

test.for(
  [
    ["#scenario=H4sIAAAA", "damaged"],
    ["#nonsense", "damaged"],
    [`#scenario=${gzipSync(Buffer.alloc(100e6)).toString("base64url")}`, "too large"],
    ["#lesson=nonsense", "no lesson of that name"],
  ].map(([fragment, message]) => [message, fragment]),
)("a bad link says: %s", async ([message, fragment], { open }) => {
  await textOf(await open(SITE + fragment), "[role=alert]").toContain(message);
});

test("the playground fits a phone", async ({ open }) => {
  await expectAccessible(await open(SITE, PHONE));
});

test.for([
  ["en", { locale: "en-GB" }],
  ["zh-Hans", { locale: "zh-CN", colorScheme: "dark", ...PHONE }],
])("each lesson in %s asks for a prediction before it shows the outcome", async ([language, options], { open }) => {
  const { labels, lessons } = translations[language];
  const page = await open(`${SITE}#lesson`, options);
  for (const [index, { id, answer, stops }] of course.entries()) {
    const { title, choices, contrast } = lessons[id];
    await textOf(page, "h1").toBe(title);
    await textOf(page, ".verdict, .outcome, .band.anomaly").toBe("");
    expect(await page.locator(".story li").count()).toBe(Object.keys(stops).indexOf("ask") + 1);
    const choice = Object.keys(choices)[index % 3];
    await page.getByLabel(choices[choice], { exact: false }).first().check();
    await button(page, labels.reveal).click();
    await textOf(page, ".outcome .chip").toBe(choice === answer ? labels.right : labels.wrong);
    expect(await page.locator(".story li").count()).toBe(Object.keys(stops).length);
    if (index === 0) await expectAccessible(page);
    if (language === "en") {
      await button(page, labels.compare).click();
      await textOf(page, ".outcome").toContain(contrast);
      await textOf(page, ".difference").toContain("First difference");
    }
    if (index + 1 < course.length) await page.getByRole("link", { name: labels.next }).click();
  }
  await button(page, labels.playground).click();
  await textOf(page, ".playground h1").toBe(course.at(-1).fields.title);
});

test("view serves the playground on loopback, at the scenario that it is given", async ({ open }) => {
  const { child: server } = launch("view", "retry-duplicates-batch", "--json");
  const { url } = JSON.parse(await once(server.stdout, "data"));
  const { hostname, port } = new URL(url);
  expect(hostname).toBe("127.0.0.1");
  await textOf(await open(url), ".digest").toBe(digestOf(SMALL));
  expect(highwater("view", "--port", port, "--no-open")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("in use"),
  });
});

test("view --out writes the site, and again, but not over another page", () => {
  expect([highwater("view", "--out", "site").status, highwater("view", "--out", "site").status]).toEqual([0, 0]);
  expect(existsSync(join(folder, "site", "index.html"))).toBe(true);
  mkdirSync(join(folder, "blog"));
  writeFileSync(join(folder, "blog", "index.html"), "mine");
  expect(highwater("view", "--out", "blog").status).toBe(2);
  expect(readFileSync(join(folder, "blog", "index.html"), "utf8")).toBe("mine");
});

test.for([
  [["no-such-entry"], "no such file"],
  [["--port", "http"], "must be from 0"],
])("view %j exits 2", ([args, cause]) => {
  expect(highwater("view", ...args, "--no-open")).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});

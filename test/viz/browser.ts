// Pages in real Chromium. Every page is watched, and a test fails if one logs an error or asks the network for anything.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { afterAll, test as base, expect } from "vitest";
import { workspace } from "../support/command.ts";
import { requireProgram } from "../support/programs.ts";
import { launchChromium } from "./chromium.mjs";

export const SITE = new URL("../../dist/viz/site/index.html", import.meta.url).href;
export const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true };
export const { cwd: folder, launch, highwaterSync: highwater } = workspace();

let browser;
afterAll(() => browser?.close());

/** The address of a scenario's page, and what the command said of the run. */
export function report(name, ...args) {
  const { stdout } = highwater("run", ...args, "--json", "--html", name);
  return { url: pathToFileURL(join(folder, name)).href, result: JSON.parse(stdout) };
}

export const test = base.extend({
  open: async ({ skip }, use) => {
    browser ??= await launchChromium(requireProgram("chromium", { skip }));
    const [complaints, contexts] = [[], []];
    await use(async (url, options = {}) => {
      const context = await browser.newContext({ viewport: { width: 1440, height: 1000 }, ...options });
      contexts.push(context);
      context.setDefaultTimeout(120_000);
      const own = (address) => address.startsWith("blob:") || address.split("#")[0] === url.split("#")[0];
      context.on("request", (request) => own(request.url()) || complaints.push(request.url()));
      context.on("console", (message) => complaints.push(message.text()));
      context.on("weberror", (error) => complaints.push(error.error().stack));
      const page = await context.newPage();
      await page.goto(url);
      await page.locator("svg.lanes, .multiples, [role=alert]").first().waitFor();
      return page;
    });
    for (const context of contexts) await context.close();
    expect(complaints).toEqual([]);
  },
});

/** Waits for the text of the elements, joined by new lines, to meet the expectation. */
export const textOf = (page, selector) =>
  expect.poll(async () => (await page.locator(selector).allTextContents()).join("\n"));

export async function downloaded(page, buttonName) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: buttonName }).click(),
  ]);
  return { name: download.suggestedFilename(), text: readFileSync(await download.path(), "utf8") };
}

/** Also requires that nothing makes the page scroll sideways. */
export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run()");
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`)).toEqual(
    [],
  );
  expect(await page.evaluate("document.documentElement.scrollWidth - innerWidth")).toBeLessThanOrEqual(0);
}

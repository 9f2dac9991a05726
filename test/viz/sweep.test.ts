// The page that `sweep --html` writes.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { expectAccessible, folder, highwater, PHONE, test, textOf } from "./browser.ts";

const TITLE = "</script><img src=x> $& costs";
const scenario = {
  title: TITLE,
  release: "4.1",
  duration: "3s",
  topics: { orders: { replicas: 3 } },
  producers: { shop: { topic: "orders", rate: 100 } },
};
writeFileSync(join(folder, "s.json"), JSON.stringify(scenario));
const flags = ["--vary", "linger.ms=0,20,100", "--vary", "acks=1,all", "--metrics", "send-latency-p50-ms"];
highwater("sweep", "s.json", ...flags, "--html", "sweep.html");
const url = pathToFileURL(join(folder, "sweep.html")).href;

test("it charts each series, and the title stays text", async ({ open }) => {
  const page = await open(url);
  await textOf(page, "h1").toBe(TITLE);
  expect(await page.locator("tbody tr").count()).toBe(6);
  const marks = await page.locator(".multiples .mark").all();
  const heights = await Promise.all(marks.map(async (mark) => (await mark.boundingBox()).y));
  expect(heights).toHaveLength(6);
  expect(heights.slice(0, 3)).toEqual(heights.slice(0, 3).toSorted((left, right) => right - left));
});

test("it is accessible in the light, in the dark and on a phone", async ({ open }) => {
  for (const options of [{}, { colorScheme: "dark" }, PHONE]) await expectAccessible(await open(url, options));
});

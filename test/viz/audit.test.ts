// The page that `audit --html` writes.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { ONE_THREAD } from "../support/command.ts";
import { downloaded, expectAccessible, folder, highwater, PHONE, test, textOf } from "./browser.ts";

const CLIENT_ID = "</script><img src=x> $&";
writeFileSync(join(folder, "p.properties"), `acks=1\nclient.id=${CLIENT_ID}\nssl.key.password=hunter2\n`);
const { findings } = JSON.parse(
  highwater("audit", "p.properties", "--runs", "3", ...ONE_THREAD, "--html", "audit.html", "--json").stdout,
);
const url = pathToFileURL(join(folder, "audit.html")).href;

test("it has the fix, and each finding's timeline", async ({ open }) => {
  const page = await open(url);
  await textOf(page, ".fix pre").toContain("+acks=all");
  await textOf(page, ".settings td").toContain(CLIENT_ID);
  for (const index of [0, findings.length - 1]) {
    await page.locator(".verdicts button").nth(index).click();
    const kind = (await page.locator(".verdicts button").nth(index).textContent()).split(" ")[0];
    await textOf(page, ".finding-details .verdict").toContain(kind);
  }
  expect((await downloaded(page, "Download the scenario")).text).toContain("faults:");
  expect((await page.content()) + readFileSync(join(folder, "audit.html"), "utf8")).not.toContain("hunter2");
});

test("it is accessible on a desk and on a phone", async ({ open }) => {
  for (const options of [{}, { ...PHONE, colorScheme: "dark" }]) await expectAccessible(await open(url, options));
});

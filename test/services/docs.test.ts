import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { APIS } from "../../wire/codec.ts";
import { ROOT } from "../support/command.ts";
import { markdownTable } from "../support/markdown.ts";

const read = (path) => readFileSync(`${ROOT}${path}`, "utf8");

test("the manual's code is that of the example, which is run", () => {
  const blocks = /```ts\n(.*?)\n```/s.exec(read("docs/kafkajs.md"))[1].split("\n\n");
  for (const block of blocks) expect(read("examples/billing.test.ts")).toContain(block);
});

test("the manual's table of requests is the codec's", () => {
  const rows = Object.entries(APIS).map(([name, { versions, laterVersion = "" }]) => [
    name,
    versions.join(" to "),
    laterVersion,
  ]);
  const unpadded = (text) => text.replace(/[ -]/g, "");
  expect(unpadded(read("docs/serve.md"))).toContain(
    unpadded(markdownTable(["Request", "Versions", "From 2.8, up to"], rows)),
  );
});

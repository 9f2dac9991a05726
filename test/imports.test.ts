// The lint step that holds the layers, on small source trees.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";

const SCRIPT = fileURLToPath(new URL("../.ci/check-imports.mjs", import.meta.url));

function check(files) {
  const cwd = mkdtempSync(join(tmpdir(), "highwater-imports-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  execFileSync("git", ["init", "-q"], { cwd });
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), text);
  }
  const { status, stderr } = spawnSync(process.execPath, [SCRIPT], { cwd, encoding: "utf8" });
  return { status, lines: stderr.split("\n").filter((line) => /^\S/.test(line)) };
}

test("imports that go down the layers pass, and so does a circle of files in one folder", () => {
  const files = {
    "sim/a.ts": 'import "./b.ts"; import "seedrandom";',
    "sim/b.ts": 'import "./a.ts";',
    "spec/a.ts": 'import "../model/protocol/a.ts"; // import "../cli/a.ts";',
    "viz/a.tsx": 'import "d3"; import "./lanes/a.ts";',
    "cli/a.ts": 'import "./api/a.ts"; import "./files/a.ts";',
    "cli/api/a.ts": 'import "../files/a.ts"; import "../../viz/a.tsx";',
  };
  expect(check(files)).toEqual({ status: 0, lines: [] });
});

test("a circle fails, between a folder and its subfolder or among subfolders at any depth", () => {
  const files = {
    "cli/a.ts": 'await import("./api/a.ts");',
    "cli/api/a.ts": 'import type { B } from "../b.ts";',
    "model/log/x/deep/a.ts": 'export * from "../../y/a.ts";',
    "model/log/y/b.ts": 'type Z = import("../z/a.ts").Z;',
    "model/log/z/b.ts": 'import "../x/b.ts";',
  };
  expect(check(files)).toEqual({
    status: 1,
    lines: [
      "A circle of folders: cli/* -> cli/api -> cli/*",
      "A circle of folders: model/log/x -> model/log/y -> model/log/z -> model/log/x",
    ],
  });
});

test("an import that the table of layers does not allow fails", () => {
  const wrong = [
    ["audit/a.ts", "../experiments/a.ts", "audit/a.ts may not import experiments/a.ts"],
    ["cli/a.ts", "../test/a.ts", "cli/a.ts may not import test/a.ts"],
    ["cli/b.ts", "d3-scale", "cli/b.ts may not import the package d3-scale"],
    ["model/a.ts", "zod", "model/a.ts may not import the package zod"],
    ["other/a.ts", "./b.ts", "other/ has no row"],
    ["report/a.ts", "highwater/core", "report/a.ts may not import the package highwater/core"],
    ["search/a.ts", "seedrandom", "search/a.ts may not import the package seedrandom"],
    ["spec/a.ts", "../model/config/a.ts", "spec/a.ts may not import model/config/a.ts"],
  ];
  expect(check(Object.fromEntries(wrong.map(([file, name]) => [file, `import type { A } from "${name}";`])))).toEqual({
    status: 1,
    lines: wrong.map(([, , complaint]) => expect.stringContaining(complaint)),
  });
});

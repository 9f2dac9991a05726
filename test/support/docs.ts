// The README and the pages under docs/, and the examples in them.

import { readdirSync, readFileSync } from "node:fs";
import { split } from "shlex";
import { ROOT } from "./command.ts";

export const read = (path) => readFileSync(`${ROOT}${path}`, "utf8");
const PAGES = [
  "README.md",
  ...readdirSync(`${ROOT}docs`)
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
export const examples = (language) =>
  PAGES.flatMap((page) =>
    [...read(page).matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, code]) => [page, code]),
  );

const inBlocks = examples("sh").flatMap(([, code]) => code.split("\n"));
/** Those with a placeholder or with no arguments only name a command. */
const inText = PAGES.flatMap((page) =>
  Array.from(read(page).matchAll(/`(highwater \w+ [^`<[]+)`/g), ([, line]) => line),
);

/** The arguments of each `highwater` command, once. */
export const COMMANDS = [
  ...new Set([...inBlocks, ...inText].flatMap((line) => /^(?:npx )?highwater (.*?) *(?:#.*)?$/.exec(line)?.[1] ?? [])),
].map((line) => split(line));

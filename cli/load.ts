// Finds scenarios on disk: a user's files, and the catalogue that ships in the package.

import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import { LIMITS } from "../scenarios/schema/limits.ts";
import { type ParseOptions, parseScenario } from "../scenarios/schema/parse.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { findWord, unknownWord } from "../scenarios/schema/spelling.ts";

const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve("highwater/package.json"));
const CATALOGUE = join(PACKAGE_ROOT, "scenarios", "catalogue");

export const STANDARD_INPUT = "-";

export interface CatalogueEntry {
  readonly id: string;
  readonly title: string;
  readonly release: Scenario["release"];
  readonly expect: NonNullable<Scenario["expect"]>;
  readonly fixedIn?: Scenario["fixedIn"];
  readonly fixedBy?: Scenario["fixedBy"];
  readonly safeConfig?: Scenario["safeConfig"];
  readonly description?: string;
  readonly source?: string;
}

function catalogueIds(): string[] {
  return readdirSync(CATALOGUE)
    .map((name) => basename(name, ".yaml"))
    .sort();
}

export function listCatalogue(): CatalogueEntry[] {
  return catalogueIds().map((id) => {
    const {
      title = id,
      release,
      expect = [],
      fixedIn,
      fixedBy,
      safeConfig,
      description,
      source,
    } = loadScenario(join(CATALOGUE, `${id}.yaml`));
    return { id, title, release, expect, fixedIn, fixedBy, safeConfig, description, source };
  });
}

/** A file of that name comes before a catalogue entry. */
export function scenarioPath(idOrFile: string): string {
  if (idOrFile === STANDARD_INPUT) return idOrFile;
  if (attemptFile(idOrFile, () => statSync(idOrFile, { throwIfNoEntry: false }))?.isDirectory() === false)
    return idOrFile;
  const ids = catalogueIds();
  const id = findWord(idOrFile, ids);
  if (id !== undefined) return join(CATALOGUE, `${id}.yaml`);
  if (/[/\\]|\.(ya?ml|json)$/i.test(idOrFile)) return idOrFile;
  throw new ScenarioError([
    { path: [], message: `no such file, and ${unknownWord("catalogue entry", idOrFile, ids)}` },
  ]);
}

/** Reads a scenario by catalogue id or path, applies the options' overrides, and checks it. Throws ScenarioError. */
export function loadScenario(idOrFile: string, options: Omit<ParseOptions, "file"> = {}): Scenario {
  return parseScenario(loadText(idOrFile), { ...options, file: scenarioPath(idOrFile) });
}

export function loadText(idOrFile: string): string {
  const file = scenarioPath(idOrFile);
  const bytes = attemptFile(file, () => readAtMost(file, LIMITS.fileBytes + 1));
  if (bytes.length > LIMITS.fileBytes) {
    throw new ScenarioError(
      [{ path: [], line: 1, message: `the file is past the limit of ${LIMITS.fileBytes} bytes` }],
      file,
    );
  }
  return legacyHookDecode(bytes);
}

/** Turns the operating system's refusal into a complaint about the file. */
export function attemptFile<T>(file: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    throw new ScenarioError([{ path: [], message: /^\w+: ([^,]+)/.exec(message)?.[1] ?? message }], file);
  }
}

/** The file may be a pipe, whose size cannot be asked for. */
function readAtMost(file: string, maxBytes: number): Uint8Array {
  const descriptor = file === STANDARD_INPUT ? 0 : openSync(file, "r");
  try {
    const buffer = new Uint8Array(maxBytes);
    let length = 0;
    for (let count = 1; count > 0 && length < maxBytes; length += count)
      count = readSync(descriptor, buffer, length, maxBytes - length, null);
    return buffer.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

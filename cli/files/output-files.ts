// Guards and writes the files that a command makes.

import { closeSync, fstatSync, openSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { attemptFile, STANDARD_INPUT } from "./load.ts";
import { checkWritable, contentOf, targetOf, writeWhole } from "./whole-file.ts";

/** Throws ScenarioError if writing `file` would overwrite `other`, under whatever name. Neither need exist yet. */
export function refuseToOverwrite(flag: string, file: string, other: string, otherRole: string): void {
  const identity = identityOf(file);
  if (identity === undefined || identity !== identityOf(other, other === STANDARD_INPUT)) return;
  throw new ScenarioError([{ path: [flag], message: `this is ${otherRole}, and ${flag} would overwrite it` }], file);
}

/** Throws ScenarioError now, before the work whose result would be lost. */
export function refuseIfUnwritable(file: string): void {
  attemptFile(file, () => checkWritable(file));
}

/** Returns the file's absolute path. Throws ScenarioError if it cannot be written. */
export function writeOutput(file: string, text: string): string {
  attemptFile(file, () => writeWhole(file, () => [text]));
  return resolve(file);
}

/** The same for the content of another file, of any size. */
export function copyOutput(file: string, source: string): void {
  const descriptor = openSync(source, "r");
  try {
    attemptFile(file, () => writeWhole(file, contentOf(descriptor)));
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined for a device or a pipe, which cannot be overwritten. */
function identityOf(file: string, isStandardInput = false): string | undefined {
  return attemptFile(file, () => {
    const stats = isStandardInput ? fstatSync(0) : statSync(file, { throwIfNoEntry: false });
    if (stats === undefined) return targetOf(file);
    return stats.isFile() ? `${stats.dev} ${stats.ino}` : undefined;
  });
}

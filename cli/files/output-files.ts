// Guards and writes the files that a command makes.

import { fstatSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { attemptFile, STANDARD_INPUT } from "./load.ts";

/** Throws ScenarioError if writing `file` would overwrite `other`, under whatever name. Neither need exist yet. */
export function refuseToOverwrite(flag: string, file: string, other: string, otherRole: string): void {
  const identity = identityOf(file);
  if (identity === undefined || identity !== identityOf(other, other === STANDARD_INPUT)) return;
  throw new ScenarioError([{ path: [flag], message: `this is ${otherRole}, and ${flag} would overwrite it` }], file);
}

/** Returns the file's absolute path. Throws ScenarioError if it cannot be written. */
export function writeOutput(file: string, text: string): string {
  attemptFile(file, () => writeFileSync(file, text));
  return resolve(file);
}

/** Undefined for a device or a pipe, which cannot be overwritten. */
function identityOf(file: string, isStandardInput = false): string | undefined {
  return attemptFile(file, () => {
    const stats = isStandardInput ? fstatSync(0) : statSync(file, { throwIfNoEntry: false });
    if (stats === undefined) return join(realpathSync(dirname(file)), basename(file));
    return stats.isFile() ? `${stats.dev} ${stats.ino}` : undefined;
  });
}

// Guards the files that a command is about to write.

import { realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import { attemptFile } from "./load.ts";

/** Throws ScenarioError if writing `file` would overwrite `other`, under whatever name. Neither need exist yet. */
export function refuseToOverwrite(flag: string, file: string, other: string, otherRole: string): void {
  const identity = identityOf(file);
  if (identity === undefined || identity !== identityOf(other)) return;
  throw new ScenarioError([{ path: [flag], message: `this is ${otherRole}, and ${flag} would overwrite it` }], file);
}

/** Undefined for a device or a pipe, which cannot be overwritten. */
function identityOf(file: string): string | undefined {
  return attemptFile(file, () => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats === undefined) return join(realpathSync(dirname(file)), basename(file));
    return stats.isFile() ? `${stats.dev} ${stats.ino}` : undefined;
  });
}

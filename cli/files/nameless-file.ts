import { randomUUID } from "node:crypto";
import { openSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A descriptor to append to and read from. The file has no name, so none is left behind, however the process ends. */
export function openNameless(folder = tmpdir()): number {
  const file = join(folder, `.highwater-${randomUUID()}`);
  const descriptor = openSync(file, "ax+", 0o600);
  unlinkSync(file);
  return descriptor;
}

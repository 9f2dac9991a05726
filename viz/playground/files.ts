// A file that is dropped on the page, read as the command line reads one.

import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { LIMITS } from "../../scenarios/schema/limits.ts";

const MAX_TRACE_BYTES = 400_000_000;
/** A trace names itself at its start, or near its end if a tool has sorted its keys. */
const PEEK_BYTES = 100_000;

export async function textOf(file: Blob): Promise<string> {
  return legacyHookDecode(new Uint8Array(await file.arrayBuffer()));
}

/** Throws ScenarioError if the file is past the limit for its kind. */
export async function isTraceFile(file: File): Promise<boolean> {
  const [head, tail] = await Promise.all([textOf(file.slice(0, PEEK_BYTES)), textOf(file.slice(-PEEK_BYTES))]);
  const isTrace = /^\s*\{/.test(head) && /"highwater"\s*:\s*"trace"/.test(head + tail);
  const limit = isTrace ? MAX_TRACE_BYTES : LIMITS.fileBytes;
  if (file.size > limit)
    throw new ScenarioError(
      [{ path: [], line: 1, message: `the file is past the limit of ${limit} bytes` }],
      file.name,
    );
  return isTrace;
}

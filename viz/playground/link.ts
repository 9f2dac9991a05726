// A link holds the text of one scenario, or of two to compare, in its fragment, which no server sees.

import { fromBase64url, toBase64url } from "@exodus/bytes/base64.js";
import { z } from "zod";
import { gunzip, gzip } from "../recording/gzip.ts";

/** Two scenarios of the largest size, with room for JSON's escapes. */
const MAX_LINK_BYTES = 4_000_000;
const textsSchema = z.array(z.string()).min(1).max(2);

export async function fragmentOf(texts: readonly string[]): Promise<string> {
  const bytes = await gzip(new TextEncoder().encode(JSON.stringify(texts)));
  return `#scenario=${toBase64url(bytes as Uint8Array<ArrayBuffer>)}`;
}

/** Throws an error whose message is for the reader. */
export async function textsOf(fragment: string): Promise<string[]> {
  try {
    const packed = fromBase64url(new URLSearchParams(fragment.slice(1)).get("scenario") ?? "");
    return textsSchema.parse(JSON.parse(new TextDecoder().decode(await gunzip(packed, MAX_LINK_BYTES))));
  } catch (error) {
    throw new Error(
      error instanceof RangeError
        ? `This link is too large: ${error.message}.`
        : "This link is damaged, or was cut short when it was copied. Ask for it again, or for the scenario's file.",
    );
  }
}

import { closeSync, fstatSync, readSync } from "node:fs";
import { openNameless } from "./nameless-file.ts";

const MAX_KEPT_BYTES = 4 * 1024 * 1024;

/** Gives `work` a file descriptor, and returns the end of what was written to it. */
export async function withKeptOutput<T>(
  work: (descriptor: number) => Promise<T>,
): Promise<T & { readonly output: string }> {
  const descriptor = openNameless();
  try {
    const result = await work(descriptor);
    const { size } = fstatSync(descriptor);
    const bytes = Buffer.alloc(Math.min(size, MAX_KEPT_BYTES));
    readSync(descriptor, bytes, 0, bytes.length, size - bytes.length);
    return { ...result, output: `${size > bytes.length ? "[the start is left out]\n" : ""}${bytes}` };
  } finally {
    closeSync(descriptor);
  }
}

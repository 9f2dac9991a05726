// Writes a file whole or not at all: as a draft beside it, which then takes its name. Signals wait until that is done.
//
// write-file-atomic does not fit. It takes no stream, replaces a pipe or a dangling link with a file, takes a short write
// for a whole one, and in its synchronous form swallows a Ctrl-C.

import { randomUUID } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  lstatSync,
  openSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { holdSignals } from "./held-signals.ts";
import { openNameless } from "./nameless-file.ts";

const CHUNK_BYTES = 1 << 20;
/** Where /dev/stdout and the like lead. */
const OWN_DESCRIPTOR = new RegExp(`^/(?:dev|proc/${process.pid})/fd/(\\d+)$`);

/** Each call gives all of it. */
export type Content = () => Iterable<string | Uint8Array>;

/** A file that is written over a long time. Until `commit`, an earlier one of that name is untouched. */
export interface PendingFile {
  readonly descriptor: number;
  commit(): void;
  close(): void;
}

export function writeWhole(file: string, content: Content): void {
  const stream = openStream(file);
  if (stream === undefined) replace(file, content);
  else
    try {
      writeAll(stream.descriptor, content);
    } finally {
      stream.close();
    }
}

export function openPending(file: string): PendingFile {
  const stream = openStream(file);
  if (stream !== undefined) return stream;
  checkWritable(file);
  const folder = dirname(targetOf(file));
  const descriptor = openNameless(isWritable(folder) ? folder : undefined);
  return { descriptor, commit: () => replace(file, contentOf(descriptor)), close: () => closeSync(descriptor) };
}

/** Throws what the operating system would say to a write, and changes nothing. */
export function checkWritable(file: string): void {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats?.isDirectory() || file.endsWith("/")) closeSync(openSync(file, "w"));
  accessSync(stats === undefined ? dirname(targetOf(file)) : file, constants.W_OK);
}

export function contentOf(descriptor: number): Content {
  return function* (): Generator<Uint8Array> {
    const buffer = Buffer.alloc(CHUNK_BYTES);
    for (let position = 0, count = 1; count > 0; position += count) {
      count = readSync(descriptor, buffer, 0, buffer.length, position);
      yield buffer.subarray(0, count);
    }
  };
}

/** Where the links lead. Nothing need be there yet. */
export function targetOf(file: string): string {
  // This throws for links that form a circle.
  statSync(file, { throwIfNoEntry: false });
  const path = join(realpathSync.native(dirname(file)), basename(file));
  if (OWN_DESCRIPTOR.test(path) || !lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  const link = readlinkSync(path);
  return targetOf(isAbsolute(link) ? link : `${dirname(path)}/${link}`);
}

/** A pipe, a device, or a file that the shell has opened is written as it comes. Undefined for any other. */
function openStream(file: string): PendingFile | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats === undefined) return undefined;
  const commit = (): void => undefined;
  if (stats.isFile()) {
    const [, own] = OWN_DESCRIPTOR.exec(targetOf(file)) ?? [];
    return own === undefined ? undefined : { descriptor: Number(own), commit, close: () => undefined };
  }
  const descriptor = openSync(file, "w");
  return { descriptor, commit, close: () => closeSync(descriptor) };
}

function replace(file: string, content: Content): void {
  checkWritable(file);
  const target = targetOf(file);
  const earlier = statSync(target, { throwIfNoEntry: false });
  holdSignals();
  if ((earlier !== undefined && isShared(earlier)) || !isWritable(dirname(target))) {
    writeInto(target, content);
    return;
  }
  const draft = join(dirname(target), `.highwater-${randomUUID()}`);
  try {
    writeInto(draft, content, earlier?.mode);
    renameSync(draft, target);
  } catch (error) {
    // A file that is mounted by itself, as in a container, cannot be renamed over.
    if ((error as NodeJS.ErrnoException).code !== "EBUSY") throw error;
    writeInto(target, content);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** A new file would not have its other names, or its owners. */
function isShared({ nlink, uid, gid }: Stats): boolean {
  return nlink > 1 || uid !== (process.getuid?.() ?? uid) || gid !== (process.getgid?.() ?? gid);
}

function writeInto(file: string, content: Content, mode?: number): void {
  const descriptor = openSync(file, "w", mode);
  try {
    if (mode !== undefined) fchmodSync(descriptor, mode);
    writeAll(descriptor, content);
  } finally {
    closeSync(descriptor);
  }
}

function writeAll(descriptor: number, content: Content): void {
  for (const chunk of content()) writeFileSync(descriptor, chunk);
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

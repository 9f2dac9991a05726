import type { Directory } from "../../sim/disk.ts";

/**
 * Repairs a partition's folder after an unclean stop, and returns the base offsets of the segments
 * that remain. The log ends at the first batch that fails its checksum: that segment is cut there,
 * and every later one is deleted, even if it is intact.
 */
export function recoverSegmentFiles(directory: Directory): number[] {
  const baseOffsets: number[] = [];
  let ended = false;
  // The names are padded with zeros, so they sort by offset.
  for (const [name, file] of [...directory.files].sort(([left], [right]) => (left < right ? -1 : 1))) {
    if (ended) {
      directory.delete(name);
      continue;
    }
    baseOffsets.push(Number.parseInt(name, 10));
    ended = file.torn;
    if (ended) file.truncate(file.items.length);
  }
  return baseOffsets;
}

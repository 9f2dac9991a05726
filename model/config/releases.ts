/** The release lines that can be simulated, oldest first. Each stands for its last patch. */
export const RELEASES = ["0.8.2", "0.10.2", "0.11.0", "2.3", "2.8", "3.9", "4.1"] as const;

export type Release = (typeof RELEASES)[number];

/** Orders two dotted versions. The shorter one stands for the last patch of its line. */
export function isAtLeast(release: string, version: string): boolean {
  const have = release.split(".").map(Number);
  const need = version.split(".").map(Number);
  for (const [index, part] of have.entries()) {
    const needed = need[index] ?? 0;
    if (part !== needed) return part > needed;
  }
  return true;
}

// Simulated time is a whole number of microseconds since the run began.

export const MS = 1_000;
export const SECOND = 1_000_000;

/** Later than any run can reach (285 years), and still an exact integer. */
export const NEVER_US = Number.MAX_SAFE_INTEGER;

/** Converts a configured duration, where "the largest long" means never. */
export function msToUs(durationMs: number): number {
  return Math.min(durationMs * MS, NEVER_US);
}

export function transferUs(sizeBytes: number, bytesPerSecond: number): number {
  return Math.ceil((sizeBytes * SECOND) / bytesPerSecond);
}

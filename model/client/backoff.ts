import type { Task } from "../../sim/task.ts";
import { MS, msToUs, NEVER_US } from "../../sim/time.ts";
import type { ClientConfig } from "../config/settings.ts";
import type { ClientEnvironment } from "./environment.ts";

/** At least a millisecond, so that a client with no backoff cannot retry for ever in one instant. */
export function retryBackoffUs(config: ClientConfig): number {
  return Math.max(MS, msToUs(config["retry.backoff.ms"]));
}

/** Doubles with each failure up to the maximum, give or take a fifth. With no room to grow, it is exact. */
export function exponentialUs(
  { context, config }: ClientEnvironment<ClientConfig>,
  initialMs: number,
  maxMs: number | null,
  failures: number,
): number {
  // With KIP-580, the maximum holds over the jitter and over the initial value too.
  const limitUs = maxMs === null || config["retry.backoff.max.ms"] === null ? NEVER_US : msToUs(maxMs);
  if (maxMs === null || maxMs <= initialMs) return Math.min(msToUs(initialMs), limitUs);
  const grownMs = Math.min(initialMs * (1 << Math.min(failures, 30)), maxMs);
  return Math.min(Math.floor(grownMs * (800 + context.random("reconnect").below(400))), limitUs);
}

/** The wait before a batch or a metadata request is tried again. */
export function growingBackoffUs(environment: ClientEnvironment<ClientConfig>, failures: number): number {
  return exponentialUs(
    environment,
    environment.config["retry.backoff.ms"],
    environment.config["retry.backoff.max.ms"],
    failures,
  );
}

export function backOff({ context, config }: ClientEnvironment<ClientConfig>): Task {
  return context.sleep(retryBackoffUs(config));
}

import type { Task } from "../../sim/task.ts";
import { MS, msToUs, NEVER_US } from "../../sim/time.ts";
import type { ClientConfig } from "../config/settings.ts";
import type { ModelContext } from "../events.ts";
import type { ClientEnvironment } from "./environment.ts";

/** At least a millisecond, so that a client with no backoff cannot retry for ever in one instant. */
export function retryBackoffUs(config: ClientConfig): number {
  return Math.max(MS, msToUs(config["retry.backoff.ms"]));
}

/** Doubles with each failure up to the maximum, give or take a fifth. With no room to grow, it is exact. */
export function exponentialUs(
  context: ModelContext,
  initialMs: number,
  maxMs: number | null,
  failures: number,
): number {
  if (maxMs === null || maxMs <= initialMs) return msToUs(initialMs);
  const grownMs = Math.min(initialMs * (1 << Math.min(failures, 30)), maxMs);
  return Math.floor(grownMs * (800 + context.random("reconnect").below(400)));
}

/** KIP-580: the wait before a batch or a metadata request is tried again. */
export function growingBackoffUs({ context, config }: ClientEnvironment<ClientConfig>, failures: number): number {
  const maxMs = config["retry.backoff.max.ms"];
  return Math.min(
    exponentialUs(context, config["retry.backoff.ms"], maxMs, failures),
    maxMs === null ? NEVER_US : msToUs(maxMs),
  );
}

export function backOff({ context, config }: ClientEnvironment<ClientConfig>): Task {
  return context.sleep(retryBackoffUs(config));
}

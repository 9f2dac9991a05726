import type { Task } from "../../sim/task.ts";
import { MS, msToUs } from "../../sim/time.ts";
import type { ClientConfig } from "../config/settings.ts";
import type { ClientEnvironment } from "./environment.ts";

/** At least a millisecond, so that a client with no backoff cannot retry for ever in one instant. */
export function retryBackoffUs(config: ClientConfig): number {
  return Math.max(MS, msToUs(config["retry.backoff.ms"]));
}

export function backOff({ context, config }: ClientEnvironment<ClientConfig>): Task {
  return context.sleep(retryBackoffUs(config));
}

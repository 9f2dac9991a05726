import type { Codecs } from "../capacity/costs.ts";
import type { ProducerUsage } from "../capacity/usage.ts";
import type { ApiRanges } from "../config/profile.ts";
import type { Switches } from "../config/switches.ts";
import type { ModelContext } from "../protocol/events.ts";

/** What every part of one client shares. */
export interface ClientEnvironment<Config> {
  readonly context: ModelContext;
  readonly config: Config;
  readonly switches: Switches;
  readonly apiRanges: ApiRanges;
  readonly codecs: Codecs;
  /** Whether compressing and unpacking take time. */
  readonly isTimed: boolean;
  readonly produced: ProducerUsage;
  /** The brokers in `bootstrap.servers`. Without `rebootstrap`, they are used only until the first metadata arrives. */
  readonly bootstrapBrokers: readonly number[];
}

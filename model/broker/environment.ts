import type { BrokerConfig } from "../config/settings.ts";
import type { Switches } from "../config/switches.ts";
import type { ModelContext } from "../events.ts";

/** What every part of one broker process shares. */
export interface BrokerEnvironment {
  readonly context: ModelContext;
  readonly brokerId: number;
  readonly config: BrokerConfig;
  readonly switches: Switches;
}

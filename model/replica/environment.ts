import type { Codecs, Costs } from "../capacity/costs.ts";
import type { Usage } from "../capacity/usage.ts";
import type { BrokerConfig } from "../config/settings.ts";
import type { Switches } from "../config/switches.ts";
import type { ModelContext } from "../protocol/events.ts";

/** What every part of one broker process shares. */
export interface BrokerEnvironment {
  readonly context: ModelContext;
  readonly brokerId: number;
  readonly config: BrokerConfig;
  readonly switches: Switches;
  readonly codecs: Codecs;
  /** Without it, handling a request takes no time. */
  readonly capacity: { readonly costs: Costs; readonly usage: Usage } | undefined;
}

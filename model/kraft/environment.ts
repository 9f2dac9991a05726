import type { BrokerEnvironment } from "../replica/environment.ts";
import type { Announcer } from "./announcer.ts";
import type { RaftInvariants } from "./invariants.ts";

/** What every part of one KRaft process shares. A dedicated controller's `brokerId` is its node id. */
export interface NodeEnvironment extends BrokerEnvironment {
  readonly voterIds: readonly number[];
  /** These two watch the whole quorum for the run's sake. Nodes only tell them things, and learn nothing from them. */
  readonly invariants: RaftInvariants;
  readonly announcer: Announcer;
}

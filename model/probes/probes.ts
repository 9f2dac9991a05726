// Every probe in the model. A probe marks a branch that is hard to reach, or that leaves Kafka in a delicate state.

import { CONSUMER_PROBES } from "./consumer-probes.ts";
import { CONTROLLER_PROBES } from "./controller-probes.ts";
import { GROUP_PROBES } from "./group-probes.ts";
import { LOG_PROBES } from "./log-probes.ts";
import { PRODUCER_PROBES } from "./producer-probes.ts";
import { QUORUM_PROBES } from "./quorum-probes.ts";
import { REPLICA_PROBES } from "./replica-probes.ts";
import { TRANSACTION_PROBES } from "./transaction-probes.ts";

/** Those of the clients, and of the coordinators that serve them. */
export const CLIENT_PROBES = {
  ...PRODUCER_PROBES,
  ...CONSUMER_PROBES,
  ...GROUP_PROBES,
  ...TRANSACTION_PROBES,
} as const;

export const MODEL_PROBES = {
  ...LOG_PROBES,
  ...REPLICA_PROBES,
  ...CONTROLLER_PROBES,
  ...QUORUM_PROBES,
  ...CLIENT_PROBES,
} as const;

export type ModelProbe = keyof typeof MODEL_PROBES;

/** A context's `probe`, with its subject filled in. */
export type Probe = (name: ModelProbe) => void;

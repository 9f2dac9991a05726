// External clients are real programs among a scenario's clients. A scenario file cannot have any, since it has no way to
// name their code. Whoever runs them adds them, so that faults can be aimed at them and at their coordinators.

import type { Scenario } from "../schema/scenario.ts";
import { type Instance, instanceSuffixes } from "./instances.ts";

export interface ExternalClientSpec {
  readonly instances?: number;
  readonly groups?: readonly string[];
  readonly transactionalIds?: readonly string[];
  readonly writes?: boolean;
  readonly usesDatabase?: boolean;
}

export interface ExternalScenario extends Scenario {
  /** The external clients, by application. Results and saved timelines fix the name. */
  readonly guests?: Readonly<Record<string, ExternalClientSpec>>;
}

export interface ExternalClientPlan extends Instance, Required<Omit<ExternalClientSpec, "instances">> {}

export function planExternalClients({ guests = {} }: ExternalScenario): ExternalClientPlan[] {
  return Object.entries(guests).flatMap(([application, spec]) => {
    const { instances, groups = [], transactionalIds = [], writes = false, usesDatabase = false } = spec;
    const shared = { application, path: ["services", application], groups, transactionalIds, writes, usesDatabase };
    return instanceSuffixes(instances).map((suffix) => ({ ...shared, name: application + suffix }));
  });
}

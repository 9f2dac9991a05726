import type { Admin } from "../../model/admin/admin.ts";
import type { Simulation } from "../../sim/simulation.ts";
import type { Task } from "../../sim/task.ts";
import type { RunContext, RunEvent } from "../../spec/history/events.ts";
import type { History } from "../../spec/history/history.ts";
import type { Plan } from "../plan/plan.ts";
import type { ConsumingApplication } from "../workloads/consuming.ts";
import type { Hosts } from "./hosts.ts";
import type { Supervisor } from "./supervisor.ts";

/** What faults need of a cluster, simulated or real. */
export interface SystemUnderTest {
  readonly plan: Plan;
  readonly history: History;
  readonly simulation: Simulation<RunEvent>;
  readonly hosts: Hosts;
  readonly consumers: ReadonlyMap<string, ConsumingApplication>;
  readonly operator: RunContext;
  readonly originUs: number;
  node(name: string): Supervisor;
  administer<T>(command: (admin: Admin) => Task<T>, done?: (result: T) => void): void;
}

// Says why a cluster did not start: what its servers exited with, and which settings it starts without.
// A setting is named only if a start-up without it has been run, and succeeded.

import type { Plugins } from "../../model/producer/plugins.ts";
import { getOrCreate, groupBy } from "../../sim/collections.ts";
import { EventLimitError } from "../../sim/scheduler.ts";
import type { History } from "../../spec/history/history.ts";
import { type Plan, planOf } from "../plan/plan.ts";
import { type Path, pathText, ScenarioError } from "../schema/errors.ts";
import type { Scenario } from "../schema/scenario.ts";
import { Cluster } from "./cluster.ts";
import type { Steps } from "./steps.ts";

/** For all the start-ups that are tried. A few seconds' work. */
const EVENT_BUDGET = 3_000_000;
const MOST_SERVERS_NAMED = 3;
/** The parts of a scenario that bear on a start-up, and have defaults. */
const SECTIONS = [
  "config",
  "uncheckedConfig",
  "switches",
  "features",
  "zookeeper",
  "capacity",
  "network",
  "disk",
] as const;

/** The cluster did not come up, so the run shows nothing. */
export class StartUpError extends Error {}

interface Setting {
  readonly path: Path;
  readonly value: unknown;
}

/** Returns sentences. `comeUp` throws StartUpError for a cluster that does not. */
export function startUpCauses({ plan, history }: Cluster, comeUp: (cluster: Cluster) => Steps): string[] {
  return plan.scenario === undefined ? [] : [...exitsIn(history), culpritsIn(plan.scenario, plan.plugins, comeUp)];
}

function exitsIn(history: History): string[] {
  const exits = history.all("exit").filter(({ event }) => event.reason !== "stopped");
  return Array.from(
    groupBy(exits, ({ event }) => event.reason),
    ([reason, each]) => {
      const names = [...new Set(each.map(({ node }) => node))].sort();
      const others = names.length > MOST_SERVERS_NAMED ? ` and ${names.length - MOST_SERVERS_NAMED} more` : "";
      return `On ${names.slice(0, MOST_SERVERS_NAMED).join(", ")}${others}, the process exited because ${reason}.`;
    },
  );
}

function culpritsIn(scenario: Scenario, plugins: Plugins, comeUp: (cluster: Cluster) => Steps): string {
  const planWithout = (removed: readonly Setting[]): Plan | undefined => {
    try {
      return planOf(without(scenario, removed), plugins);
    } catch (error) {
      if (error instanceof ScenarioError) return undefined;
      throw error;
    }
  };
  let eventsLeft = EVENT_BUDGET;
  const starts = (plan: Plan | undefined): boolean => {
    if (plan === undefined) return false;
    // No client runs during a start-up. One that hangs must leave some events for the others.
    const cluster = new Cluster({ ...plan, externalClients: [], maxEvents: Math.ceil(eventsLeft / 2) }, {});
    const { scheduler } = cluster.simulation;
    try {
      for (const timeUs of comeUp(cluster)) scheduler.runUntil(timeUs);
      return true;
    } catch (error) {
      if (error instanceof StartUpError || error instanceof EventLimitError) return false;
      throw error;
    } finally {
      eventsLeft -= scheduler.step;
    }
  };
  const outcomes = new Map<string, boolean>([[textOf([]), false]]);
  const startsWithout = (removed: readonly Setting[]): boolean =>
    getOrCreate(outcomes, textOf(removed), () => starts(planWithout(removed)));

  // One that the scenario cannot do without, such as a replication factor, stays.
  const settings: Setting[] = [];
  for (const setting of settingsOf(scenario)) if (planWithout([...settings, setting])) settings.push(setting);
  if (!startsWithout(settings)) return "No setting was found to be the cause.";
  // Each setting is put back if the cluster still starts. Where two clash, each order keeps a different one.
  const culprits = [settings, settings.toReversed()].map((order) => {
    let removed = settings;
    for (const setting of order) {
      const rest = removed.filter((each) => each !== setting);
      if (startsWithout(rest)) removed = rest;
    }
    return textOf(removed);
  });
  return `Run again, it starts without ${[...new Set(culprits)].join(", or without ")}.`;
}

function textOf(settings: readonly Setting[]): string {
  return settings.map(({ path, value }) => `"${pathText(path)}: ${value}"`).join(" and ");
}

function settingsOf(scenario: Scenario): Setting[] {
  const leaves = (value: unknown, path: Path): Setting[] => {
    if (value === undefined) return [];
    if (typeof value !== "object" || value === null || Array.isArray(value)) return [{ path, value }];
    return Object.entries(value).flatMap(([key, each]) => leaves(each, [...path, key]));
  };
  const ofServers = (["brokers", "controllers"] as const).flatMap((field) => {
    const servers: readonly unknown[] = typeof scenario[field] === "object" ? scenario[field] : [];
    return servers
      .flatMap((server, index) => leaves(server, [field, index]))
      .filter(({ path }) => ["config", "disk", "release"].includes(String(path[2])));
  });
  return [...SECTIONS.flatMap((section) => leaves(scenario[section], [section])), ...ofServers];
}

function without(scenario: Scenario, settings: readonly Setting[]): Scenario {
  const copy = JSON.parse(JSON.stringify(scenario));
  for (const { path } of settings)
    delete path.slice(0, -1).reduce((part, key) => part[key], copy)[path.at(-1) as string];
  return copy;
}

// Gives some generated clusters one of: racks, small disks, brokers or clients of an older release, or feature levels
// that were never raised.

import fc, { type Arbitrary } from "fast-check";
import { METADATA_VERSION } from "../model/config/cluster-levels.ts";
import { isAtLeast, modesOf, RELEASES, type Release } from "../model/config/releases.ts";
import { resolveSwitches } from "../model/config/switches.ts";
import { planOf } from "../scenarios/plan/plan.ts";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import type { BrokerSpec, Scenario } from "../scenarios/schema/scenario.ts";
import { oneOf, weighted } from "./choices.ts";

const RELEASES_BACK = 6;
const RACKS = ["a", "b", "c"];

export function sometimesMixed(setUp: Scenario): Arbitrary<Scenario> {
  const { release, mode, switches, brokers } = setUp;
  const isKRaft = resolveSwitches(release, switches, mode).kraft;
  const older = RELEASES.filter((each) => isAtLeast(each, "2.0") && !isAtLeast(each, release)).slice(-RELEASES_BACK);
  const olderServers = older.filter((each) => modesOf(each).includes(isKRaft ? "kraft" : "zookeeper"));
  const count = typeof brokers === "number" ? brokers : 0;
  const listed = (own: (index: number) => Partial<BrokerSpec>): Scenario => ({
    ...setUp,
    brokers: Array.from({ length: count }, (_, index) => ({ id: index + 1, ...own(index) })),
  });
  const some = fc.integer({ min: 1, max: count });
  const withEach = <Value>(
    weight: number,
    values: readonly Value[],
    change: (value: Value) => Arbitrary<Scenario>,
  ): (readonly [number, Arbitrary<Scenario>])[] =>
    values.length === 0 ? [] : [[weight, oneOf(...values).chain(change)] as const];
  return weighted<Scenario>(
    [80, oneOf(setUp)],
    [6, oneOf(listed((index) => ({ rack: RACKS[index % RACKS.length] })))],
    ...withEach(2, ["1kB", "3kB", "10kB"], (size) =>
      some.map((small) => listed((index) => (index < small ? { disk: { size } } : {}))),
    ),
    ...withEach(4, olderServers, (own) => some.map((old) => listed((index) => (index < old ? { release: own } : {})))),
    ...withEach(4, isKRaft ? olderServers : [], (own) => oneOf({ ...setUp, features: { [METADATA_VERSION]: own } })),
    ...withEach(4, older, (own) => oneOf(withClientsOf(own, setUp))),
  ).map((scenario) => (scenario === setUp || isDecidable(scenario) ? scenario : setUp));
}

function withClientsOf(release: Release, scenario: Scenario): Scenario {
  const each = <Client>(clients: Readonly<Record<string, Client>> = {}): Record<string, Client> =>
    Object.fromEntries(Object.entries(clients).map(([name, client]) => [name, { ...client, release }]));
  return { ...scenario, producers: each(scenario.producers), consumers: each(scenario.consumers) };
}

/** An older release may refuse a setting that was drawn for the newer one. */
function isDecidable(scenario: Scenario): boolean {
  try {
    return planOf(scenario, {}).undecided.length === 0;
  } catch (error) {
    if (error instanceof ScenarioError) return false;
    throw error;
  }
}

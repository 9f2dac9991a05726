// Moving a scenario to another release, which may not have its mode.

import { isAtLeast, type Mode, modesOf, RELEASES, type Release } from "../../model/config/releases.ts";
import { prerequisitesOf, resolveSwitches } from "../../model/config/switches.ts";
import type { Overrides } from "../../scenarios/schema/overrides.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";

export function modeOf({ release, switches, mode }: Scenario): Mode {
  return resolveSwitches(release, switches, mode).kraft ? "kraft" : "zookeeper";
}

/** A mode that the scenario names is kept if the release has it. */
export function onRelease({ mode }: Scenario, release: Release): Overrides {
  return mode === undefined || modesOf(release).includes(mode) ? { release } : { release, mode: modesOf(release)[0] };
}

/** Whether its fix is one of KRaft's alone. */
export function fixNeedsKRaft({ fixedBy }: Scenario): boolean {
  return fixedBy !== undefined && [fixedBy, ...prerequisitesOf(fixedBy)].includes("kraft");
}

/** The first release that has its fix in the mode that it names; failing that, `fixedIn` on KRaft. */
export function withFix(scenario: Scenario, fixedIn: Release): Pick<Scenario, "release" | "mode"> {
  const { mode } = scenario;
  if (mode === undefined) return { release: fixedIn };
  const firstOn = (wanted: Mode): Release | undefined =>
    RELEASES.find((each) => isAtLeast(each, fixedIn) && modesOf(each).includes(wanted));
  const release = firstOn(mode);
  return release === undefined || (mode === "zookeeper" && fixNeedsKRaft(scenario))
    ? { release: firstOn("kraft") ?? fixedIn, mode: "kraft" }
    : { release, mode };
}

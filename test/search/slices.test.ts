// The first runs of the soak.

import { expect, test } from "vitest";
import { PROBES } from "../../cli/core.ts";
import { generatedSpace } from "../../search/arbitraries.ts";
import { scenarioText } from "../../search/finding.ts";
import { everyFix } from "../support/fixes.mjs";
import { conduct } from "./support.ts";

test("with every fix on, seeded slices on ZooKeeper and on KRaft reach every probe, and break no new promise", () => {
  const slices = ["2.8", "4.4"].map((release) =>
    conduct({ space: generatedSpace({ release, switches: everyFix(release) }), runs: 3000 }, 1),
  );
  const outcomes = slices.flatMap((slice) => slice.outcomes);
  expect(outcomes.filter((outcome) => "reason" in outcome)).toEqual([]);
  expect(Object.keys(PROBES).filter((probe) => slices.every(({ effort }) => effort.probes[probe] === 0))).toEqual([]);
  expect(slices.flatMap(({ unattributed }) => Array.from(unattributed, scenarioText))).toEqual([]);
}, 900_000);

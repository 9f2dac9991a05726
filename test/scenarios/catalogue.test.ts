// `npm run catalogue` measures each failure on every release. These tests run it again where its stored status changes.

import { describe, expect, test } from "vitest";
import { formatReport, listCatalogue, loadScenario, RELEASES, runScenario } from "../../cli/library.ts";
import { isAtLeast, MODE_NAMES, MODES, modesOf } from "../../model/config/releases.ts";
import { missingFixes } from "../../report/fixes.ts";
import { planOf } from "../../scenarios/plan/plan.ts";
import { rangesText, statusOn } from "../../scenarios/ranges.ts";
import { varied } from "../../scenarios/schema/variation.ts";
import { KNOWN_FLAWS } from "../../spec/flaws/known-flaws.ts";
import { boundaries, measure, releasesOn, SWEEP_SEEDS, shows } from "../catalogue/ranges.mjs";
import { CONDITIONS, isRuledOut } from "../catalogue/source.mjs";
import { markdownTable } from "../support/markdown.ts";
import { observe } from "../support/observe.ts";

const SEEDS = Array.from({ length: 10 }, (_, index) => index + 1);
const ENTRIES = listCatalogue();
const FAILURES = ENTRIES.filter(({ category }) => category !== undefined);

/** Cures that are no config, and that the entry's own text names. */
const OTHER_CURES = {
  "decommission-throttled-below-write-rate": (scenario) => varied(scenario, { "faults[0].throttle": "1MB/s" }),
  "lost-zone-holds-whole-isr": (scenario) => varied(scenario, { "brokers[1].rack": "c" }),
  "min-isr-raised-live": (scenario) => varied(scenario, { "topics.clicks.replicas": [[1, 2, 3]] }),
  "upgrade-without-feature-levels": () =>
    loadScenario("upgrade-without-feature-levels", { faults: ["set-feature release 4.4 at 1s"] }),
};

/** The known flaw of an entry that is not named for it. */
const FLAWS = { "upgrade-without-feature-levels": "kip-966-last-replica-standing" };

/** Where a known flaw's scenario fails for want of an earlier fix, which no rule attributes: the last such release. */
const UNATTRIBUTED_UP_TO = {
  // Before KIP-19 a producer waits for ever on a request to a silent host.
  "dead-leaders-starve-metadata": "0.8.2",
  // Without KIP-101 the replica that has the records keeps them, and those written in their place are lost.
  "reassignment-commits-without-old-replicas": "0.10.2",
  // Without KIP-814 a static leader that returns watches no partitions at all.
  "static-leader-away-as-partitions-are-added": "3.1",
};

/** Bugs that break no promise: Kafka promises no reads from a follower that is cut off. */
const WITHIN_THE_PROMISES = ["kafka-14372-consumer-sent-to-stale-follower"];

test("the catalogue holds failures and four runs with none, each explained and sourced", () => {
  expect(ENTRIES.filter((entry) => !FAILURES.includes(entry)).map(({ id, expect }) => [id, expect])).toEqual(
    ["exactly-once-pipeline", "healthy-cluster", "rolling-restart", "rolling-upgrade"].map((id) => [id, []]),
  );
  expect(FAILURES.map(({ id }) => id)).toEqual(expect.arrayContaining(Object.keys(CONDITIONS)));
  for (const entry of ENTRIES)
    expect(entry).toMatchObject({
      description: expect.stringMatching(/\w{3}/),
      source: expect.stringMatching(/^https:/),
    });
});

test.each(ENTRIES)("$id is decided on its own release, and on the one that fixes it", ({ id, release, fixedIn }) => {
  for (const each of [release, fixedIn ?? release])
    expect(planOf(loadScenario(id, { release: each }), {}).undecided).toEqual([]);
});

test.each(MODES.flatMap((mode) => releasesOn(mode).map((release) => [release, mode])))(
  "healthy-cluster on %s (%s) reads every record once",
  (release, mode) => {
    const { anomalies, records } = runScenario(loadScenario("healthy-cluster"), { release, mode });
    expect(anomalies).toEqual([]);
    expect(records).toEqual({ sent: 3000, acked: 3000, failed: 0, read: 3000 });
  },
);

test.each(SEEDS)("exactly-once-pipeline has every fault fire and no anomaly, on seed %i", (seed) => {
  const { anomalies, unfiredFaults, delivery, records } = runScenario(loadScenario("exactly-once-pipeline"), { seed });
  expect({ anomalies, unfiredFaults }).toEqual({ anomalies: [], unfiredFaults: [] });
  expect([delivery.log.seen, delivery.processing.seen]).toEqual(["exactly-once", "exactly-once"]);
  expect(records.read).toBeGreaterThanOrEqual(4800);
});

test.each(SEEDS)("rolling-restart restarts all six nodes on 4.1 with no anomaly, on seed %i", (seed) => {
  const { on, anomalies, unfiredFaults, records } = observe({ ...loadScenario("rolling-restart"), seed });
  expect({ anomalies, unfiredFaults, failed: records.failed }).toEqual({ anomalies: [], unfiredFaults: [], failed: 0 });
  expect(new Set(on("exit").map(({ node }) => node)).size).toBe(6);
});

test.each(SEEDS)("rolling-upgrade upgrades all six nodes, then the features, with no anomaly, on seed %i", (seed) => {
  const { on, anomalies, undecided, records } = observe({ ...loadScenario("rolling-upgrade"), seed });
  expect({ anomalies, undecided, failed: records.failed }).toEqual({ anomalies: [], undecided: [], failed: 0 });
  expect(new Set(on("exit").map(({ node }) => node)).size).toBe(6);
  expect(on("features-changed").at(-1).levels["eligible.leader.replicas.version"]).toBe(1);
});

test("the two pipelines have the same faults", () => {
  expect(loadScenario("at-least-once-pipeline").faults).toEqual(loadScenario("exactly-once-pipeline").faults);
});

describe.each(FAILURES.map((entry) => [entry.id, entry]))("%s", (id, entry) => {
  const scenario = loadScenario(id);
  const { fixedIn, fixedBy, maskedBy = [], safeConfig, category } = scenario;
  const [kind] = scenario.expect;
  const flaw = Object.hasOwn(KNOWN_FLAWS, id) ? id : FLAWS[id];
  const storedOn = (release, mode) => statusOn(entry.ranges, release, mode);
  const runs = (options, each = scenario) => SEEDS.map((seed) => runScenario(each, { ...options, seed }));
  const showing = (results) => results.filter(shows(kind));
  const idleFaults = (results) =>
    results.flatMap(({ undecided }) => undecided).filter(({ what }) => what.startsWith("fault "));
  const expectCured = (results) => expect([showing(results).length, idleFaults(results)]).toEqual([0, []]);

  test(`shows ${kind} on at least 9 seeds of 10, and nothing that it does not expect`, () => {
    const results = showing(runs({}));
    expect(results.length).toBeGreaterThanOrEqual(9);
    for (const { unexpected, unfiredFaults, story, storyOf, anomalies } of results) {
      expect({ unexpected, unfiredFaults, storyOf }).toEqual({ unexpected: [], unfiredFaults: [], storyOf: kind });
      expect(anomalies[0].promised).toBe(category !== "by-design" && !WITHIN_THE_PROMISES.includes(id));
      expect([...new Set(anomalies.flatMap(({ knownFlaws }) => knownFlaws))]).toEqual(flaw ? [flaw] : []);
      expect(story.length).toBeLessThanOrEqual(12);
    }
  });

  test("clears just those releases where Kafka's source rules it out", () => {
    for (const mode of MODES)
      expect(releasesOn(mode).filter((release) => storedOn(release, mode) === undefined)).toEqual(
        releasesOn(mode).filter((release) => isRuledOut(entry, release, mode)),
      );
  });

  for (const mode of MODES)
    test.each(boundaries(releasesOn(mode), (release) => storedOn(release, mode)))(
      `is as stored on %s (${mode})`,
      (release) => {
        const { status, runs: results } = measure(entry, release, mode);
        expect(status).toBe(storedOn(release, mode));
        // A run clears a release only if its faults took effect.
        if (status === undefined && fixedIn !== undefined && isAtLeast(release, fixedIn))
          expect(idleFaults(results)).toEqual([]);
        if (status !== "affected") return;
        expect(showing(results)).toHaveLength(SWEEP_SEEDS.length);
        if (flaw === undefined) return;
        const isAttributed = !isAtLeast(UNATTRIBUTED_UP_TO[id] ?? "0.0", release);
        for (const { anomalies } of results) {
          const { knownFlaws, unattributedCount, promisedCount } = anomalies.find((each) => each.kind === kind);
          expect([knownFlaws, unattributedCount]).toEqual(isAttributed ? [[flaw], 0] : [[], promisedCount]);
        }
      },
    );

  test("names its cure, and the first release from which no mode has it", () => {
    const last = RELEASES.findLastIndex((release) => modesOf(release).some((mode) => storedOn(release, mode)));
    expect(fixedIn).toBe(RELEASES[last + 1]);
    if (flaw === undefined) expect(category === "by-design" ? (safeConfig ?? OTHER_CURES[id]) : fixedBy).toBeDefined();
    if (fixedBy) expect(missingFixes(kind, scenario)).toContain(fixedBy);
  });

  if (safeConfig) test("never shows it with the safe config", () => expectCured(runs({ settings: safeConfig })));

  if (OTHER_CURES[id])
    test("never shows it with the cure that it describes", () => expectCured(runs({}, OTHER_CURES[id](scenario))));

  if (fixedBy)
    test(`${fixedBy} decides it`, () => {
      const unmasked = Object.fromEntries(maskedBy.map((name) => [name, false]));
      expectCured(runs({ switches: { [fixedBy]: true } }));
      if (maskedBy.length > 0) expectCured(runs({ release: fixedIn, switches: unmasked }));
      expect(
        showing(runs({ release: fixedIn, switches: { ...unmasked, [fixedBy]: false } })).length,
      ).toBeGreaterThanOrEqual(9);
    });

  test("tells its story", () => {
    expect(formatReport(runScenario(scenario))).toMatchSnapshot();
  });
});

test("the page of failures by release is the stored ranges", async () => {
  const rows = FAILURES.map(({ id, expect: [kind], categoryText, ranges, fixedBy, safeConfig }) => [
    `[${id}](../scenarios/catalogue/${id}.yaml)`,
    categoryText,
    kind,
    ...MODES.map((mode) => rangesText(ranges, mode) || "none"),
    fixedBy ? `\`${fixedBy}\`` : safeConfig ? "config" : OTHER_CURES[id] ? "in the entry" : "none",
  ]);
  await expect(`# Failures by release

\`highwater list --release 3.6\` gives the failures that one release has. This page gives the releases that have each failure.
\`npm run catalogue\` generates it, by running each entry on every release and mode with seeds 1 to ${SWEEP_SEEDS.length}.

- A release is in a range if the entry shows its own anomaly there.
- It is left out only if Kafka's source rules the failure out: it has the fix, or lacks the code or the feature at fault.
- Any other is **undecided**. The entry cannot run there or does not bring the failure about, and other faults might.

The ranges are for a new cluster of each line's last patch, with Java clients of the same release. Older clients lack some fixes, and
so does an upgraded cluster until its protocol version or feature levels are raised. ZooKeeper is simulated up to 3.9, and KRaft
from 3.3. There is no model of the releases between 0.8.2, 0.10.2, 0.11.0 and 2.0. Outside its ranges an entry's scenario may still
fail, for the cause in another entry.

Kafka's documentation allows a failure that is by design. For a flaw that highwater found, no ticket is known, but Kafka's tracker has
not been searched. An entry's description says if it has been seen on real Kafka. The cure is the [switch](switches.md) for Kafka's
fix; "config" marks a failure that settings avoid, and "none" one with no fix of its own.

${markdownTable(["Entry", "What it is", "Anomaly", ...MODES.map((mode) => MODE_NAMES[mode]), "Cure"], rows)}
`).toMatchFileSnapshot("../../docs/failures.md");
});

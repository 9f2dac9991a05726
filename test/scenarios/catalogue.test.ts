import { describe, expect, test } from "vitest";
import { formatReport, listCatalogue, loadScenario, RELEASES, runScenario } from "../../cli/library.ts";
import { missingFixes } from "../../report/fixes.ts";
import { planOf } from "../../scenarios/plan/plan.ts";
import { categoryText } from "../../scenarios/schema/category.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { KNOWN_FLAWS } from "../../spec/flaws/known-flaws.ts";
import { markdownTable } from "../support/markdown.ts";
import { observe } from "../support/observe.ts";

const SEEDS = Array.from({ length: 10 }, (_, index) => index + 1);
const upTo = (release) => RELEASES.slice(0, RELEASES.indexOf(release) + 1);
const from = (release) => RELEASES.slice(RELEASES.indexOf(release));
const between = (first, last) => from(first).filter((release) => upTo(last).includes(release));

/** For each failure: the releases that had it. */
const PUBLISHED = {
  "jepsen-2013-isr-shrinks-to-leader": upTo("0.10.2"),
  "vanlightly-leader-killed": RELEASES,
  "vanlightly-leader-isolated": RELEASES,
  "kip-101-restart-truncation-loss": upTo("0.10.2"),
  "kafka-1211-double-failover": upTo("0.10.2"),
  "kip-101-power-loss-divergence": upTo("0.10.2"),
  "kip-279-fast-failover-divergence": ["0.11.0"],
  "kafka-7415-unknown-epoch-truncation": upTo("0.11.0"),
  "kafka-7128-isr-join-on-stale-hw": upTo("0.11.0"),
  "kip-320-zombie-follower": upTo("0.11.0"),
  "kip-320-consumer-misses-truncation": upTo("0.11.0"),
  "kip-207-latest-offset-goes-backwards": upTo("0.11.0"),
  "kafka-2729-stale-zkversion": upTo("0.11.0"),
  "kafka-6082-deposed-controller-elects": upTo("0.11.0"),
  "kip-380-missed-bounce": upTo("0.11.0"),
  "retry-reorders-batches": RELEASES,
  "retry-duplicates-batch": RELEASES,
  "unclean-election": RELEASES,
  "duplicate-across-producer-restart": RELEASES,
  "kip-360-producer-state-deleted": ["2.3"],
  // Before 0.11.0 its workers have no transactions, and repeat work by design.
  "kip-447-zombie-commits-after-rebalance": upTo("2.3"),
  "kip-890-hanging-transaction": between("0.11.0", "2.8"),
  "kafka-17754-delayed-endtxn": between("0.11.0", "3.9"),
  "kip-211-offsets-expire-in-live-group": upTo("0.11.0"),
  "kip-115-offsets-topic-single-replica": upTo("0.10.2"),
  "max-poll-interval-rebalance-storm": from("0.10.2"),
  "at-least-once-pipeline": RELEASES,
  "kip-903-rebooted-replica-joins-isr": ["2.8"],
  "kip-966-last-replica-standing": upTo("3.9"),
  "restart-unseen-by-new-controller": upTo("2.8"),
  "reassignment-commits-without-old-replicas": between("0.10.2", "2.8"),
  "retried-isr-write-freezes-isr": ["2.8"],
  "retried-create-leaves-partition-new": between("2.3", "2.8"),
  "restarted-leader-knows-one-batch": from("2.8"),
  "kafka-14884-expired-batch-fails-twice": ["2.8"],
  "kafka-13435-static-leader-stops-watching": between("2.3", "2.8"),
  "static-leader-away-as-partitions-are-added": from("2.3"),
  "consumer-misses-divergence-in-older-epoch": RELEASES,
  "compaction-hides-start-of-epoch": from("0.11.0"),
  "kip-1228-late-marker": from("0.11.0"),
  "kip-966-last-known-leader": RELEASES,
  "epoch-bump-resends-late-batch": from("2.8"),
  "late-metadata-misleads-coordinator": between("0.11.0", "2.8"),
  "late-registration-strands-broker": from("3.9"),
  "leader-misses-its-own-deposal": from("0.10.2"),
  "late-commit-moves-offset-back": from("2.3"),
  "reassignment-ends-on-dead-broker": ["2.8"],
  // Before 0.11.0 there is no idempotence, and retries reorder by design.
  "first-batch-overtaken-on-new-leader": [...upTo("0.10.2"), ...from("2.8")],
  "kip-899-client-knows-only-dead-brokers": upTo("3.9"),
};

/** The releases on which a known flaw's scenario shows its anomaly for another reason, and the known flaws that it then matches. */
const OTHER_CAUSES = {
  // Without KIP-966 the leader stays in the ISR as its last member.
  "kip-966-last-known-leader": [upTo("3.9"), ["kip-966-last-replica-standing"]],
  // Without KIP-101 the replica that has the records keeps them, and those written in their place are lost.
  "reassignment-commits-without-old-replicas": [["0.10.2"], []],
  // Without KIP-320 a consumer does not check its position at all.
  "consumer-misses-divergence-in-older-epoch": [upTo("0.11.0"), []],
  "first-batch-overtaken-on-new-leader": [upTo("0.10.2"), []],
};

const shows = (kind) => (result) => result.anomalies.some((anomaly) => anomaly.kind === kind);
const madeRuns = new Map();

/** An entry's runs on all the seeds. Several tests ask for the same ones. */
function runsOf(id, options) {
  const scenario = loadScenario(id);
  const overrides = { release: scenario.release, ...options };
  return getOrCreate(madeRuns, JSON.stringify([id, overrides]), () =>
    SEEDS.map((seed) => runScenario(scenario, { ...overrides, seed })),
  );
}

/** On how many of the seeds an entry shows its own anomaly. */
const countOn = (id, release) =>
  runsOf(id, { release }).filter((result) => shows(result.scenario.expect[0])(result)).length;

test("the catalogue holds these failures and three runs with none, each explained and sourced", () => {
  const entries = listCatalogue();
  expect(entries.map(({ id }) => id)).toEqual(
    [...Object.keys(PUBLISHED), "healthy-cluster", "exactly-once-pipeline", "rolling-restart"].sort(),
  );
  for (const entry of entries)
    expect(entry).toMatchObject({
      description: expect.stringMatching(/\w{3}/),
      source: expect.stringMatching(/^https:/),
    });
  expect(entries.filter(({ category }) => category !== undefined).map(({ id }) => id)).toEqual(
    Object.keys(PUBLISHED).sort(),
  );
});

test.each(listCatalogue())(
  "$id is decided on its own release, and on the one that fixes it",
  ({ id, release, fixedIn = release }) => {
    for (const each of [release, fixedIn])
      expect(planOf(loadScenario(id, { release: each }), {}).undecided).toEqual([]);
  },
);

test.each(RELEASES)("healthy-cluster on %s reads every record once", (release) => {
  const { anomalies, records } = runScenario(loadScenario("healthy-cluster"), { release });
  expect(anomalies).toEqual([]);
  expect(records).toEqual({ sent: 3000, acked: 3000, failed: 0, read: 3000 });
});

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

test("the two pipelines have the same faults", () => {
  expect(loadScenario("at-least-once-pipeline").faults).toEqual(loadScenario("exactly-once-pipeline").faults);
});

describe.each(Object.entries(PUBLISHED))("%s", (id, affected) => {
  const scenario = loadScenario(id);
  const { fixedIn, fixedBy, maskedBy = [], safeConfig } = scenario;
  const [kind] = scenario.expect;
  const isKnownFlaw = Object.hasOwn(KNOWN_FLAWS, id);
  const promised = scenario.category !== "by-design";
  const runs = (options) => runsOf(id, options);
  const showing = (results) => results.filter(shows(kind));

  test(`shows ${kind} on at least 9 seeds of 10, and nothing that it does not expect`, () => {
    const results = runs({});
    expect(showing(results).length).toBeGreaterThanOrEqual(9);
    for (const { unexpected, unfiredFaults, story, storyOf, anomalies } of showing(results)) {
      expect({ unexpected, unfiredFaults, storyOf }).toEqual({ unexpected: [], unfiredFaults: [], storyOf: kind });
      expect(anomalies[0].promised).toBe(promised);
      expect(story.length).toBeLessThanOrEqual(12);
    }
  });

  for (const release of RELEASES.filter((other) => other !== scenario.release)) {
    if (affected.includes(release))
      test(`shows it on ${release}`, () => expect(countOn(id, release)).toBeGreaterThanOrEqual(9));
    else test(`never shows it on ${release}`, () => expect(countOn(id, release)).toBe(0));
  }

  test("names its cure", () => {
    expect(fixedIn).toBe(RELEASES[RELEASES.indexOf(affected.at(-1)) + 1]);
    if (!isKnownFlaw) expect(promised ? fixedBy : safeConfig).toBeDefined();
    if (fixedBy) expect(missingFixes(kind, scenario)).toContain(fixedBy);
  });

  if (isKnownFlaw)
    test.each(affected)("is attributed to its flaw on %s", (release) => {
      const flaw = OTHER_CAUSES[id]?.[0].includes(release) ? OTHER_CAUSES[id][1] : [id];
      for (const { anomalies } of showing(runs({ release }))) {
        const { knownFlaws, unattributedCount, promisedCount } = anomalies.find((each) => each.kind === kind);
        expect([knownFlaws, unattributedCount]).toEqual([flaw, flaw.length === 0 ? promisedCount : 0]);
      }
    });
  else
    test("is not taken for a known flaw", () =>
      expect(runs({}).flatMap(({ anomalies }) => anomalies.flatMap(({ knownFlaws }) => knownFlaws))).toEqual([]));

  if (safeConfig)
    test("never shows it with the safe config", () => expect(showing(runs({ settings: safeConfig }))).toHaveLength(0));

  if (fixedBy) {
    test(`${fixedBy} decides it`, () => {
      const unmasked = Object.fromEntries(maskedBy.map((name) => [name, false]));
      expect(showing(runs({ switches: { [fixedBy]: true } }))).toHaveLength(0);
      if (fixedIn === undefined) return;
      if (maskedBy.length > 0) expect(showing(runs({ release: fixedIn, switches: unmasked }))).toHaveLength(0);
      expect(
        showing(runs({ release: fixedIn, switches: { ...unmasked, [fixedBy]: false } })).length,
      ).toBeGreaterThanOrEqual(9);
    });
  }

  test("has every fault take effect that is not optional, on each release and with each cure", () => {
    const cures = [safeConfig && { settings: safeConfig }, fixedBy && { switches: { [fixedBy]: true } }].filter(
      Boolean,
    );
    const undecided = [...RELEASES.map((release) => ({ release })), ...cures]
      .flatMap(runs)
      .flatMap((each) => each.undecided);
    expect(undecided.filter(({ what }) => what.startsWith("fault "))).toEqual([]);
  });

  test("tells its story", () => {
    expect(formatReport(runScenario(scenario))).toMatchSnapshot();
  });
});

test("the page of failures by release is what these runs give", async () => {
  const rows = Object.keys(PUBLISHED)
    .sort()
    .map((id) => {
      const {
        expect: [kind],
        category,
        fixedBy,
        safeConfig,
      } = loadScenario(id);
      const cure = fixedBy ? `\`${fixedBy}\`` : safeConfig ? "config" : "none";
      return [
        `[${id}](../scenarios/catalogue/${id}.yaml)`,
        categoryText(category),
        kind,
        ...RELEASES.map((release) => countOn(id, release) || "."),
        cure,
      ];
    });
  await expect(`# Failures by release

This page is generated by running each failure in the catalogue on every release, with seeds 1 to ${SEEDS.length}. A cell counts
the runs that showed the entry's own anomaly, and a dot means none. The cure is the switch for Kafka's fix; "config" marks a
failure that settings avoid, and "none" one with no fix of its own.

Kafka's documentation allows a failure that is by design, and rules out the others. For a flaw that highwater found, no ticket is
known, but Kafka's tracker has not been searched. An entry's description says if it has been seen on real Kafka.

A dot says only that this scenario does not fail there. A release may lack the feature, or need other faults.

${markdownTable(["Entry", "What it is", "Anomaly", ...RELEASES, "Cure"], rows)}
`).toMatchFileSnapshot("../../docs/failures.md");
}, 600_000);

import { beforeAll, describe, expect, test } from "vitest";
import { RELEASES, runScenario, tryClaim } from "../../cli/core.ts";
import { listClaims } from "../../cli/files/claims.ts";
import { loadScenario } from "../../cli/files/load.ts";
import { findClaim } from "../../experiments/claim.ts";
import { isMet } from "../../experiments/conditions.ts";
import { ONE_THREAD, workspace } from "../support/command.ts";
import { markdownTable } from "../support/markdown.ts";

const between = (first, last) => RELEASES.slice(RELEASES.indexOf(first), RELEASES.indexOf(last) + 1);
const words = (text) => text.trim().split(/\s+/);

/** The releases on which each claim is true, from a reading of Kafka's source that made no use of the simulator. */
const TRUE_ON = [
  [
    [],
    `ack-waits-for-all-followers acks-all-waits-for-every-follower ack-means-on-disk acks-one-at-least-once
     acks-one-plus-idempotence acks-zero-broker-replies-early acks-two-or-three acks-counts-replicas
     acks-in-server-properties min-isr-rejects-writes under-min-isr-partition-down min-isr-blocks-partition
     followers-send-acks hw-is-min-leo hw-truncation-keeps-replicas-equal brokers-must-exceed-rf placement-round-robin
     racks-never-shared new-leader-random-or-earliest new-leader-leo-is-committed new-leader-waits-before-serving
     rf-one-crash-loses-all visible-only-after-flush page-cache-flush-at-ten-percent producer-asks-zookeeper
     misspelt-idempotence-key misspelt-max-poll-records request-required-acks-key transaction-resumes-after-restart
     commit-each-record-stops-repeats poll-tops-up-to-500`,
  ],
  [
    RELEASES,
    `acks-one-can-lose acks-zero-at-most-once lag-timeout-default slow-isr-member-slows-writes
     n-replicas-tolerate-n-minus-one new-leader-from-isr unclean-tradeoff segments-named-by-base-offset
     sparse-index-binary-search retention-ignores-consumption sequential-beats-random zero-copy-reads
     million-tps-from-batching partitions-from-throughput throughput-tuning-recipe same-key-same-partition
     send-pipeline-order idempotence-ends-at-restart longer-timeout-fewer-duplicates one-consumer-per-partition
     groups-are-independent commit-gap-repeats-or-loses offsets-in-database unique-id-dedup range-assignor-rule
     round-robin-assignor-rule keyed-worker-pool backlog-fan-out delay-queue-by-relay`,
  ],
  [
    ["0.8.2"],
    "broker-recompresses offsets-in-zookeeper round-robin-needs-equal-subscriptions retries-absorb-transient-errors",
  ],
  [between("0.8.2", "0.10.2"), "restart-truncates-to-hw failover-truncates-to-hw unclean-is-default"],
  [between("0.8.2", "0.11.0"), "rejoin-at-hw order-costs-throughput"],
  [
    between("0.8.2", "2.3"),
    "only-leader-serves-clients in-sync-needs-zk-session lag-timeout-ten-seconds leader-writes-isr-to-zk keyless-round-robin",
  ],
  [between("0.8.2", "2.8"), "controller-is-one-broker acks-all-can-duplicate retries-cause-duplicates"],
  [between("0.10.2", "2.3"), "isr-change-broadcast-timing"],
  [
    between("0.10.2", "4.1"),
    "isr-check-every-half-lag one-in-flight-keeps-order auto-commit-every-five-seconds membership-change-rebalances",
  ],
  [
    between("0.11.0", "4.1"),
    "no-loss-recipe idempotence-dedups-retries transactions-span-partitions consumers-may-see-part-of-transaction",
  ],
  [between("2.3", "4.1"), "shrink-needs-leo-gap-and-timeout controller-epoch-stops-split-brain"],
  [["4.1"], "safe-recipe-never-loses"],
].flatMap(([releases, ids]) => words(ids).map((id) => [id, releases]));

const { highwater } = workspace();
const CLAIMS = listClaims();
const verdicts = new Map();

describe("on every release", () => {
  let overview;

  // The newest release's verdicts are read from the command, so that testing it takes no runs of its own.
  beforeAll(async () => {
    overview = await highwater("claims", ...ONE_THREAD);
    const printed = new Map(
      Array.from(overview.stdout.matchAll(/^([\w-]+): (holds|does not hold)/gm), ([, id, word]) => [
        id,
        word === "holds",
      ]),
    );
    for (const claim of CLAIMS)
      verdicts.set(claim.id, [
        ...RELEASES.slice(0, -1).map((release) => tryClaim(claim, { release })),
        { holds: printed.get(claim.id) },
      ]);
  }, 900_000);

  test("with no id, the command tries them all on the newest", () => {
    const holding = [...verdicts.values()].filter((own) => own.at(-1).holds).length;
    expect(overview.status).toBe(0);
    expect(overview.stdout).toContain(
      `On Kafka ${RELEASES.at(-1)}, ${holding} of these ${CLAIMS.length} claims hold and ${CLAIMS.length - holding} do not.`,
    );
  });

  test.each(TRUE_ON)("%s holds just where Kafka's source says", (id, releases) => {
    expect(verdicts.get(findClaim(CLAIMS, id).id).map(({ holds }) => holds)).toEqual(
      RELEASES.map((release) => releases.includes(release)),
    );
  });

  test("the page of claims is what these runs give", async () => {
    const rows = CLAIMS.map(({ id, claim }) => {
      const own = verdicts.get(id);
      return [`\`${id}\`${own[0].usesCapacity ? " †" : ""}`, claim, ...own.map(({ holds }) => (holds ? "yes" : "no"))];
    });
    await expect(`# Claims on trial

These are things that articles often say about Kafka. This page is generated by running each claim's experiment on every
release, with seed 1. "Yes" means that the claim held, as it is worded. \`highwater claims <id> --release R\` shows the
experiment, what it measured, any qualification, and the command that opens each of its runs in the timeline.

One experiment can refute a claim, but can only support one that says "always" or "never". A † marks a claim that rests on
the parameters of the [capacity model](capacity.md), and so says nothing of any real hardware.

${markdownTable(["Id", "Claim", ...RELEASES], rows)}

## Left out

No run can decide the spelling of Kafka's commands and their flags (\`cli-flags\`). \`--zookeeper\` went in 3.0, and \`--broker-list\` in 4.0.

Every release is run with the Java producer, so a claim that is true only of the Scala producer of old releases does not hold here.
`).toMatchFileSnapshot("../../docs/claims.md");
  });
});

test("every claim has its expected verdict, once", () => {
  expect(TRUE_ON.map(([id]) => id).sort()).toEqual(CLAIMS.flatMap(({ id, aliases }) => [id, ...aliases]).sort());
});

test("a verdict follows the runs: it changes with a switch, and is withheld if the faults do not fire", () => {
  const claim = findClaim(CLAIMS, "restart-truncates-to-hw");
  const holdsWith = (change) => tryClaim({ ...claim, ...change }, { release: "2.3" }).holds;
  expect(holdsWith({})).toBe(false);
  expect(holdsWith({ scenario: { ...claim.scenario, switches: { truncateByLeaderEpoch: false } } })).toBe(true);

  const pool = findClaim(CLAIMS, "keyed-worker-pool");
  const runs = { ...pool.runs, "crash-auto-commit": pool.runs.pool };
  expect(tryClaim({ ...pool, runs }, { release: "4.1" }).holds).toBeNull();
});

test("a claim is undecided if a run is, though every condition is met", () => {
  const claim = findClaim(CLAIMS, "acks-one-can-lose");
  const never = { when: "unclean-election", do: "kill", target: "broker-4" };
  const scenario = { ...claim.scenario, faults: [...claim.scenario.faults, never] };
  const { holds, conditions, undecided } = tryClaim({ ...claim, scenario }, { release: "2.8" });
  expect([holds, conditions.every((each) => each.isMet)]).toEqual([null, true]);
  expect(undecided[0].why).toContain("it never fired");
  expect(tryClaim({ ...claim, scenario, conclusive: claim.holds }, { release: "2.8" }).holds).toBe(true);
});

test("a run of an experiment is an ordinary scenario, with the same outcome", () => {
  const { runs } = tryClaim(findClaim(CLAIMS, "acks-one-can-lose"), { release: "2.8" });
  const lost = runs.map(
    ({ scenario }) =>
      runScenario(loadScenario(scenario, { release: "2.8" })).anomalies.find(({ kind }) => kind === "lost-write")
        ?.count ?? 0,
  );
  expect(lost).toEqual(runs.map(({ values }) => values.lost));
  expect(lost[0]).toBeGreaterThan(0);
});

test.each([
  ["a.x > 2 * b.x", true],
  ["x > 2", false],
  ["x > 2 or x == 2", true],
  ["a.x - b.x == 3", true],
  ["a.y < 1", false],
  ["a.y >= 1", false],
])("the condition %s is %s", (condition, expected) => {
  expect(isMet(condition, { a: { x: 5, y: null }, b: { x: 2, y: 0 } })).toBe(expected);
});

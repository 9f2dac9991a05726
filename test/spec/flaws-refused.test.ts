// Each case takes a run in which a known flaw breaks a promise, and edits its history so that the harm stays and part of
// the mechanism goes. Some other bug would leave such a history, so the flaw's rule must no longer claim the harm.
// The same is then done to runs whose harm is excused.

import { join } from "node:path";
import { expect, test } from "vitest";
import { loadScenario } from "../../cli/library.ts";
import { planOf } from "../../scenarios/plan/plan.ts";
import { simulate } from "../../scenarios/run/simulate.ts";
import { canonicalScenario } from "../../scenarios/schema/schema.ts";
import { History } from "../../spec/history/history.ts";
import { isBroken } from "../../spec/judge/ruling.ts";
import { judgeRun } from "../../spec/judgement.ts";
import { ROOT } from "../support/command.ts";

const is =
  (kind, fields = {}) =>
  ({ node, event }) =>
    event.kind === kind && Object.entries(fields).every(([key, value]) => ({ node, ...event })[key] === value);

/** Replaces each observation that matches with those that `replacement` returns. */
const replace = (matches, replacement) => (all) =>
  all.flatMap((each) => (matches(each) ? replacement(each, all) : each));
const drop = (matches) => replace(matches, () => []);
const change = (matches, fields) => replace(matches, (each) => ({ ...each, event: { ...each.event, ...fields } }));

/** Puts these in at a time, in seconds. */
const insert = (at, added) => (all) =>
  all.toSpliced(
    all.findIndex(({ timeUs }) => timeUs > at * 1e6),
    0,
    ...added(all).map((each) => ({ ...each, timeUs: at * 1e6 })),
  );

const withoutReassignments = drop((each) => is("assignment")(each) && each.timeUs > 1e6);
const withMinIsrOfOne = replace(is("assignment"), (each) => ({
  ...each,
  event: { ...each.event, config: { ...each.event.config, "min.insync.replicas": 1 } },
}));

/**
 * `fixture` is one of the flaw's in test/fixtures/flaws, to run in place of its catalogue entry. `vary` changes the scenario,
 * and `only` picks the instances that the edits bear on.
 */
const CASES = [
  {
    flaw: "static-member-forgets-second-rebalance",
    kind: "no-progress",
    when: "the member that gave the partition up had not restarted",
    edits: [drop(is("process-down", { node: "billing" }))],
  },
  {
    flaw: "expired-tail-acknowledges-retry",
    kind: "lost-write",
    when: "the producer had not sent the record again",
    edits: [drop(is("retry"))],
  },
  {
    flaw: "kip-903-rebooted-replica-joins-isr",
    kind: "lost-write",
    when: "the replica had not caught up before it restarted",
    edits: [
      drop((each) => is("append", { node: "broker-2" })(each) && each.timeUs > 4e6 && each.timeUs < 17e6),
      drop(is("logs-loaded", { node: "broker-2", cleanShutdown: true })),
    ],
  },
  {
    flaw: "kip-903-rebooted-replica-joins-isr",
    kind: "lost-write",
    when: "the replica had followed another leader before it restarted",
    edits: [change(is("become-follower", { node: "broker-2", leaderEpoch: 1 }), { leader: 3 })],
  },
  {
    flaw: "first-batch-overtaken-on-new-leader",
    kind: "reordered-write",
    when: "the batch that overtook was checked, and only another broker took it unchecked",
    edits: [replace(is("sequence-unchecked"), (each) => ({ ...each, node: "broker-1" }))],
  },
  {
    flaw: "first-batch-overtaken-on-new-leader",
    kind: "reordered-write",
    when: "the new leader had an earlier batch of that producer",
    vary: ({ producers }) => ({
      producers: { ...producers, till: { ...producers.shop, start: "1s", records: 1, keys: ["a"] } },
    }),
    edits: [
      replace(is("send", { node: "till" }), (each) => ({ ...each, node: "shop" })),
      change(is("sequence-unchecked"), { baseSequence: 3 }),
    ],
  },
  {
    flaw: "reassignment-commits-without-old-replicas",
    fixture: "old-replica-yet-to-truncate",
    kind: "diverged-replicas",
    when: "the offset was committed before the leader was told to do without the replica",
    edits: [change(is("become-leader", { leaderEpoch: 4 }), { highWatermark: 11 })],
  },
  {
    flaw: "reassignment-commits-without-old-replicas",
    fixture: "old-replica-yet-to-truncate",
    kind: "diverged-replicas",
    when: "the old replica had gone on copying from the new leader without truncating",
    edits: [
      insert(5.52, (all) => {
        const last = all.findLast((each) => is("append", { node: "broker-3" })(each) && each.timeUs < 5.52e6);
        const batches = last.event.batches.map((batch) => ({ ...batch, baseOffset: 11, lastOffset: 11 }));
        return [{ ...last, event: { ...last.event, asLeader: false, batches } }];
      }),
    ],
  },
  {
    flaw: "consumer-misses-divergence-in-older-epoch",
    kind: "skipped-record",
    when: "the consumer had passed ordinary records at those offsets without reading them",
    edits: [change((each) => is("read")(each) && each.event.offset >= 21 && each.event.offset < 41, { kind: "pass" })],
  },
  {
    flaw: "consumer-misses-divergence-in-older-epoch",
    fixture: "passed-markers",
    kind: "skipped-record",
    when: "the consumer had gone back over those offsets after its check",
    only: ({ read }) => read === undefined,
    edits: [
      replace(is("older-epoch-accepted"), (check, all) => {
        const start = all.find(is("position"));
        return [check, { ...start, timeUs: check.timeUs, event: { ...start.event, reason: "truncation", offset: 21 } }];
      }),
    ],
  },
  ...[{ kind: "lost-write" }, { kind: "no-progress", fixture: "no-leader-for-good" }].flatMap((way) => [
    {
      ...way,
      flaw: "removed-replica-stays-eligible-leader",
      when: "no reassignment took the deleted replica away",
      edits: [withoutReassignments],
    },
    {
      ...way,
      flaw: "removed-replica-stays-eligible-leader",
      when: "the ISR was not below min ISR as the replica was taken away",
      edits: [withMinIsrOfOne],
    },
  ]),
  {
    flaw: "new-disk-waits-for-an-election",
    kind: "outage",
    when: "the broker has been unfenced again since",
    edits: [
      insert(50, (all) =>
        ["broker-unregistered", "broker-registered"].map((kind) => all.find(is(kind, { brokerId: 1 }))),
      ),
    ],
  },
  {
    flaw: "reassignment-ends-on-dead-broker",
    kind: "no-progress",
    when: "the new replica's broker was registered",
    edits: [drop(is("broker-unregistered"))],
  },
  {
    flaw: "reassignment-ends-on-dead-broker",
    kind: "no-progress",
    when: "the new replica's broker was registered, and the last assignment was never written",
    edits: [drop(is("broker-unregistered")), drop((each) => is("assignment")(each) && each.timeUs > 20e6)],
  },
  {
    flaw: "dead-leaders-starve-metadata",
    kind: "no-progress",
    when: "the client has long been trying only one dead broker",
    edits: [drop((each) => is("request-timeout")(each) && each.event.brokerId !== 1 && each.timeUs > 40e6)],
  },
  {
    flaw: "late-metadata-misleads-coordinator",
    fixture: "follower-taken-for-dead",
    kind: "stuck-replica",
    when: "the leader has restarted since the late request",
    edits: [
      insert(12, (all) => [
        ...["process-down", "process-start"].map((kind) => ({ node: "broker-2", event: { kind } })),
        ...["broker-started", "become-leader"].map((kind) => all.findLast(is(kind, { node: "broker-2" }))),
      ]),
    ],
  },
  {
    flaw: "late-commit-moves-offset-back",
    kind: "duplicate-processing",
    when: "the consumer had given up on no commit, though there was a fault and a timeout",
    edits: [drop(is("commit-abandoned"))],
  },
  {
    flaw: "late-commit-moves-offset-back",
    kind: "duplicate-processing",
    when: "the commit that the consumer had given up on was of another offset",
    edits: [change(is("commit-abandoned"), { offsets: [{ partition: "orders-0", offset: 1 }] })],
  },
  {
    flaw: "late-commit-moves-offset-back",
    kind: "duplicate-processing",
    when: "the coordinator went back to that offset with no new record of it",
    edits: [drop((each) => is("append")(each) && each.event.partition !== "orders-0" && each.timeUs > 48e6)],
  },
  {
    flaw: "late-metadata-misleads-coordinator",
    fixture: "follower-taken-for-dead",
    kind: "stuck-replica",
    when: "the late request left the follower on the list of live brokers",
    edits: [change(is("metadata-regressed"), { droppedBrokerIds: [3] })],
  },
  {
    flaw: "late-metadata-misleads-coordinator",
    fixture: "follower-taken-for-dead",
    kind: "stuck-replica",
    when: "another broker's registration has brought the leader a new list since",
    edits: [insert(12, (all) => [all.find(is("broker-registered", { brokerId: 3 }))])],
  },
  {
    flaw: "late-isr-change-hits-recreated-topic",
    kind: "no-progress",
    when: "the broker that was put on record had not led the deleted topic",
    edits: [drop(is("become-leader", { node: "broker-1" }))],
  },
  {
    flaw: "removed-replica-stays-eligible-leader",
    fixture: "removed-while-down",
    kind: "no-progress",
    when: "the ISR was not below min ISR as the replica on the dead broker was taken away",
    edits: [withMinIsrOfOne],
  },
  {
    flaw: "restarted-coordinator-writes-in-old-epoch",
    kind: "lost-commit",
    when: "the broker had finished starting before it wrote",
    edits: [replace(is("coordinator-loaded"), (load) => [load, { ...load, event: { kind: "broker-started" } }])],
  },
  {
    flaw: "forgotten-eligible-leaders-strand-partition",
    fixture: "isr-empties-afterwards",
    kind: "no-progress",
    when: "nothing was forgotten before the ISR emptied",
    edits: [drop(is("eligible-leaders-forgotten"))],
  },
];

/** The instances of one kind, as the scenario's history has them and after the edits. */
function beforeAndAfter(scenario, kind, edits) {
  const observations = [];
  const tracer = ({ type, event, node, timeUs }) => {
    if (type === "event") observations.push({ event, node, timeUs });
  };
  const { terms } = simulate(planOf(canonicalScenario(scenario), {}), { tracer });
  return [observations, edits.reduce((all, edit) => edit(all), observations)].map(
    (all) => judgeRun(History.of(all), terms).anomalies.find((group) => group.kind === kind).instances,
  );
}

test.each(CASES.map((each) => [each.flaw, each.kind, each.when, each]))(
  "%s accounts for no %s if %s",
  (flaw, kind, _, { fixture, vary, only = () => true, edits }) => {
    const base = loadScenario(fixture ? join(ROOT, "test/fixtures/flaws", flaw, `${fixture}.yaml`) : flaw);
    const flaws = beforeAndAfter({ ...base, ...vary?.(base) }, kind, edits).map((instances) => [
      ...new Set(
        instances.filter((each) => isBroken(each) && only(each.instance)).map((each) => each.flaw ?? "unattributed"),
      ),
    ]);
    expect(flaws).toEqual([[flaw], ["unattributed"]]);
  },
);

test.each([
  [
    "last-known-leader-destroyed",
    "no-progress",
    "no unclean shutdown ruled out the eligible leaders",
    [drop(is("unclean-shutdown"))],
  ],
  [
    "unconfirmed-transaction-offset-lost",
    "skipped-record",
    "no leader of the offsets topic lacked the offset",
    [
      drop(
        (each) =>
          is("become-leader")(each) &&
          each.event.partition.startsWith("__consumer_offsets") &&
          each.event.leaderEpoch > 1,
      ),
    ],
  ],
  [
    "deleted-topics-offset-loaded-late",
    "skipped-record",
    "the offset was not written before the new topic was read",
    [drop((each) => is("append")(each) && each.event.partition.startsWith("__consumer_offsets"))],
  ],
  [
    "unreplicated-offset-loaded-and-lost",
    "skipped-record",
    "the offsets topic shows no loss of it",
    [drop((each) => is("append")(each) && each.event.partition.startsWith("__consumer_offsets"))],
  ],
  [
    "../flaws/new-disk-waits-for-an-election/reader-goes-back-and-is-held-up",
    "skipped-record",
    "the reader had not gone back",
    [drop((each) => is("position")(each) && each.timeUs > 6e6)],
  ],
  [
    "../flaws/new-disk-waits-for-an-election/reader-stops-polling",
    "skipped-record",
    "the reader had gone on polling",
    [drop(is("poll-timeout"))],
  ],
  [
    "expired-id-has-later-batch-renumbered",
    "duplicate-write",
    "the producer's id had not expired",
    [drop(is("producer-id-expired"))],
  ],
  [
    "offsets-marker-lost",
    "no-progress",
    "the offsets topic shows no loss of a marker",
    [drop((each) => is("append")(each) && each.event.partition.startsWith("__consumer_offsets"))],
  ],
  [
    "record-read-in-both-lives-of-topic",
    "duplicate-processing",
    "the record was read in only one of them",
    [
      (all) =>
        all.filter((each) => !is("read")(each) || all.findLast(is("read", { sendId: each.event.sendId })) === each),
    ],
  ],
])("%s has no excuse for its %s if %s", (fixture, kind, _, edits) => {
  const scenario = loadScenario(join(ROOT, "test/fixtures/found", `${fixture}.yaml`));
  expect(beforeAndAfter(scenario, kind, edits).map((instances) => instances.some(isBroken))).toEqual([false, true]);
});

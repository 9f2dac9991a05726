// What the pictures show, against what the model itself reported.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { anyScenario } from "../../cli/core.ts";
import { offsetOf } from "../../model/protocol/records.ts";
import { groupLanes } from "../../viz/lanes/group-lanes.ts";
import { nodeLanes } from "../../viz/lanes/node-lanes.ts";
import { transactionLanes } from "../../viz/lanes/transaction-lanes.ts";
import { Kind, NONE } from "../../viz/recording/rows.ts";
import { beliefsAt } from "../../viz/run/beliefs.ts";
import { causesOf } from "../../viz/run/causes.ts";
import { firstDifference } from "../../viz/run/difference.ts";
import { lifeOf } from "../../viz/run/life.ts";
import { chartsOf } from "../../viz/run/metrics.ts";
import { sentenceOf } from "../../viz/run/sentences.ts";
import { columnsAround, divergence, GAP } from "../../viz/timeline/log-columns.ts";
import { atTime, openingView, stepped, storyPins } from "../../viz/timeline/view.ts";
import { CATALOGUE, record } from "./support.ts";

const labelsOf = (lanes, name) =>
  lanes.find((lane) => lane.name === name).tracks.flatMap(({ bands }) => bands.map(({ labels }) => labels[0]));

test.each(Object.keys(CATALOGUE))("%s is drawn as it ran", expectDrawnAsItRan);

test("generated scenarios are drawn as they ran", () => {
  fc.assert(
    fc.property(anyScenario(), (scenario) => expectDrawnAsItRan(JSON.stringify(scenario))),
    { seed: 5, numRuns: 25, endOnFailure: true },
  );
});

function expectDrawnAsItRan(source) {
  const { run, recording, result, on, rowsOf } = record(source);

  const roles = [...rowsOf("become-leader"), ...rowsOf("become-follower")];
  const drawn = roles.map(({ row, event }) => {
    const { logEndOffset, highWatermark } = run
      .partition(event.partition)
      .replica(run.text("node", row))
      .offsetsAt(row);
    return [logEndOffset, highWatermark];
  });
  expect(drawn).toEqual(roles.map(({ event }) => [event.logEndOffset, event.highWatermark]));

  for (const { partition, brokerId, batches, lastStableOffset, timeUs } of on("final-log")) {
    const [replica, row] = [run.partition(partition).replica(`broker-${brokerId}`), run.rowAt(timeUs)];
    const records = batches.flatMap((batch) =>
      batch.records.map(({ sendId }, index) => [offsetOf(batch, index), batch.leaderEpoch, sendId]),
    );
    const cells = records.map(([offset]) => {
      const append = replica.appendAt(offset, row);
      return [offset, run.cell("epoch", append), Math.max(NONE, run.cell("value", append))];
    });
    expect(cells).toEqual(records);
    if (lastStableOffset !== undefined)
      expect(replica.offsetsAt(row).lastStableOffset).toBeGreaterThanOrEqual(lastStableOffset);
  }

  const pins = storyPins(run, undefined);
  expect(pins.map(({ text }) => text)).toEqual(result.story.map(({ text }) => text));
  const lanes = nodeLanes(run, run.partition(run.partitionNames[0]), []).map(({ name }) => name);
  for (const [index, { row, text, node, timeUs }] of pins.entries()) {
    expect(lanes).toContain(node);
    expect(Math.abs(timeUs - result.story[index].timeMs * 1000)).toBeLessThan(2);
    if (recording.milestones.some((each) => each.text === text)) expect(sentenceOf(run, row)).toBe(text);
  }

  const wrong = [];
  for (let row = 0; row < run.count; row++) {
    const sentence = sentenceOf(run, row);
    if (/^$|undefined|NaN|object| {2}|^\S+: \S+$/.test(sentence) || run.cell("cause", row) >= row) wrong.push(sentence);
  }
  expect(wrong).toEqual([]);
  expect(recording.verdict.findings.map(({ kind }) => kind)).toEqual(result.anomalies.map(({ kind }) => kind));
}

test.each(["all", "some"])("a power cut that loses %s of the page cache keeps what is drawn as flushed", (loses) => {
  const { run, rowsOf } = record(`release: 2.8
duration: 90s
brokers: [{ id: 1, config: { log.flush.interval.messages: 7 } }, { id: 2 }, { id: 3, config: { log.segment.bytes: 9000 } }]
topics: { t: { replicas: 3 } }
producers: { p: { topic: t } }
faults: [{ at: 50.55s, do: power-loss, target: brokers, loses: ${loses}, for: 20s }]`);
  const [cut] = rowsOf("fault-start");
  const loads = rowsOf("logs-loaded").filter(({ row }) => row > cut.row);
  expect(loads).toHaveLength(3);
  for (const { row, event } of loads) {
    const { flushedOffset, logEndOffset } = run.partition("t-0").replica(run.text("node", row)).offsetsAt(cut.row);
    const found = event.logs.find(({ partition }) => partition === "t-0").logEndOffset;
    expect(flushedOffset).toBeGreaterThan(0);
    expect(flushedOffset).toBeLessThan(logEndOffset);
    if (loses === "all") expect(found).toBe(flushedOffset);
    else expect(found).toBeGreaterThanOrEqual(flushedOffset);
  }
});

test("a replica is drawn from its assignment until it is deleted", () => {
  const { run } = record(`release: 2.8
duration: 10s
topics: { t: { replicas: [[1, 2]] } }
producers: { p: { topic: t } }
faults: [{ at: 5s, do: reassign, partition: t-0, replicas: [2, 3] }]`);
  const nodesAt = (timeUs) =>
    run
      .partition("t-0")
      .replicasAt(run.rowAt(timeUs))
      .map(({ node }) => node);
  expect([nodesAt(4e6), nodesAt(9e6)]).toEqual([
    ["broker-1", "broker-2"],
    ["broker-2", "broker-3"],
  ]);
});

test("the last stable offset stays where the broker says that a transaction hangs", () => {
  const { run, on } = record("kip-890-hanging-transaction");
  const [{ partition, brokerId, lastStableOffset, highWatermark }] = on("final-log");
  expect(lastStableOffset).toBeLessThan(highWatermark);
  expect(
    run
      .partition(partition)
      .replica(`broker-${brokerId}`)
      .offsetsAt(run.count - 1),
  ).toMatchObject({ lastStableOffset });
});

test("divergence is found at the offset that the checker names", () => {
  const { run, result, recording } = record("kip-279-fast-failover-divergence");
  const offset = Number(/at offset (\d+)/.exec(result.story.at(-1).text)[1]);
  const [one, other] = run.partition("orders-0").replicas.values();
  expect(divergence(run, one, other, run.rowAt(recording.verdict.findings[0].timeUs))).toBe(offset);
  expect(divergence(run, one, other, run.rowAt(5e6))).toBeUndefined();
});

describe("beliefs", () => {
  test("a leader that is cut off, and its producer, go on believing that it leads", () => {
    const { run, rowsOf } = record("vanlightly-leader-isolated");
    const [old] = rowsOf("fault-start")[0].event.targets;
    const partition = run.partition("orders-0");
    const successor = rowsOf("become-leader").find(({ row }) => run.text("node", row) !== old);
    const beliefs = beliefsAt(run, partition, run.rowAt(run.timeOf(successor.row) + 1e6));
    expect(beliefs.filter(({ isLeaderStale }) => isLeaderStale).map(({ node }) => node)).toEqual([old, "shop"]);
    expect(beliefs.find(({ node }) => node === old)).toMatchObject({ isIsrStale: true, isEpochStale: true });
    expect(labelsOf(nodeLanes(run, partition, []), old).join("; ")).toMatch(
      /LEADER.*deposed.*follower in ISR.*cut off from/,
    );
  });

  test.each(["2.3", "2.8"])("in %s a leader learns of its own ISR change a moment after it is recorded", (release) => {
    const { run, rowsOf } = record(`release: ${release}
controller: broker-2
config: { replica.lag.time.max.ms: 5000 }
topics: { t: { replicas: [[1, 2, 3]] } }
producers: { p: { topic: t } }
faults: [{ at: 2s, do: partition, target: broker-3, from: broker-1 }]`);
    const { row } = rowsOf("partition-state")[1];
    const isrAt = (at) => beliefsAt(run, run.partition("t-0"), at)[0].isr;
    expect([isrAt(row), isrAt(run.rowAt(run.timeOf(row) + 20_000))]).toEqual(["{1, 2, 3}", "{1, 2}"]);
  });

  test("what brokers refuse from a deposed controller does not become their belief", () => {
    const { run, rowsOf } = record("kafka-6082-deposed-controller-elects");
    const row = run.rowAt(run.timeOf(rowsOf("control-refused")[0].row) + 1e6);
    const partition = run.partition("orders-0");
    expect(partition.state.at(row).leader).toBe(2);
    expect(
      beliefsAt(run, partition, row)
        .slice(0, 3)
        .map(({ leader }) => leader),
    ).toEqual([1, 1, 1]);
    expect(labelsOf(nodeLanes(run, partition, []), "controller")).toContain("broker-4 still acts as controller");
  });
});

describe("a lost record", () => {
  const { run, recording, rowsOf, on } = record("kafka-1211-double-failover");
  const [finding] = recording.verdict.findings;

  test("was on every replica, and is truncated from each", () => {
    const { stages, copies } = lifeOf(run, finding.sendId);
    expect(stages.map(({ name }) => name).filter((name) => name !== "flushed")).toEqual([
      "sent",
      "appended",
      "replicated",
      "replicated",
      "committed",
      "acknowledged",
      "truncated",
      "truncated",
      "truncated",
      "lost",
    ]);
    expect(copies.map(({ removalRow }) => removalRow).sort()).toEqual(
      rowsOf("truncate")
        .map(({ row }) => row)
        .sort(),
    );
  });

  test("has a truncation whose causes lead back through the election to the expiry of a session", () => {
    const sentences = causesOf(run, rowsOf("truncate")[0].row, 30).map(({ row }) => sentenceOf(run, row));
    expect(sentences.join("\n")).toMatch(
      /LeaderAndIsr request.*is elected leader.*session of broker-1 expires.*from broker-1/s,
    );
  });

  test("has a scheduled restart whose only cause is its crash", () => {
    const [{ row }] = rowsOf("fault-end");
    expect(sentenceOf(run, causesOf(run, row, 1)[0].row)).toBe("broker-2 crashes");
  });

  test("is charted with the latency that its producer saw", () => {
    const [sent, result] = [on("send"), on("send-result")].map((events) =>
      events.find(({ sendId }) => sendId === finding.sendId),
    );
    const row = run.rowAt(result.timeUs);
    const latency = chartsOf(run, run.partition("orders-0")).at(-1).metrics[0];
    expect(latency.over(run.rowAt(sent.timeUs), row)).toBe((result.timeUs - sent.timeUs) / 1000);
  });

  test("is not given away by a run that is cut off before it", () => {
    const before = run.until(rowsOf("truncate")[0].row - 1);
    expect(lifeOf(before, finding.sendId)).toMatchObject({
      anomaly: undefined,
      copies: Array(3).fill({ removalRow: NONE }),
    });
  });

  test("can be stepped to from either end, over every stop", () => {
    const steps = Int32Array.from(recording.milestones, ({ row }) => row).slice(20);
    const walk = (fromUs, direction) => {
      let view = atTime(openingView([run]), [run], fromUs);
      return Array.from(steps.slice(2), () => {
        view = stepped(view, [run], [steps], direction);
        return view.cursors[0].row;
      });
    };
    expect(walk(0, 1)).toEqual([...steps.slice(0, -2)]);
    expect(walk(run.endUs, -1)).toEqual([...steps.slice(1, -1)].reverse());
  });
});

test("a partition passes between the members of a group, around a rebalance", () => {
  const { run, on } = record("kip-447-zombie-commits-after-rebalance");
  const lanes = groupLanes(run, "orders-0");
  const owners = on("group-stable").map(
    ({ members }) => members.find(({ partitions }) => partitions.length > 0).clientId,
  );
  expect(labelsOf(lanes, "orders-0").slice(0, 2)).toEqual(owners.slice(0, 2));
  expect(labelsOf(lanes, "billing").join("; ")).toMatch(/generation 1; rebalancing: .*; generation 2/);
});

test("a deposed coordinator that wakes and expels the members takes no partition from them", () => {
  const { run, rowsOf } = record(`release: 2.8
duration: 70s
topics: { t: { replicas: 3 } }
consumers: { c: { topic: t, config: { group.id: g, session.timeout.ms: 30000 } } }
faults: [{ at: 10s, do: partition, target: coordinator(g), for: 55s }]`);
  const [deposed] = rowsOf("fault-start")[0].event.targets;
  const expulsion = rowsOf("member-removed").find(({ row }) => run.text("node", row) === deposed);
  const { bands } = groupLanes(run, "t-0")[1].tracks[0];
  expect(rowsOf("coordinator-loaded").some(({ row, event }) => row < expulsion.row && event.keys.includes("g"))).toBe(
    true,
  );
  expect(bands.map(({ endUs }) => endUs)).not.toContain(run.timeOf(expulsion.row));
});

test("a group in ZooKeeper has owners too", () => {
  const { run } = record("kip-211-offsets-expire-in-live-group", { release: "0.8.2" });
  expect(labelsOf(groupLanes(run, "orders-0"), "orders-0")).toEqual(["billing", "billing"]);
});

test("each transaction is drawn with the outcome that its application heard", () => {
  const { run, on } = record("kafka-17754-delayed-endtxn");
  const outcomes = on("transaction")
    .map(({ step }) => step)
    .filter((step) => step === "committed" || step === "aborted");
  expect(new Set(outcomes).size).toBe(2);
  expect(labelsOf(transactionLanes(run), "shop")).toEqual(outcomes);
});

describe("the first difference", () => {
  const between = (id, overrides) => {
    const runs = [record(id).run, record(id, overrides).run];
    const difference = firstDifference(...runs);
    return (
      difference && {
        ...difference,
        kinds: difference.rows.map((row, side) => runs[side].cell("kind", row)),
        text: sentenceOf(runs[0], difference.rows[0]),
      }
    );
  };

  test("between releases is the truncation that the fix prevents", () => {
    expect(between("kafka-1211-double-failover", { release: "0.11.0" }).text).toMatch(/^broker-3 truncates/);
  });

  test("between settings is the first record that fares differently", () => {
    expect(between("retry-duplicates-batch", { settings: { "enable.idempotence": true } })).toMatchObject({
      kinds: [Kind.Append, Kind.Append],
      isSlight: false,
    });
  });

  test("is slight when only timing differs, and absent when nothing does", () => {
    const text = "release: 2.8\nduration: 2s\nbrokers: 1\ntopics: {t: {}}\nproducers: {p: {topic: t}}";
    expect([between(text, { seed: 2 }).isSlight, between(text, {})]).toEqual([true, undefined]);
  });
});

test("a log's columns fit, show the first anchor, and mark every gap", () => {
  fc.assert(
    fc.property(
      fc.array(fc.nat(300), { minLength: 1 }),
      fc.integer({ min: 1, max: 300 }),
      fc.integer({ min: 3, max: 30 }),
      (anchors, end, room) => {
        const columns = columnsAround(anchors, end, room);
        expect(columns.length).toBeLessThanOrEqual(room);
        expect(columns).toContain(Math.min(anchors[0], end - 1));
        for (const [index, offset] of [...columns, end].entries())
          if (offset !== GAP && columns[index - 1] !== GAP) expect(offset).toBe((columns[index - 1] ?? -1) + 1);
      },
    ),
  );
});

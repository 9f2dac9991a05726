import {
  ack,
  append,
  cases,
  commit,
  commitOffset,
  copy,
  emit,
  expire,
  fail,
  fault,
  finalLog,
  heal,
  healthCheck,
  join,
  lead,
  loseDisk,
  move,
  read,
  refuse,
  restart,
  retry,
  send,
  told,
  truncate,
  wait,
  written,
} from "../support/histories.ts";

const unclean = { uncleanLeaderElectionEnable: true };
const lostCleanly = [written(0), truncate(2, 0), lead(2, 1, [2]), finalLog(2, [])];
const lostUncleanly = [
  lead(1, 0, [1]),
  send(0),
  append(1, 0, [0]),
  commit(1, 1),
  ack(0),
  read(0),
  lead(2, 1, [2]),
  finalLog(2, []),
];

/** Broker 1 acknowledges the record alone, and broker 2 takes over without it. */
const lostInFailover = [send(0), append(1, 0, [0]), ack(0), lead(2, 1, [2]), finalLog(2, [])];
const neverAppended = (...between) => [send(0), ack(0, -1), ...between, finalLog(1, [])];
/** Broker 1 leads again with an empty log. */
const amnesia = [loseDisk(1), lead(1, 1, [1]), finalLog(1, [])];

const copyStart = (id, offset) => emit(`broker-${id}`, { kind: "log-start", partition: "t-0", offset, isCopied: true });
const takesOverAt1 = [lead(2, 1, [2]), finalLog(2, [], 1)];

cases("lost-write", [
  ["an acknowledged record that is there", [written(0), finalLog(1, [0])], []],
  ["an acknowledged record that is not", lostCleanly, ["promised"]],
  ["a failed send may be missing", [send(0), fail(0), finalLog(1, [])], []],
  ["a send with no result may be missing", [send(0), finalLog(1, [])], []],
  ["a record at another offset is not lost", [send(0, 1), append(1, 0, [1, 0]), ack(0, 0), finalLog(1, [1, 0])], []],
  ["retention is not loss", [written(0), written(1), expire(1, 1), finalLog(1, [1], 1)], []],
  ["a follower may apply retention itself, and then lead", [written(0), expire(2, 1), ...takesOverAt1], []],
  ["or take its leader's start", [written(0), expire(1, 1), copyStart(2, 1), ...takesOverAt1], []],
  ["but not one that no leader had", [written(0), copyStart(2, 1), ...takesOverAt1], ["promised"]],
  [
    "but retention passing its offset later does not hide a loss",
    [...lostCleanly.slice(0, 3), send(1), append(2, 0, [1], 1), expire(2, 1), finalLog(2, [], 1)],
    ["promised"],
  ],
  [
    "a record above a stuck high watermark is not lost",
    [send(0), append(1, 0, [0]), ack(0), finalLog(1, [])],
    [],
    { producer: { acks: 1 } },
  ],
  ["with no final log, a record that some replica holds", [written(0), loseDisk(1)], []],
  ["with no final log, a record that none holds", [written(0), loseDisk(1), loseDisk(2)], ["disk-loss"]],
  ["acks=1, in a failover", lostInFailover, ["acks-1"], { producer: { acks: 1 } }],
  ["acks=0, in a failover", lostInFailover, ["acks-0"], { producer: { acks: 0 } }],
  ["acks=all, acknowledged too soon", lostInFailover, ["promised"]],
  ["acks=1, once committed", lostCleanly, ["promised"], { producer: { acks: 1 } }],
  ["acks=1, committed and lost uncleanly", lostUncleanly, ["unclean-election"], { ...unclean, producer: { acks: 1 } }],
  ["acks=1, never appended", neverAppended(lead(2, 1, [2])), ["promised"], { producer: { acks: 1 } }],
  [
    "acks=1, dropped by its leader",
    [send(0), append(1, 0, [0]), ack(0), truncate(1, 0), finalLog(1, [])],
    ["promised"],
    { producer: { acks: 1 } },
  ],
  ["acks=0, gone for no reason", neverAppended(), ["promised"], { producer: { acks: 0 } }],
  ["acks=0, refused", neverAppended(refuse(0, "NOT_LEADER_OR_FOLLOWER")), ["acks-0"], { producer: { acks: 0 } }],
  [
    "acks=0, its leader killed",
    neverAppended(fault("fault-start", 0, "kill", "broker-1")),
    ["acks-0"],
    { producer: { acks: 0 } },
  ],
  [
    "acks=0, another broker killed",
    neverAppended(fault("fault-start", 0, "kill", "broker-3")),
    ["promised"],
    { producer: { acks: 0 } },
  ],
  [
    "acks=0, its leader killed after the next got through",
    [send(0), ack(0, -1), send(1), append(1, 0, [1]), fault("fault-start", 0, "kill", "broker-1"), finalLog(1, [1])],
    ["promised"],
    { producer: { acks: 0 } },
  ],
  ["an unclean election that the config allows", lostUncleanly, ["unclean-election"], unclean],
  ["an unclean election that it forbids", lostUncleanly, ["promised"]],
  ["allowing unclean elections excuses no clean one", lostCleanly, ["promised"], unclean],
  [
    "nor does one from before the record was written",
    [lead(1, 0, [1]), lead(2, 1, [2]), send(0), append(2, 0, [0], 1), ack(0), finalLog(2, [])].with(4, [
      ...ack(0),
      ...truncate(2, 0),
    ]),
    ["promised"],
    unclean,
  ],
  [
    "one disk lost of one required, with the other replica down",
    [written(0), restart("broker-2"), ...amnesia],
    ["disk-loss"],
  ],
  ["but not while an in-sync replica stays up with it", [written(0), ...amnesia], ["promised"]],
  [
    "nor if no fault destroyed it",
    [written(0), restart("broker-2"), ...amnesia.with(0, loseDisk(1, "kill"))],
    ["promised"],
  ],
  [
    "one disk lost of two required",
    [written(0), restart("broker-2"), ...amnesia],
    ["promised"],
    { minInsyncReplicas: 2 },
  ],
  ["two disks lost of two required", [written(0), loseDisk(2), ...amnesia], ["disk-loss"], { minInsyncReplicas: 2 }],
  [
    "but not if the first had been copied again",
    [written(0), loseDisk(2), copy(2, 0, [0]), restart("broker-2"), ...amnesia],
    ["promised"],
    { minInsyncReplicas: 2 },
  ],
  ["a disk lost after the record was", [...lostCleanly.slice(0, 3), loseDisk(1), finalLog(2, [])], ["promised"]],
  [
    "a disk lost by a replica that did not come to lead",
    [written(0), loseDisk(1), ...lostCleanly.slice(1)],
    ["promised"],
  ],
  [
    "an unclean election after the record was lost",
    [...lostCleanly.slice(0, 3), truncate(1, 0), lead(1, 2, [1]), finalLog(1, [])],
    ["promised"],
    unclean,
  ],
]);

const forked = [send(0, 1), append(1, 0, [0]), copy(2, 0, [1])];
cases("diverged-replicas", [
  ["the same records", [written(0), written(1)], []],
  ["different records below the high watermark", [...forked, commit(1, 1)], ["promised"]],
  ["different records above it", forked, []],
  ["a follower outside the ISR", [lead(1, 0, [1]), ...forked, commit(1, 1)], []],
  ["which then joins", [lead(1, 0, [1]), ...forked, commit(1, 1), lead(1, 0, [1, 2])], ["promised"]],
  [
    "which truncates before it joins",
    [lead(1, 0, [1]), ...forked, commit(1, 1), truncate(2, 0), copy(2, 0, [0]), lead(1, 0, [1, 2])],
    [],
  ],
  ["a later truncation does not hide it", [...forked, commit(1, 1), truncate(2, 0), copy(2, 0, [0])], ["promised"]],
  ["a deposed leader's high watermark counts for nothing", [lead(2, 1, [1, 2]), ...forked, commit(1, 1)], []],
]);

/** The steps, on the one partition of an internal topic. */
const inTopic = (topic, ...steps) => [
  emit("zookeeper", { kind: "assignment", topic, replicas: [[1, 2]], config: {} }),
  ...[lead(1, 0, [1, 2]), ...steps].map((step) =>
    step.map(([node, event]) => [node, { ...event, partition: `${topic}-0` }]),
  ),
];
const [early, late] = [1, 2].map((timestampMs) => ({ sendId: -1, key: "k", timestampMs }));
cases(
  "diverged-replicas",
  ["__consumer_offsets", "__transaction_state"].flatMap((topic) =>
    [
      ["the same entries", [append(1, 0, [early]), copy(2, 0, [early]), commit(1, 1)], []],
      ["different entries", [append(1, 0, [late]), copy(2, 0, [early]), commit(1, 1)], ["promised"]],
      ["different entries above the high watermark", [append(1, 0, [late]), copy(2, 0, [early])], []],
      [
        "a commit marker and an abort marker",
        [append(1, 0, ["commit"]), copy(2, 0, ["abort"]), commit(1, 1)],
        ["promised"],
      ],
      ["a copy of a compacted log", [append(1, 0, [early, late]), copy(2, 0, [null, late]), commit(1, 2)], []],
      ["a difference copied after the commit", [append(1, 0, [late]), commit(1, 1), copy(2, 0, [early])], ["promised"]],
    ].map(([name, steps, verdicts]) => [`${name} in ${topic}`, inTopic(topic, ...steps), verdicts]),
  ),
);

cases("watermark-regression", [
  ["rising and equal answers", [told(1), told(1), told(1), told(2)], []],
  ["a lower answer", [told(5), told(5), told(5), lead(2, 1, [2]), told(4, 2)], ["promised"]],
  ["a lower answer to a restarted client", [told(5), restart("c"), told(4)], []],
  [
    "after an unclean election",
    [...lostUncleanly.slice(0, 5), told(1), lead(2, 1, [2]), told(0, 2)],
    ["unclean-election"],
    unclean,
  ],
  [
    "after one that lost nothing",
    [written(0), lead(1, 0, [1]), told(1), lead(2, 1, [2]), told(0, 2)],
    ["promised"],
    unclean,
  ],
  ["after lost disks", [written(0), told(1), loseDisk(2), ...amnesia.slice(0, 2), told(0)], ["disk-loss"]],
]);

const twice = [send(0, 1), append(1, 0, [0, 1, 0]), ack(0, 2), ack(1), finalLog(1, [0, 1, 0])];
cases("duplicate-write", [
  ["each record once", [written(0), written(1), finalLog(1, [0, 1])], []],
  ["a copy that was truncated away", [send(0), append(1, 0, [0]), append(2, 0, [0], 1), finalLog(2, [0])], []],
  ["twice after a retry", twice.toSpliced(1, 0, retry(0)), ["retries"], { producer: { retries: 1 } }],
  ["twice after another record's retry", twice.toSpliced(1, 0, retry(1)), ["promised"], { producer: { retries: 1 } }],
  ["twice with none", twice, ["promised"]],
]);

const swapped = (...between) => [send(0), ...between, send(1), append(1, 0, [1, 0]), ack(1, 0), finalLog(1, [1, 0])];
cases("reordered-write", [
  ["in order, with a gap", [send(0, 1, 2), finalLog(1, [0, 2])], []],
  ["a late duplicate is not a reordering", twice, []],
  ["sends by two processes have no order", swapped(restart("p")), []],
  ["out of order with no retries", swapped(ack(0, 1)), ["promised"]],
  [
    "with retries and one in flight",
    swapped(retry(0), ack(0, 1)),
    ["promised"],
    { producer: { retries: 1, maxInFlight: 1 } },
  ],
  ["with five in flight, and no retry", swapped(ack(0, 1)), ["promised"], { producer: { retries: 1 } }],
  [
    "with five in flight, and a retry",
    swapped(retry(0), ack(0, 1)),
    ["retries-in-flight"],
    { producer: { retries: 1 } },
  ],
  ["a failed send that lands late", swapped(fail(0)), ["unconfirmed-send"]],
]);

cases("vanished-read", [
  ["a record that stays", [written(0), read(0), finalLog(1, [0])], []],
  ["a record that retention takes", [written(0), read(0), expire(1, 1), finalLog(1, [], 1)], []],
  [
    "one that a follower drops with no retention",
    [written(0), read(0), copyStart(2, 1), ...takesOverAt1],
    ["promised"],
  ],
  ["a record that goes", [written(0), read(0), ...lostCleanly.slice(1)], ["promised"]],
  ["a record that moves to another offset", [send(0, 1), read(0, 0), finalLog(1, [1, 0])], ["promised"]],
  ["after an unclean election", lostUncleanly, ["unclean-election"], unclean],
  [
    "an acks=1 record needs only one lost disk",
    [written(0), read(0), restart("broker-2"), ...amnesia],
    ["disk-loss"],
    { minInsyncReplicas: 2, producer: { acks: 1 } },
  ],
]);

const three = [written(0), written(1), written(2)];
cases("skipped-record", [
  ["all read", [...three, move("start", -1, 0), read(0), read(1), read(2), finalLog(1, [0, 1, 2])], []],
  ["not yet read", [...three, move("start", -1, 0), read(0), finalLog(1, [0, 1, 2])], []],
  ["before the consumer's first position", [...three, move("start", -1, 2), read(2), finalLog(1, [0, 1, 2])], []],
  ["passed over in silence", [...three, move("start", -1, 0), read(0), read(2), finalLog(1, [0, 1, 2])], ["promised"]],
  [
    "replaced under the consumer",
    [send(0, 1, 2), move("start", -1, 0), read(0, 0), read(1, 2), finalLog(1, [1, 2])],
    ["promised"],
  ],
  [
    "replaced, and read after a rewind",
    [send(0, 1), move("start", -1, 0), read(0, 0), move("truncation", 1, 0), read(0, 1), finalLog(1, [1])],
    [],
  ],
  [
    "jumped over by a reset with no reason",
    [...three, move("start", -1, 0), read(0), move("out-of-range", 1, 3), finalLog(1, [0, 1, 2])],
    ["promised", "promised"],
  ],
  [
    "jumped over by a reset after an unclean election",
    [
      move("start", -1, 0),
      ...lostUncleanly.slice(0, -1),
      send(1, 2),
      append(2, 0, [1, 2], 1),
      move("out-of-range", 1, 2),
      finalLog(2, [1, 2]),
    ],
    ["offset-reset", "offset-reset"],
    unclean,
  ],
  [
    "passed in silence after one",
    [
      move("start", -1, 0),
      ...lostUncleanly.slice(0, -1),
      send(1, 2),
      append(2, 0, [1, 2], 1),
      read(1, 2),
      move("committed", -1, 2),
      finalLog(2, [1, 2]),
    ],
    ["promised"],
    unclean,
  ],
  [
    "written while a fault put off its first position",
    [written(0), fault("fault-start", 0, "pause", "c"), written(1), move("start", -1, 2), finalLog(1, [0, 1])],
    ["offset-reset"],
  ],
  [
    "deleted before it was read",
    [...three, move("start", -1, 0), expire(1, 1), move("out-of-range", 0, 1), finalLog(1, [1, 2], 1)],
    ["retention"],
  ],
]);

const limit = { maxOutageUs: 10_000_000 };
const stalled = (seconds, ...faults) => [written(0), ...faults, send(1), wait(seconds), append(1, 1, [1]), ack(1)];
const blip = fault("fault-start", 9, "disconnect", "broker-1");
/** A send fails soon after a fault, and the partition has no leader for this long. */
const leaderless = (seconds) => [
  written(0),
  blip,
  lead(-1, 1, [1]).slice(0, 1),
  send(1),
  wait(20),
  fail(1),
  wait(seconds - 20),
  lead(1, 2, [1]),
];
/** Member d stops, and a record goes unread for 100 s. */
const abandoned = (...before) => [
  join,
  ...before,
  move("start", -1, 0),
  fault("fault-start", 0, "stop", "d"),
  written(0),
  wait(100),
  read(0),
];
const pair = (topic) => ({
  ...limit,
  consumer: {
    members: ["c", "d"],
    subscriptions: new Map([
      ["c", [topic]],
      ["d", ["t"]],
    ]),
  },
});
const rebalancing = (seconds) => [
  join,
  move("start", -1, 0),
  written(0),
  emit("broker-1", { kind: "rebalance-start", group: "g" }),
  wait(seconds),
  emit("broker-1", { kind: "group-stable", group: "g", members: [] }),
  read(0),
];
cases("outage", [
  ["a producer gives up, and the election comes in time", leaderless(40), ["faults-in-force"], limit],
  ["a producer gives up, and the election is overdue", leaderless(296), ["promised"], limit],
  ["a member stops, and another could take over", abandoned(), ["promised"], pair("t")],
  ["a member stops, and the other is down", abandoned(restart("c")), ["faults-in-force"], pair("t")],
  ["a member stops, and the other reads another topic", abandoned(), ["faults-in-force"], pair("u")],
  ["a rebalance", rebalancing(30), ["rebalance"], limit],
  ["a rebalance that outlasts every timeout for no reason", rebalancing(240), ["promised"], limit],
  ["with no limit set", stalled(100), []],
  ["a stall within the limit", stalled(5), [], limit],
  ["a quiet spell", [written(0), wait(100), written(1)], [], limit],
  ["a stall that the timeouts account for", stalled(30, blip), ["faults-in-force"], limit],
  ["a stall with no fault at all", stalled(100), ["promised"], limit],
  ["a short one with no fault at all", stalled(30), ["undecided"], limit],
  [
    "a short one with a fault elsewhere",
    stalled(30, fault("fault-start", 0, "pause", "broker-3")),
    ["undecided"],
    limit,
  ],
  [
    "a long one with a fault elsewhere",
    stalled(100, fault("fault-start", 0, "pause", "broker-3")),
    ["promised"],
    limit,
  ],
  ["a fault that comes too late", [send(0), wait(100), blip, append(1, 0, [0]), ack(0)], ["promised"], limit],
  ["linger.ms", stalled(30), ["batching"], { ...limit, producer: { lingerUs: 30_000_000 } }],
  [
    "a longer one, with one follower down",
    stalled(100, fault("fault-start", 0, "kill", "broker-2")),
    ["promised"],
    limit,
  ],
  [
    "but not if two replicas are required",
    stalled(100, fault("fault-start", 0, "kill", "broker-2")),
    ["too-few-replicas"],
    { ...limit, minInsyncReplicas: 2 },
  ],
  [
    "nor with the whole ISR down",
    stalled(100, lead(1, 0, [1]), fault("fault-start", 0, "kill", "broker-1")),
    ["too-few-replicas"],
    limit,
  ],
  [
    "but with only one voter of three down",
    stalled(100, fault("fault-start", 0, "kill", "controller-1")),
    ["promised"],
    { ...limit, voters: ["controller-1", "controller-2", "controller-3"] },
  ],
  [
    "nor with no majority of voters",
    stalled(100, fault("fault-start", 0, "kill", "controller-1")),
    ["quorum-lost"],
    { ...limit, voters: ["controller-1", "controller-2"] },
  ],
  [
    "nor in a network partition",
    stalled(100, fault("fault-start", 0, "partition", "broker-2")),
    ["faults-in-force"],
    limit,
  ],
  [
    "sends that keep failing",
    [blip, written(0), send(1), fail(1), wait(30), send(2), fail(2), written(3)],
    ["faults-in-force"],
    limit,
  ],
  ["one failure and then silence", [blip, written(0), send(1), fail(1), wait(100), written(2)], [], limit],
  [
    "two failures further apart than recovery takes",
    [blip, written(0), send(1), fail(1), wait(100), send(2), fail(2)],
    [],
    limit,
  ],
  ["a committed record left unread", [blip, move("start", -1, 0), written(0), wait(100), read(0)], ["promised"], limit],
  [
    "by a consumer that takes that long over it",
    [move("start", -1, 0), written(0), wait(100), read(0)],
    ["slow-consumer"],
    { ...limit, consumer: { processingUs: 100_000_000 } },
  ],
  [
    "by one that takes a millisecond",
    [move("start", -1, 0), written(0), wait(100), read(0)],
    ["promised"],
    { ...limit, consumer: { processingUs: 1000 } },
  ],
  [
    "a record read again after a seek",
    [move("start", -1, 0), written(0), read(0), wait(100), move("seek", 1, 0), read(0)],
    [],
    limit,
  ],
  ["a consumer with nothing to read", [move("start", -1, 0), wait(100), written(0), read(0)], [], limit],
]);

const healthy = [blip, heal, healthCheck(0), append(1, 0, [0]), commit(1, 1), ack(0)];
const unhealthy = [blip, heal, healthCheck(0), fail(0), finalLog(1, [])];
cases("no-progress", [
  ["a health check gets through and is read", [...healthy, read(0), finalLog(1, [0])], []],
  ["no health check gets through", unhealthy, ["promised"], { consumer: null }],
  [
    "a health check is acknowledged but never committed",
    [blip, heal, healthCheck(0), append(1, 0, [0]), ack(0), finalLog(1, [])],
    ["promised"],
    { consumer: null },
  ],
  ["the consumer stays behind", [...healthy, move("start", -1, 0), finalLog(1, [0])], ["promised"]],
  ["the partition cannot be read", healthy, ["promised"]],
  [
    "min.insync.replicas cannot be met",
    unhealthy,
    ["min-isr-above-replicas"],
    { consumer: null, minInsyncReplicas: 3 },
  ],
  [
    "the consumer threw",
    [...healthy, emit("c", { kind: "consumer-failed", partition: "t-0" }), finalLog(1, [0])],
    ["no-reset-policy"],
  ],
  ["there was no fault", unhealthy.slice(1), ["promised"], { consumer: null }],
  [
    "its requests cannot finish in time",
    [...unhealthy, emit("p", { kind: "request-timeout", api: "Produce", brokerId: 1 })],
    ["short-timeout"],
    { consumer: null, producer: { isTimeoutTooShort: true } },
  ],
  [
    "a group reads but never commits",
    [join, ...healthy, read(0), finalLog(1, [0])],
    ["promised"],
    { consumer: { commits: "after" } },
  ],
  [
    "a group reads and commits",
    [join, ...healthy, read(0), commitOffset(1), finalLog(1, [0])],
    [],
    { consumer: { commits: "after" } },
  ],
  [
    "a stale commit arrives after that",
    [join, ...healthy, read(0), commitOffset(1), commitOffset(0), finalLog(1, [0])],
    [],
    { consumer: { commits: "after" } },
  ],
  ["the run did not wait long enough", unhealthy, ["undecided"], { consumer: null, isSettleShort: true }],
]);

const shrunk = [written(0), lead(1, 0, [1]), heal];
cases("stuck-replica", [
  ["every replica in sync", [written(0), heal, wait(100)], []],
  ["one that returns", [...shrunk, wait(100), lead(1, 0, [1, 2])], []],
  ["one that does not", [...shrunk, wait(100)], ["promised"]],
  ["one that has only just dropped out", [heal, wait(100), lead(1, 0, [1])], []],
  ["one that was not given the time", shrunk, ["undecided"], { isSettleShort: true }],
  [
    "one that cannot fetch the next record",
    [send(0), append(1, 0, [0]), lead(1, 0, [1]), heal, wait(100)],
    ["fetch-size"],
    { replicaFetchBytes: 50 },
  ],
]);

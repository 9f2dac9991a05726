import {
  ack,
  append,
  cases,
  commit,
  commitOffset,
  compact,
  copy,
  emit,
  expire,
  expireOffsets,
  finalLog,
  heal,
  join,
  lead,
  loseDisk,
  move,
  read,
  resend,
  restart,
  retry,
  send,
  store,
  transaction,
  wait,
  written,
} from "../support/histories.ts";

/** Records 0 and 1 are sent in one transaction, which its application then ends by these steps. */
const pair = (...steps) => [
  transaction("begin"),
  send(0, 1),
  append(1, 0, [0, 1]),
  ack(0),
  ack(1),
  ...(steps.length > 0 ? [transaction(...steps)] : []),
];
const committed = pair("commit", "committed");
const aborted = pair("abort", "aborted");
const strict = { consumer: { readsCommitted: true } };

cases("lost-write", [
  ["a committed transaction is visible", [...committed, finalLog(1, [0, 1, "commit"])], []],
  ["a committed transaction ends up aborted", [...committed, finalLog(1, [0, 1, "abort"])], ["promised", "promised"]],
  ["an aborted transaction owes nothing", [...aborted, finalLog(1, [])], []],
  ["nor does one whose commit never returned", [...pair("commit"), finalLog(1, [0, 1, "abort"])], []],
]);

const value = (sendId, key) => ({ sendId, key, value: "v" });
const tombstone = (sendId, key) => ({ sendId, key, value: null });
const both = [written(0), written(1)];
cases("lost-write", [
  [
    "compaction removes a record that was replaced",
    [...both, compact(value(0, "k")), finalLog(1, [null, value(1, "k")])],
    [],
  ],
  [
    "compaction removes the last record of a key",
    [...both, compact(value(0, "k")), finalLog(1, [null, value(1, "other")])],
    ["promised"],
  ],
  [
    "compaction keeps the older of two",
    [...both, compact(value(1, "k")), finalLog(1, [value(0, "k"), null])],
    ["promised"],
  ],
  [
    "compaction removes a key and its tombstone",
    [...both, compact(value(0, "k"), tombstone(1, "k")), finalLog(1, [null, null])],
    [],
  ],
  ["a gap that no cleaner made", [...both, finalLog(1, [null, 1])], ["promised"]],
]);

cases("diverged-replicas", [
  [
    "a follower copies a compacted log",
    [send(0, 1), append(1, 0, [0, 1]), compact(value(0, "k")), copy(2, 0, [null, 1]), commit(1, 2)],
    [],
  ],
  ["replicas have different markers", [append(1, 0, ["commit"]), copy(2, 0, ["abort"]), commit(1, 1)], ["promised"]],
]);

const idempotent = { producer: { isIdempotent: true, retries: 9 } };
const twice = [written(0), append(1, 1, [0])];
cases("duplicate-write", [
  ["an idempotent producer's retry", [...twice, finalLog(1, [0, 0])], ["promised"], idempotent],
  [
    "even if retention has deleted the first copy",
    [...twice, expire(1, 1), finalLog(1, [0], 1)],
    ["promised"],
    idempotent,
  ],
  [
    "a resend",
    [written(0), restart("p"), resend(1, 0), append(1, 1, [1]), finalLog(1, [0, 1])],
    ["application-resend"],
    idempotent,
  ],
  [
    "a resend of a record that never arrived",
    [send(0), restart("p"), resend(1, 0), append(1, 0, [1]), finalLog(1, [1])],
    [],
    idempotent,
  ],
  ["a copy that is aborted", [...committed, finalLog(1, [0, 1, "commit", 1, "abort"])], [], idempotent],
]);

cases("reordered-write", [
  ["an idempotent producer's, with five in flight", [...both, finalLog(1, [1, 0])], ["promised"], idempotent],
]);

cases("aborted-read", [
  ["a committed record", [...committed, read(0), finalLog(1, [0, 1, "commit"])], [], strict],
  ["a record with an abort marker", [...pair("commit"), read(0), finalLog(1, [0, 1, "abort"])], ["promised"], strict],
  [
    "a record that its application aborted, whatever the marker",
    [...aborted, read(0), finalLog(1, [0, 1, "commit"])],
    ["promised"],
    strict,
  ],
  ["a record of a transaction still open", [...pair(), read(0), finalLog(1, [0, 1])], ["promised"], strict],
  ["by a read_uncommitted consumer", [...aborted, read(0), finalLog(1, [0, 1, "abort"])], []],
]);

const halfWiped = [
  ...pair(),
  copy(2, 0, [0]),
  lead(1, 0, [1]),
  commit(1, 2),
  emit("operator", { kind: "fault-start", index: 0, spec: { do: "power-loss" }, targets: ["broker-1"], others: [] }),
  restart("broker-1"),
  emit("broker-1", {
    kind: "logs-loaded",
    logs: [{ partition: "t-0", logStartOffset: 0, logEndOffset: 1, highWatermark: 1 }],
  }),
  lead(1, 1, [1]),
  transaction("commit", "committed"),
  append(1, 1, ["commit"], 1),
  finalLog(1, [0, "commit"]),
];
cases("torn-transaction", [
  ["all visible", [...committed, finalLog(1, [0, 1, "commit"])], []],
  ["none visible", [...aborted, finalLog(1, [0, 1, "abort"])], []],
  ["a commit that went through unheard", [...pair("commit"), finalLog(1, [0, 1, "commit"])], []],
  ["half aborted", [...committed, finalLog(1, [0, "abort", 1, "commit"])], ["promised"]],
  ["half missing", [...committed, finalLog(1, [0, "commit"])], ["promised"]],
  ["half missing with the only disk", halfWiped, ["disk-loss"]],
  ["half missing, and a disk lost later", [...committed, finalLog(1, [0, "commit"]), loseDisk(1)], ["promised"]],
  ["visible, though never committed", [...aborted, finalLog(1, [0, 1, "commit"])], ["promised"]],
]);

cases("hanging-transaction", [
  ["open for longer than it may be", [...aborted, heal, wait(100), finalLog(1, [0, 1], 0, 0)], ["promised"]],
  ["open, but young", [...pair(), finalLog(1, [0, 1], 0, 0)], []],
  ["ended", [...aborted, heal, wait(100), finalLog(1, [0, 1, "abort"], 0, 3)], []],
]);

const start = [join, written(0), written(1), move("start", -1, 0)];
const end = finalLog(1, [0, 1]);
const handle = (offset, sendId) => [read(offset, sendId), store(offset, sendId)].flat();
const redone = (reason) => [...start, handle(0), move(reason, -1, 0), handle(0), handle(1), end];
const sink = (destination, commits, more = {}) => ({ consumer: { destination, commits, ...more } });
cases("duplicate-processing", [
  ["each record once", [...start, handle(0), handle(1), end], [], sink("plain", "after")],
  [
    "read twice and stored once",
    [...start, read(0), move("committed", -1, 0), handle(0), handle(1), end],
    [],
    sink("plain", "after"),
  ],
  ["read twice with no sink", redone("committed"), [], sink(undefined, "after")],
  ["committing after", redone("committed"), ["commit-after-processing"], sink("plain", "after")],
  ["committing before", redone("committed"), ["promised"], sink("plain", "before")],
  [
    "committing before, in ZooKeeper",
    redone("committed"),
    ["unfenced-commit"],
    sink("plain", "before", { isUnfenced: true }),
  ],
  ["after a seek", redone("seek"), ["seek"], sink("plain", "before")],
  ["with a unique key", redone("seek"), ["promised"], sink("unique-key", "after")],
  ["with stored offsets", redone("committed"), ["promised"], sink("with-offsets", "never")],
  [
    "a record that is in the log twice",
    [join, ...twice.toSpliced(1, 0, retry(0)), handle(0), handle(1, 0), finalLog(1, [0, 0])],
    ["duplicate-input"],
    { ...sink("with-offsets", "never"), producer: { retries: 1 } },
  ],
  [
    "one that should not have been",
    [join, ...twice.toSpliced(1, 0, retry(0)), handle(0), handle(1, 0), finalLog(1, [0, 0])],
    ["promised"],
    { ...sink("with-offsets", "never"), ...idempotent },
  ],
  [
    "handed over twice with no move",
    [...start, handle(0), handle(0), handle(1), end],
    ["promised"],
    sink("plain", "after"),
  ],
  [
    "after its offsets expired",
    [...start, handle(0), commitOffset(1), expireOffsets(true), move("start", -1, 0), handle(0), handle(1), end],
    ["offsets-expired"],
    sink("plain", "after"),
  ],
  [
    "after they expired under it",
    [...start, handle(0), commitOffset(1), expireOffsets(false), move("start", -1, 0), handle(0), handle(1), end],
    ["promised"],
    sink("plain", "after"),
  ],
  [
    "after it polled too late",
    [
      ...start,
      handle(0),
      emit("c", { kind: "poll-timeout", group: "g" }),
      move("committed", -1, 0),
      handle(0),
      handle(1),
      end,
    ],
    ["max-poll-interval"],
    sink("plain", "after", { processingUs: 1000 }),
  ],
]);

const passed = (...steps) => [...start, ...steps, handle(1), end];
cases("skipped-record", [
  [
    "read, but never stored",
    passed(read(0), commitOffset(1), move("committed", -1, 1)),
    ["promised"],
    sink("plain", "after"),
  ],
  [
    "the same, committing before",
    passed(commitOffset(1), read(0), move("committed", -1, 1)),
    ["commit-before-processing"],
    sink("plain", "before"),
  ],
  ["still on its way to the sink", [...start, handle(0), read(1), end], [], sink("plain", "after")],
  ["before the group's first commit", passed(move("start", -1, 1)), ["offset-reset"], sink("plain", "after")],
  ["its offsets vanish", passed(commitOffset(0), move("start", -1, 1)), ["promised"], sink("plain", "after")],
  [
    "they expire while it is empty",
    passed(commitOffset(0), expireOffsets(true), move("start", -1, 1)),
    ["offsets-expired"],
    sink("plain", "after"),
  ],
  [
    "they expire while it has members",
    passed(commitOffset(0), expireOffsets(false), move("start", -1, 1)),
    ["promised"],
    sink("plain", "after"),
  ],
  [
    "an aborted record",
    [move("start", -1, 0), ...aborted, move("seek", 0, 3), finalLog(1, [0, 1, "abort"])],
    [],
    strict,
  ],
  ["a record compacted away", [...start, compact(value(0, "k")), read(1), finalLog(1, [null, value(1, "k")])], []],
]);

import fc from "fast-check";
import { expect, test } from "vitest";
import { ASSIGNORS, SERVER_ASSIGNORS } from "../../model/assignors/assignors.ts";
import { resolveSwitches } from "../../model/config/switches.ts";
import { coordinatorPartition } from "../../model/coordinator/internal-topics.ts";

const member = (memberId, topics, { owns = "", generationId = 1, groupInstanceId = null } = {}) => ({
  memberId,
  groupInstanceId,
  subscription: { topics: topics.split(" "), ownedPartitions: owns.split(" ").filter(Boolean), generationId },
});
const assign = (name, counts, members, release = "4.1") =>
  Object.fromEntries(
    Array.from(
      (ASSIGNORS[name] ?? SERVER_ASSIGNORS[name])(new Map(Object.entries(counts)), members, resolveSwitches(release)),
      ([id, partitions]) => [id, partitions.toSorted().join(" ")],
    ),
  );

test.each([
  ["foo", 24],
  ["my-group", 12],
  ["polygenelubricants", 0],
  ["消费组", 35],
  ["g😀", 32],
])("the group %s lives in partition %i of 50", (group, index) => {
  expect(coordinatorPartition({ name: "o", partitions: 50 }, group)).toBe(`o-${index}`);
});

test("range gives the first members the extra partition of every topic, and round robin does not", () => {
  const members = [member("x", "a b"), member("y", "a b")];
  expect(assign("RangeAssignor", { a: 3, b: 3 }, members)).toEqual({ x: "a-0 a-1 b-0 b-1", y: "a-2 b-2" });
  expect(assign("RoundRobinAssignor", { a: 3, b: 3 }, members)).toEqual({ x: "a-0 a-2 b-1", y: "a-1 b-0 b-2" });
});

test("round robin is uneven with unequal subscriptions, where sticky is as even as can be", () => {
  const members = [member("x", "a"), member("y", "a b"), member("z", "a b c")];
  const counts = { a: 1, b: 2, c: 3 };
  expect(assign("RoundRobinAssignor", counts, members)).toEqual({ x: "a-0", y: "b-0", z: "b-1 c-0 c-1 c-2" });
  expect(assign("StickyAssignor", counts, members)).toEqual({ x: "a-0", y: "b-0 b-1", z: "c-0 c-1 c-2" });
});

test("static members come first, in order of instance id", () => {
  const members = [
    member("x", "a"),
    member("y", "a", { groupInstanceId: "2" }),
    member("z", "a", { groupInstanceId: "1" }),
  ];
  expect(assign("RangeAssignor", { a: 3 }, members)).toEqual({ z: "a-0", y: "a-1", x: "a-2" });
});

test("sticky moves only what balance needs, and cooperative sticky holds that back for a round", () => {
  const members = [member("x", "a", { owns: "a-0 a-1 a-2" }), member("y", "a")];
  expect(assign("StickyAssignor", { a: 3 }, members)).toEqual({ x: "a-0 a-1", y: "a-2" });
  expect(assign("CooperativeStickyAssignor", { a: 3 }, members)).toEqual({ x: "a-0 a-1", y: "" });
});

test("a claim from an older generation does not count", () => {
  const members = [member("x", "a", { owns: "a-0" }), member("y", "a", { owns: "a-0", generationId: 2 })];
  expect(assign("StickyAssignor", { a: 2 }, members)).toEqual({ x: "a-1", y: "a-0" });
});

// What is expected from here to the next comment is what the jars of 2.8.2 and 4.1.2 answer.
test("a member that missed a rebalance keeps what nobody else claims, which on 2.8 it does not", () => {
  const members = [member("x", "a", { owns: "a-2 a-3" }), member("y", "a", { owns: "a-0", generationId: 2 })];
  for (const name of ["StickyAssignor", "CooperativeStickyAssignor"]) {
    expect(assign(name, { a: 4 }, members)).toEqual({ x: "a-2 a-3", y: "a-0 a-1" });
    expect(assign(name, { a: 4 }, members, "2.8")).toEqual({ x: "a-1 a-3", y: "a-0 a-2" });
  }
});

test("the member whose id hashes first keeps the surplus, and on 2.8 it is the one to give", () => {
  const members = [member("o", "a", { owns: "a-0 a-1" }), member("p", "a", { owns: "a-2 a-3" }), member("q", "a")];
  expect(assign("StickyAssignor", { a: 4 }, members)).toEqual({ o: "a-0", p: "a-2 a-3", q: "a-1" });
  expect(assign("StickyAssignor", { a: 4 }, members, "2.8")).toEqual({ o: "a-0 a-1", p: "a-3", q: "a-2" });
});

test("sticky pays no heed to instance ids", () => {
  const members = [member("x", "a"), member("y", "a", { groupInstanceId: "1" })];
  expect(assign("StickyAssignor", { a: 2 }, members)).toEqual({ x: "a-0", y: "a-1" });
});

test("with unequal topics sticky moves the lowest partition, and on 2.8 forgets what some members had", () => {
  const growing = [member("x", "a", { owns: "a-0 a-1 a-2 a-3" }), member("y", "a b")];
  expect(assign("StickyAssignor", { a: 4, b: 1 }, growing)).toEqual({ x: "a-1 a-2 a-3", y: "a-0 b-0" });
  const even = [
    member("x", "a", { owns: "a-1" }),
    member("y", "a", { owns: "a-0" }),
    member("z", "b", { owns: "b-0" }),
  ];
  expect(assign("StickyAssignor", { a: 2, b: 1 }, even)).toEqual({ x: "a-1", y: "a-0", z: "b-0" });
  expect(assign("StickyAssignor", { a: 2, b: 1 }, even, "2.8")).toEqual({ x: "a-0", y: "a-1", z: "b-0" });
});

test("cooperative sticky takes a partition from both of two members that claim it in one generation", () => {
  const members = [member("x", "a", { owns: "a-0" }), member("y", "a", { owns: "a-0" })];
  expect(assign("CooperativeStickyAssignor", { a: 2 }, members)).toEqual({ x: "", y: "a-1" });
});

test("uniform hands out runs, so a new member can take over a whole topic", () => {
  expect(assign("uniform", { a: 5 }, [member("x", "a"), member("y", "a")])).toEqual({ x: "a-0 a-1", y: "a-2 a-3 a-4" });
  const members = [member("x", "a b", { owns: "a-0 a-1 a-2 b-0 b-1 b-2" }), member("y", "a b")];
  expect(assign("uniform", { a: 3, b: 3 }, members)).toEqual({ x: "a-0 a-1 a-2", y: "b-0 b-1 b-2" });
});

test("with unequal topics uniform moves the highest partitions", () => {
  const members = [member("x", "a", { owns: "a-0 a-1 a-2 a-3 a-4 a-5" }), member("y", "a b")];
  expect(assign("uniform", { a: 6, b: 1 }, members)).toEqual({ x: "a-0 a-1 a-2 a-3", y: "a-4 a-5 b-0" });
});

test("sticky comes to an end where sending partitions back goes in circles", () => {
  const members = [
    member("app-2-47c8cbc8", "t10", { owns: "t10-0 t10-6 t10-12 t10-18 t10-1 t10-7 t10-9", generationId: 7 }),
    member("billing-4-daca701c", "payments", { owns: "payments-2 payments-7 payments-3 payments-6", generationId: 7 }),
    member("app-5-4dc1a71f", "t1 t10", { owns: "t10-13 t10-19 t1-21 t1-28 t1-35 t10-15 t1-18", generationId: 7 }),
    member("app-2-347c753e", "payments t1", { owns: "t1-7 t1-13 t1-20 t1-27 t1-34 t1-37 t1-14", generationId: 7 }),
    member("worker-8-9fdba737", "t1 t10", { owns: "t10-11 t10-17 t1-12 t1-19 t1-26 t1-33", generationId: 7 }),
    member("billing-6-c347bb2f", "payments t1 t10", {
      owns: "t10-10 t10-16 t1-16 t1-23 t1-30 t10-5 t1-32",
      generationId: 7,
    }),
    member("worker-11-bc617221", "payments t1", { owns: "t1-6 t1-11 t1-18 t1-25 t1-32", generationId: 6 }),
    member("app-11-2a6e8948", "payments", {
      owns: "payments-0 payments-5 payments-1 payments-4 payments-8",
      generationId: 7,
    }),
    member("app-9-809f362b", "t10", { owns: "t10-2 t10-8 t10-14 t10-20 t10-4 t10-3 t10-21", generationId: 7 }),
    member("billing-4-e2837c96", "t1", { owns: "t1-4 t1-8 t1-15 t1-22 t1-29 t1-38 t1-25", generationId: 7 }),
    member("app-1-038391b7", "t1", { owns: "t1-0 t1-1 t1-2 t1-3 t1-9 t1-36 t1-11", generationId: 7 }),
    member("worker-0-a28417fb", "payments t1", { owns: "t1-5 t1-10 t1-17 t1-24 t1-31 t1-6", generationId: 7 }),
  ];
  const shares = assign("StickyAssignor", { payments: 9, t1: 39, t10: 22 }, members, "2.3");
  expect(Object.values(shares).join(" ").split(" ")).toHaveLength(70);
});

// Kafka's own sticky assignors can throw here.
test("a claim on a partition that a recreated topic lacks is dropped", () => {
  const members = [member("x", "a", { owns: "a-1 a-2 a-3" }), member("y", "a")];
  expect(assign("StickyAssignor", { a: 2 }, members)).toEqual({ x: "a-1", y: "a-0" });
});

test.each(["RangeAssignor", "RoundRobinAssignor", "StickyAssignor", "uniform"])(
  "%s gives each partition to one member that reads its topic",
  (name) => {
    const size = fc.integer({ min: 0, max: 7 });
    const subscriptions = fc.array(fc.subarray(["a", "b", "c"], { minLength: 1 }), { minLength: 1, maxLength: 5 });
    fc.assert(
      fc.property(fc.record({ a: size, b: size, c: size }), subscriptions, (counts, topics) => {
        const members = topics.map((own, index) => member(String(index), own.join(" ")));
        const read = Object.fromEntries(Object.entries(counts).filter(([topic]) => topics.flat().includes(topic)));
        const given = Object.entries(assign(name, read, members)).flatMap(([id, share]) =>
          share
            .split(" ")
            .filter(Boolean)
            .map((partition) => ({ id, partition })),
        );
        const wanted = [...new Set(topics.flat())].flatMap((topic) =>
          Array.from({ length: counts[topic] }, (_, index) => `${topic}-${index}`),
        );
        expect(given.map(({ partition }) => partition).sort()).toEqual(wanted.sort());
        expect(given.filter(({ id, partition }) => !topics[id].includes(partition[0]))).toEqual([]);
      }),
      { seed: 1, numRuns: 200 },
    );
  },
);

test.each([
  ["3.2", { x: "a-0 b-0", y: "a-1" }],
  ["3.4", { x: "a-0 a-1", y: "b-0" }],
])(
  "on %s, with unequal topics, the claim of a member that missed a generation is weighed as Kafka does",
  (release, shares) => {
    const members = [
      member("x", "a b", { owns: "a-0 a-1", generationId: 1 }),
      member("y", "a b c", { generationId: 2 }),
    ];
    expect(assign("StickyAssignor", { a: 2, b: 1, c: 0 }, members, release)).toEqual(shares);
  },
);

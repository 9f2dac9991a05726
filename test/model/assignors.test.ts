import fc from "fast-check";
import { expect, test } from "vitest";
import { coordinatorPartition } from "../../model/broker/internal-topics.ts";
import { ASSIGNORS, orderMembers } from "../../model/consumer/assignors.ts";

const member = (memberId, topics, { owns = "", generationId = 1, groupInstanceId = null } = {}) => ({
  memberId,
  groupInstanceId,
  subscription: { topics: topics.split(" "), ownedPartitions: owns.split(" ").filter(Boolean), generationId },
});
const assign = (name, counts, members) =>
  Object.fromEntries(
    Array.from(ASSIGNORS[name](new Map(Object.entries(counts)), orderMembers(members, true)), ([id, partitions]) => [
      id,
      partitions.toSorted().join(" "),
    ]),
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

test.each(["RangeAssignor", "RoundRobinAssignor", "StickyAssignor"])(
  "%s gives each partition to one member that reads its topic",
  (name) => {
    const size = fc.integer({ min: 0, max: 7 });
    const subscriptions = fc.array(fc.subarray(["a", "b", "c"], { minLength: 1 }), { minLength: 1, maxLength: 5 });
    fc.assert(
      fc.property(fc.record({ a: size, b: size, c: size }), subscriptions, (counts, topics) => {
        const members = topics.map((own, index) => member(String(index), own.join(" ")));
        const given = Object.entries(assign(name, counts, members)).flatMap(([id, share]) =>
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

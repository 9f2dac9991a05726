import fc from "fast-check";
import { expect, test } from "vitest";
import { placeReplicas } from "../../model/admin/placement.ts";

const place = (racks, partitionCount, replicationFactor, start = 0, shift = start) =>
  placeReplicas({
    brokers: racks.map((rack, nodeId) => ({ nodeId, rack })),
    firstPartition: 0,
    partitionCount,
    replicationFactor,
    startIndex: start,
    shift,
  });
const compact = (assignment) => assignment.map((replicas) => replicas.join("")).join(" ");

test("without racks, followers shift by one each time round the brokers", () => {
  expect(compact(place(Array(5).fill(null), 10, 3))).toBe("012 123 234 340 401 023 134 240 301 412");
});

test("with racks, brokers are taken from each rack in turn", () => {
  expect(compact(place(["a", "c", "c", "b", "b", "a"], 7, 3))).toBe("031 315 154 542 420 203 042");
});

test("with more replicas than racks, a rack is reused but a broker is not", () => {
  expect(compact(place(["a", "b", "c", "a", "a"], 6, 4, 2))).toBe("2013 3124 4213 0123 1423 2413");
});

test("replicas are distinct, and span as many racks as they can", () => {
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 8 }),
      fc.nat(),
      fc.nat(7),
      fc.nat(7),
      (racks, factor, start, shift) => {
        const replicationFactor = 1 + (factor % racks.length);
        for (const replicas of place(racks, 20, replicationFactor, start, shift)) {
          expect(new Set(replicas).size).toBe(replicationFactor);
          expect(new Set(replicas.map((id) => racks[id])).size).toBe(Math.min(replicationFactor, new Set(racks).size));
        }
      },
    ),
    { seed: 1 },
  );
});

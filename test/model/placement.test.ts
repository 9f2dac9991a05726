import fc from "fast-check";
import { expect, test } from "vitest";
import { placeReplicas } from "../../model/admin/placement.ts";
import { placeStriped } from "../../model/admin/striped-placement.ts";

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

test("KRaft's placer starts each partition one broker further on", () => {
  const brokers = [0, 1, 2, 3].map((brokerId) => ({ brokerId, rack: null, fenced: false }));
  expect(compact(placeStriped(brokers, 4, 3, { below: (limit) => 1 % limit }))).toBe("123 230 301 012");
});

test("KRaft's placer spans the racks, repeats no broker, and never leads with a fenced one", () => {
  const broker = fc.record({ rack: fc.constantFrom("a", "b", "c", null), fenced: fc.boolean() });
  fc.assert(
    fc.property(fc.array(broker, { maxLength: 7 }), fc.nat(), fc.infiniteStream(fc.nat()), (others, factor, dice) => {
      const brokers = [{ rack: "a", fenced: false }, ...others].map((each, brokerId) => ({ brokerId, ...each }));
      const replicationFactor = 1 + (factor % brokers.length);
      const racksOf = (ids) => new Set(ids.map((id) => brokers[id].rack)).size;
      for (const replicas of placeStriped(brokers, 20, replicationFactor, {
        below: (limit) => dice.next().value % limit,
      })) {
        expect(new Set(replicas).size).toBe(replicationFactor);
        expect(brokers[replicas[0]].fenced).toBe(false);
        expect(racksOf(replicas)).toBe(Math.min(replicationFactor, racksOf([...brokers.keys()])));
      }
    }),
    { seed: 1 },
  );
});

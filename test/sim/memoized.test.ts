import { describe, expect, it } from "vitest";
import { memoized } from "../../sim/memoized.ts";

describe("memoized", () => {
  it("works each result out once, until it holds too many", () => {
    const asked = [];
    const doubled = memoized((number) => {
      asked.push(number);
      return 2 * number;
    }, 2);
    expect([0, 1, 0, 1, 2, 2, 0].map(doubled)).toEqual([0, 2, 0, 2, 4, 4, 0]);
    expect(asked).toEqual([0, 1, 2, 0]);
  });
});

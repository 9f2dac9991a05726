import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../sim/random.ts";
import { EventLimitError, Scheduler } from "../../sim/scheduler.ts";
import { spawn, wait } from "../../sim/task.ts";

test("timers fire by time, then in the order last set, however they are moved or cancelled", () => {
  const operation = fc.record({ timer: fc.nat(7), delay: fc.option(fc.nat(6)), advance: fc.nat(2) });
  fc.assert(
    fc.property(fc.array(operation, { maxLength: 80, size: "max" }), (operations) => {
      const scheduler = new Scheduler(1000);
      const fired = [];
      const timers = Array.from({ length: 8 }, (_, id) => scheduler.timer(() => fired.push([id, scheduler.nowUs])));
      const pending = new Map();
      const expected = [];
      for (const { timer, delay, advance } of [...operations, { timer: 0, delay: null, advance: 10 }]) {
        pending.delete(timer);
        if (delay === null) timers[timer].cancel();
        else pending.set(timer, timers[timer].setIn(delay).dueUs);
        scheduler.runUntil(scheduler.nowUs + advance);
        const due = [...pending].filter(([, at]) => at <= scheduler.nowUs).sort((left, right) => left[1] - right[1]);
        for (const [id] of due) pending.delete(id);
        expected.push(...due);
      }
      expect(fired).toEqual(expected);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("the order is the same when timers are set and cancelled by other timers", () => {
  const change = fc.record({ id: fc.nat(11), delayUs: fc.option(fc.nat(20)) });
  const steps = fc.array(fc.array(change, { maxLength: 4 }), { maxLength: 60, size: "max" });
  fc.assert(
    fc.property(steps, (changesByStep) => {
      const scheduler = new Scheduler(1000);
      // By id, in the order in which they were last set.
      const dueUs = new Map([[0, 0]]);
      const timers = Array.from({ length: 12 }, (_, own) =>
        scheduler.timer(() => {
          expect([own, scheduler.nowUs]).toEqual([...dueUs].sort((left, right) => left[1] - right[1])[0]);
          dueUs.delete(own);
          for (const { id, delayUs } of changesByStep[scheduler.step - 1] ?? []) {
            dueUs.delete(id);
            if (delayUs === null) timers[id].cancel();
            else dueUs.set(id, timers[id].setIn(delayUs).dueUs);
          }
        }),
      );
      timers[0].setAt(0);
      scheduler.runUntil(10_000);
      expect(dueUs.size).toBe(0);
    }),
    { seed: 1 },
  );
});

test("a run that never ends hits the event limit", () => {
  const scheduler = new Scheduler(100);
  const timer = scheduler.timer(() => timer.setIn(0)).setIn(0);
  expect(() => scheduler.runUntil(1)).toThrow(EventLimitError);
});

test("time is a whole number of microseconds", () => {
  expect(() => new Scheduler(1).timer(() => {}).setAt(0.5)).toThrow("fraction");
});

test("a stream depends on its seed, entity and purpose", () => {
  const draw = (...key) => new Random(...key).below(1e9);
  expect(draw(1, "a", "x")).toBe(draw(1, "a", "x"));
  expect(new Set([draw(1, "a", "x"), draw(11, "a", "x"), draw(1, "b", "x"), draw(1, "a", "y")]).size).toBe(4);
});

test("a task survives any number of waits that end at once, and resumes only once from each", () => {
  let later;
  const results = [];
  spawn(
    (function* () {
      for (let count = 0; count < 100_000; count++) yield* wait((resume) => resume());
      return yield* wait((resume) => {
        later = resume;
      });
    })(),
    (result) => results.push(result),
  );
  later("first");
  later("second");
  expect(results).toEqual(["first"]);
});

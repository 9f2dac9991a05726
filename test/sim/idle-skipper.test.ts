import { expect, test } from "vitest";
import { IdleSkipper } from "../../sim/idle-skipper.ts";
import { SECOND, world } from "../support/world.ts";

const HOUR = 3600 * SECOND;
const RECOVERY_US = 100 * SECOND;

/** An hour of one host that beats once a second. Each event that it emits is its own activity. */
function anHour(program, rules = {}) {
  const { simulation, start } = world();
  const beatsUs = [];
  start("host", (context) => {
    context.every(SECOND, () => beatsUs.push(context.nowUs)).role = "liveness";
    program(context, simulation.scheduler);
  });
  new IdleSkipper(simulation, {
    recoveryUs: RECOVERY_US,
    activityOfEvent: (event) => event,
    activityOfMessage: () => "upset",
    isUnderFault: () => false,
    isHealthy: () => true,
    ...rules,
  }).runUntil(HOUR);
  const beatsIn = (from, to) => beatsUs.filter((timeUs) => timeUs > from * SECOND && timeUs <= to * SECOND).length;
  return { beatsIn, skippedUs: simulation.scheduler.skippedUs };
}

test("heartbeats stand still in a stretch, and chores keep their times", () => {
  const choresUs = [];
  const { beatsIn } = anHour((context) => context.chore(7 * SECOND, () => choresUs.push(context.nowUs)));
  expect([beatsIn(0, 100), beatsIn(120, 3500), beatsIn(3500, 3600)]).toEqual([100, 0, 100]);
  expect(choresUs).toEqual(Array.from({ length: 514 }, (_, index) => 7 * SECOND * (index + 1)));
});

test("a timer with no role fires on time, and two rounds of heartbeats follow it", () => {
  let firedUs: number | undefined;
  const { beatsIn } = anHour((context) => context.after(1000 * SECOND, () => (firedUs = context.nowUs)));
  expect(firedUs).toBe(1000 * SECOND);
  expect([beatsIn(120, 999), beatsIn(999, 1002), beatsIn(1004, 3500)]).toEqual([0, 2, 0]);
});

test("everything runs for a whole recovery before the world acts, and after a chore's upset", () => {
  const { beatsIn } = anHour((context, scheduler) => {
    scheduler.timer(() => undefined).setAt(1000 * SECOND);
    context.after(2000 * SECOND, () => context.emit("upset"), "chore");
  });
  expect([beatsIn(900, 1000), beatsIn(1010, 2000), beatsIn(2000, 2100)]).toEqual([100, 0, 100]);
});

test("a timeout that nothing keeps away fires on time", () => {
  let firedUs: number | undefined;
  const { skippedUs } = anHour((context) => context.after(1000 * SECOND, () => (firedUs = context.nowUs), "liveness"));
  expect(firedUs).toBe(1000 * SECOND);
  expect(skippedUs).toBeGreaterThan(0);
});

test.each([
  ["a timer with no role keeps coming due", (context) => context.every(50 * SECOND, () => undefined)],
  ["something is under way", (context) => context.after(HOUR, () => undefined, "relay")],
  ["upsets keep coming", (context) => context.chore(90 * SECOND, () => context.emit("upset"))],
  ["a fault is in force", () => undefined, { isUnderFault: () => true }],
  ["something is unwell", () => undefined, { isHealthy: () => false }],
])("nothing is skipped while %s", (_name, program, rules) => {
  expect(anHour(program, rules).skippedUs).toBe(0);
});

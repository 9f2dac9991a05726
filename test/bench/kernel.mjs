// The floor's load (64 pending events, each allocating a message and drawing a delay) on the kernel's
// scheduler or on @sinonjs/fake-timers. Each event makes a new timer and a new closure on both.
// Usage: node kernel.mjs <kernel|fake-timers>   ->   {"eventsPerSecond":N}
import FakeTimers from "@sinonjs/fake-timers";
import { Scheduler } from "../../dist/sim/scheduler.js";

const PENDING = 64;
const TICKS_PER_BATCH = 20_000;

const scheduler = new Scheduler(Number.MAX_SAFE_INTEGER);
const clock = FakeTimers.createClock();
const { after, advance } = {
  kernel: {
    after: (delay, callback) => scheduler.timer(callback).setIn(delay),
    advance: (ticks) => scheduler.runUntil(scheduler.nowUs + ticks),
  },
  "fake-timers": {
    after: (delay, callback) => clock.setTimeout(callback, delay),
    advance: (ticks) => clock.tick(ticks),
  },
}[process.argv[2]];

let events = 0;
let state = 1;

function send(value) {
  const message = { value };
  state = (Math.imul(state, 1_103_515_245) + 12_345) & 0x3fffffff;
  after(1 + ((state >> 16) & 255), () => {
    events++;
    send((message.value + 1) & 0xffff);
  });
}

function eventsPerSecond(milliseconds) {
  const startMs = performance.now();
  events = 0;
  while (performance.now() - startMs < milliseconds) advance(TICKS_PER_BATCH);
  return (events * 1000) / (performance.now() - startMs);
}

for (let index = 0; index < PENDING; index++) send(index);
eventsPerSecond(300);
console.log(JSON.stringify({ eventsPerSecond: eventsPerSecond(700) }));

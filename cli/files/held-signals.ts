// Node hears of a signal only on a turn of its event loop. With a listener, Ctrl-C therefore waits for synchronous work.

import { setImmediate } from "node:timers/promises";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

let released: Promise<void> | undefined;

/** No signal ends the process before the synchronous work under way is done. One that comes meanwhile has its effect then. */
export function holdSignals(): void {
  for (const name of SIGNALS) if (!process.listeners(name).includes(passOn)) process.prependListener(name, passOn);
  // A signal is lost if its listener goes first. The loop looks for signals between one immediate and the next.
  const latest = setImmediate()
    .then(() => setImmediate())
    .then(() => {
      if (released === latest) for (const name of SIGNALS) process.off(name, passOn);
    });
  released = latest;
}

/** To be awaited between a hold and long synchronous work, which Ctrl-C could not otherwise end. */
export async function signalsReleased(): Promise<void> {
  await released;
}

function passOn(signal: NodeJS.Signals): void {
  process.off(signal, passOn);
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

// What a guest does to its process stays within its simulated one: exiting, crashing and handling signals.

import { remove } from "../../sim/collections.ts";
import { guests } from "../guest.ts";
import type { Patches, Virtual } from "./patches.ts";

const FATAL_EVENTS = ["uncaughtException", "unhandledRejection"] as const;

const listen: Virtual = (guest, event, handler) => {
  if (event === "SIGTERM") guest.stopHandlers.push(handler);
  return process;
};

const unlisten: Virtual = (guest, event, handler) => {
  if (event === "SIGTERM" && guest.stopHandlers.includes(handler)) remove(guest.stopHandlers, handler);
  return process;
};

export function virtualizeProcess(patches: Patches): void {
  patches.virtualize(process, {
    on: listen,
    once: listen,
    addListener: listen,
    off: unlisten,
    removeListener: unlisten,
    exit(guest, status = 0): never {
      if (status === 0) guest.exit("it called process.exit(0)");
      else guest.crash(`it called process.exit(${status})`);
      throw new Error("the process has exited");
    },
    // Shutdown handlers often end by sending themselves the signal again.
    kill(guest, pid, signal = "SIGTERM"): boolean {
      if (pid !== process.pid) throw guest.venue.refuse(`${guest.context.name} sent a signal to a real process.`);
      guest.exit(`it sent itself ${signal}`);
      return true;
    },
  });
  // Node reports these in the context of the promise or the tick that failed, so the guest is known.
  patches.wrap(process, "emit", (real, self, args) => {
    const guest = FATAL_EVENTS.some((event) => event === args[0]) ? guests.getStore() : undefined;
    guest?.crash(args[1]);
    return guest !== undefined || Reflect.apply(real, self, args);
  });
}

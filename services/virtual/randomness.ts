// Every way in which a guest can get a random number. They all come from one seeded stream of its host.

import crypto from "node:crypto";
import type { Guest } from "../guest.ts";
import type { Patches } from "./patches.ts";

type Callback = (error: null, result: unknown) => void;

function below({ context }: Guest, bound: number): number {
  return context.random("guest").below(bound);
}

function fill<View extends ArrayBufferView>(guest: Guest, view: View, offset = 0, length?: number): View {
  const bytes = new Uint8Array(view.buffer, view.byteOffset + offset, length ?? view.byteLength - offset);
  for (const index of bytes.keys()) bytes[index] = below(guest, 256);
  return view;
}

function randomUUID(guest: Guest): string {
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (slot) =>
    (slot === "x" ? below(guest, 16) : 8 + below(guest, 4)).toString(16),
  );
}

/** Returns the result, or passes it to the callback that ends the arguments. */
function delivered(args: readonly unknown[], result: unknown): unknown {
  const last = args.at(-1);
  return typeof last === "function" ? process.nextTick(last as Callback, null, result) : result;
}

export function virtualizeRandomness(patches: Patches): void {
  patches.virtualize(Math, { random: (guest) => below(guest, 2 ** 53) / 2 ** 53 });
  patches.virtualize(crypto.webcrypto, { getRandomValues: (guest, view) => fill(guest, view), randomUUID });
  patches.virtualize(crypto, {
    randomUUID,
    randomFillSync: fill,
    randomBytes: (guest, size, ...rest) => delivered(rest, fill(guest, Buffer.alloc(size))),
    randomInt(guest, ...args): unknown {
      const [max, min = 0] = args.filter((arg) => typeof arg === "number").reverse() as [number, number?];
      return delivered(args, min + below(guest, max - min));
    },
  });
}

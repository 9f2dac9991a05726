import type { Send } from "../spec/history/send.ts";
import { recordName } from "./words/phrases.ts";

/** One step of the evidence for an anomaly. */
export interface Moment {
  readonly timeUs: number;
  readonly text: string;
}

export function appends(send: Send, offsets: readonly number[]): Moment[] {
  return offsets.flatMap((offset) => {
    const append = send.appendAt(offset);
    if (append === undefined) return [];
    return [
      {
        timeUs: append.timeUs,
        text: `${append.node} appends ${recordName(send)} at offset ${offset} of ${send.partition}, in epoch ${append.leaderEpoch}`,
      },
    ];
  });
}

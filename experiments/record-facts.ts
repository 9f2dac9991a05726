// The tables that follow records across events: `record`, with a row for each send, and `poll`. It also adds to each `read` and `store`.

import type { AppendEvent } from "../model/protocol/events.ts";
import { indexOf } from "../model/protocol/names.ts";
import { getOrCreate } from "../sim/collections.ts";
import { MS } from "../sim/time.ts";
import type { EventEntry } from "../sim/trace.ts";
import type { ReadEvent, RunEvent } from "../spec/history/events.ts";
import type { Row } from "./measure.ts";

type RecordRow = {
  readonly originId: number;
  /** When the record that it is, or was made from, was first sent. */
  readonly originUs: number;
  readonly sentUs: number;
  readonly holders: Set<string>;
  key?: string | null;
  partition?: string;
  partitionIndex?: number;
  error?: string;
  latencyMs?: number;
  copiesAtAck?: number;
  /** Whether it went to another partition than the first record with its key. */
  hasMoved?: boolean;
  isWithPrevious?: boolean;
};

export class RecordFacts {
  readonly records = new Map<number, RecordRow>();
  /** Reads in one step come from one poll, so long as the application commits between polls. */
  readonly polls = new Map<number, { size: number }>();
  private readonly homes = new Map<string | null, string>();
  private readonly latestReads = new Map<string, number>();

  /** Returns the fields to add to the event's own row. */
  observe({ event, node, timeUs, step }: EventEntry<RunEvent>, stamp: () => Row): Row | undefined {
    const row = "sendId" in event ? this.records.get(event.sendId) : undefined;
    if (event.kind === "send" && event.probeOf === undefined) {
      const source = this.records.get(event.sourceId ?? -1);
      if (event.sourceId !== undefined && source === undefined) return undefined;
      const origin = { originId: source?.originId ?? event.sendId, originUs: source?.originUs ?? timeUs };
      this.records.set(event.sendId, { ...stamp(), ...origin, sentUs: timeUs, holders: new Set() });
    }
    if (event.kind === "append") this.noteAppend(event, node);
    if (event.kind === "send-result" && row !== undefined) {
      row.error = event.error;
      row.latencyMs = (timeUs - row.sentUs) / MS;
      row.copiesAtAck = row.holders.size;
    }
    if (event.kind === "store") return { isHealthCheck: row === undefined };
    if (event.kind !== "read" || row === undefined) return undefined;
    getOrCreate(this.polls, step, () => ({ ...stamp(), size: 0 })).size++;
    return { ageMs: (timeUs - row.originUs) / MS, isOutOfKeyOrder: this.isOutOfKeyOrder(event, node, row) };
  }

  private noteAppend({ partition, batches }: AppendEvent, node: string): void {
    for (const { sendId, key } of batches.flatMap(({ records }) => records)) {
      const row = this.records.get(sendId);
      if (row === undefined) continue;
      row.holders.add(node);
      row.key = key;
      row.partition = partition;
      row.partitionIndex = indexOf(partition);
      row.hasMoved = getOrCreate(this.homes, key, () => partition) !== partition;
      const [previous, next] = [this.records.get(sendId - 1), this.records.get(sendId + 1)];
      row.isWithPrevious = previous?.partition === partition;
      if (next !== undefined) next.isWithPrevious = next.partition === partition;
    }
  }

  /** Whether this host has already dealt with a later record of the same key. */
  private isOutOfKeyOrder({ partition }: ReadEvent, node: string, { key, originId }: RecordRow): boolean {
    const name = `${node} ${partition} ${key}`;
    const latestId = Math.max(originId, this.latestReads.get(name) ?? 0);
    this.latestReads.set(name, latestId);
    return originId < latestId;
  }
}

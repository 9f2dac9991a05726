// Tallies how many times each record took effect for one reader. Records are told apart by their
// origin, so a copy that a resend or an upstream worker made is the same record.

import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { ReaderHistory } from "../history/reader-history.ts";
import { Fate, type Fates } from "./fates.ts";
import type { Effect } from "./instances.ts";
import type { ReaderRole } from "./workload.ts";

export interface Tally {
  readonly name: string;
  readonly role: ReaderRole;
  /** By origin: 1 if the record has taken effect, or may yet. */
  readonly isDone: Uint8Array;
  /** How many times a record took effect. Health checks are left out. */
  readonly effectCount: number;
  /** How many effects were not their record's first. For a reader with no destination, reading is the effect. */
  readonly repeatCount: number;
  /** Each of those, after its first. Empty for a reader with no destination. */
  readonly repeats: readonly (readonly [first: Effect, again: Effect])[];
}

type Visitor = (inputId: number, describe: () => Effect) => void;

export function tallyOf(name: string, role: ReaderRole, history: History, fates: Fates): Tally {
  const { sends } = history;
  const isDone = new Uint8Array(sends.count);
  const repeated = new Map<number, Effect[]>();
  const forEachEffect = role.destination === "topic" ? forEachOutput : forEachHandling;
  let [effectCount, repeatCount] = [0, 0];
  forEachEffect(name, role, history, fates, (inputId) => {
    const origin = sends.originOf(inputId);
    if (sends.healthCheckIds.has(origin)) return;
    effectCount++;
    if (isDone[origin]) {
      repeatCount++;
      if (role.destination !== undefined) repeated.set(origin, []);
    }
    isDone[origin] = 1;
  });
  if (repeated.size > 0)
    forEachEffect(name, role, history, fates, (inputId, describe) =>
      repeated.get(sends.originOf(inputId))?.push(describe()),
    );
  if (role.destination === "topic") {
    for (const { id } of sends.filter(
      ({ id, sender }) => fates.bySend[id] === Fate.Open && role.members.includes(sender.name),
    ))
      isDone[sends.originOf(id)] = 1;
  }
  for (const sendId of role.unowedIds ?? []) isDone[sends.originOf(sendId)] = 1;
  const repeats = [...repeated.values()].flatMap((effects) => {
    const [first, ...others] = effects.sort((left, right) => left.act.id - right.act.id);
    return others.map((again) => [first as Effect, again] as const);
  });
  return {
    name,
    role,
    isDone,
    effectCount,
    repeatCount,
    repeats: repeats.sort(([, left], [, right]) => left.act.id - right.act.id),
  };
}

/** Whether the reader still has to make this record take effect. Health checks, and what compaction removed, are not owed. */
export function isOutstanding(
  sendId: number,
  { compacted }: PartitionHistory,
  { isDone }: Tally,
  { sends }: History,
  { bySend }: Fates,
): boolean {
  return (
    bySend[sendId] === Fate.Visible &&
    !isDone[sends.originOf(sendId)] &&
    !sends.healthCheckIds.has(sendId) &&
    !compacted.has(sendId)
  );
}

function readerHistories(name: string, { topics }: ReaderRole, history: History): ReaderHistory[] {
  return history.livesOf(...topics).flatMap(({ readers }) => readers.get(name) ?? []);
}

function forEachHandling(name: string, role: ReaderRole, history: History, _fates: Fates, visit: Visitor): void {
  for (const reader of readerHistories(name, role, history)) {
    const handlings = role.destination === undefined ? reader.reads : reader.stores;
    let index = 0;
    const describe = (): Effect => {
      const act = handlings.at(index);
      return { act, input: history.send(act.event.sendId), output: undefined };
    };
    for (; index < handlings.length; index++) visit(handlings.sendIds.at(index) as number, describe);
  }
}

function forEachOutput(
  _name: string,
  { members }: ReaderRole,
  history: History,
  { bySend, logs }: Fates,
  visit: Visitor,
): void {
  const isInLog = new Uint8Array(history.sends.count);
  const visitOutput = (sendId: number): void => {
    const output = history.send(sendId);
    const { source: input, sender } = output;
    if (input === undefined || !members.includes(sender.name)) return;
    visit(input.id, () => ({ act: output.sent, input, output }));
  };
  for (const { sendIds, fates } of logs.values()) {
    for (const [offset, sendId] of sendIds.entries()) {
      if (sendId < 0 || fates[offset] !== Fate.Visible || bySend[sendId] !== Fate.Visible) continue;
      isInLog[sendId] = 1;
      visitOutput(sendId);
    }
  }
  for (const [sendId, fate] of bySend.entries()) if (fate === Fate.Visible && !isInLog[sendId]) visitOutput(sendId);
}

// The evidence that a record took effect twice, or never.

import type { DuplicateProcessing, Effect, SkippedRecord } from "../spec/checkers/violation.ts";
import type { History } from "../spec/history/history.ts";
import type { Moment } from "./moment.ts";
import { ending } from "./transaction-evidence.ts";
import { recordName } from "./words/phrases.ts";

export function repeatEvidence({ first, again }: DuplicateProcessing): Moment[] {
  const tell = ({ timeUs, consumer, input, output }: Effect, suffix: string): Moment[] => {
    const record = `${recordName(input)} of ${input.partition}`;
    const text = output
      ? `${consumer} processes ${record}${suffix}, and sends the result to ${output.partition}`
      : `the database stores ${record} for ${consumer}${suffix}`;
    return [{ timeUs, text }, ...ending(output?.transaction)];
  };
  if (again.output === undefined)
    return [
      ...tell(first, ""),
      ...tell(again, first.input.id === again.input.id ? " again" : `, a copy of ${recordName(first.input)}`),
    ];
  const steps = [...tell(first, ""), ...(first.output?.id === again.output.id ? [] : tell(again, " again"))];
  const timeUs = Math.max(
    ...steps.map((step) => step.timeUs),
    again.output.committedUs,
    first.output?.committedUs ?? 0,
  );
  return [...steps, { timeUs, text: `the result of ${recordName(again.input)} is in the output twice` }];
}

export function skipEvidence(
  { reader: name, partition, send, offset, timeUs, excuse }: SkippedRecord,
  history: History,
): Moment[] {
  const reader = history.partition(partition).readers.get(name);
  if (reader === undefined) return [];
  const { reads, commits } = reader;
  const steps: Moment[] = [];
  const readIndex = reads.offsets.values.lastIndexOf(offset);
  const read = readIndex < 0 ? undefined : reads.at(readIndex);
  if (read !== undefined)
    steps.push({
      timeUs: read.timeUs,
      text: `${read.consumer} reads ${recordName(history.send(read.sendId))} at offset ${offset} of ${partition}`,
    });
  // The first commit that passed the record before the reader did; or else the last that it could have resumed from.
  const earlier = [...commits.timesUs.values.keys()].filter((index) => (commits.timesUs.at(index) as number) < timeUs);
  const commit = earlier.find((index) => (commits.offsets.at(index) as number) > offset) ?? earlier.at(-1);
  if (commit !== undefined)
    steps.push({
      timeUs: commits.timesUs.at(commit) as number,
      text: `${name} commits offset ${commits.offsets.at(commit)} of ${partition}`,
    });
  if (timeUs >= history.endUs)
    return [...steps, { timeUs, text: `the run ends, and ${recordName(send)} has not taken effect` }];
  const fate = read?.sendId === send.id ? `${recordName(send)} never takes effect` : `never gets ${recordName(send)}`;
  return [
    ...steps,
    {
      timeUs,
      text: `${name} reads on from past offset ${offset}, and ${fate}${excuse === "retention" ? ", which retention has deleted" : ""}`,
    },
  ];
}

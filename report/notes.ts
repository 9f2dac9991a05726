// What a run's reader should know besides its verdict.

import type { Cluster } from "../scenarios/run/cluster.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { groupBy } from "../sim/collections.ts";
import { dutyStartOf } from "../spec/checkers/skipped-record.ts";
import { VERSION } from "./version.ts";
import { counted, failureText, listed, number, seconds } from "./words/phrases.ts";

export function notesOn({ recorded, faults }: Scenario, { history, originUs }: Cluster, digest: string): string[] {
  const notes: string[] = [];
  if (originUs > 0)
    notes.push(`The cluster was slow to start, so the scenario's times count from ${seconds(originUs)}.`);
  const { transactions } = history.sends;
  const own = transactions.filter(({ sendIds }) => sendIds.some((sendId) => !history.sends.healthCheckIds.has(sendId)));
  if (own.length > 0) {
    const outcomes = Array.from(
      groupBy(own, ({ outcome }) => outcome),
      ([outcome, each]) => `${number(each.length)} ${outcome ?? "cut short"}`,
    );
    notes.push(`Transactions: ${outcomes.join(", ")}.`);
  }
  const starts = [...history.partitions.values()].flatMap((partition) =>
    Array.from(partition.readers.values(), (reader) => ({
      name: reader.name,
      offset: dutyStartOf(partition, reader, history),
    })),
  );
  for (const [name, own] of groupBy(starts, (start) => start.name)) {
    const count = own.reduce((sum, { offset }) => sum + offset, 0);
    if (count > 0) notes.push(`${name} started past the first ${counted(count, "offset")}, which it is not judged on.`);
  }
  const rebalances = history.milestones.flatMap(({ event }) => (event.kind === "group-stable" ? event.group : []));
  for (const [group, { length }] of groupBy(rebalances, (group) => group))
    if (length > 1) notes.push(`Group ${group} completed ${number(length)} rebalances.`);
  const failed = history.sends.filter(
    ({ isHealthCheck, result }) => !isHealthCheck && result !== undefined && result !== "NONE",
  );
  if (failed.length > 0) {
    const errors = Array.from(
      groupBy(failed, ({ result }) => result),
      ([error, sends]) => `${number(sends.length)} with ${error}`,
    );
    notes.push(`Sends failed: ${errors.join(", ")}.`);
  }
  for (const { event, node, timeUs } of history.milestones) {
    if (event.kind === "topic-deleted")
      notes.push(`${event.topic} was deleted at ${seconds(timeUs)}. Nothing in it is judged, before or after.`);
    if (
      event.kind === "fault-start" &&
      event.spec.do === "delete-topic" &&
      !history.deletedTopics.has(event.spec.topic ?? "")
    )
      notes.push(
        `${event.spec.topic} was not deleted. That needs delete.topic.enable and, on ZooKeeper, every replica.`,
      );
    if (event.kind === "action-failed")
      notes.push(`Fault ${event.index + 1} (${faults?.[event.index]?.do}) was refused with ${event.error}.`);
    if (event.kind === "consumer-failed") notes.push(`${node} stopped with ${failureText(event)}.`);
  }
  for (const topic of history.deletedTopics) {
    const partitions = history.currentPartitionsOf(topic);
    if (partitions.length > 0)
      notes.push(
        `${topic} was created again, with ${counted(partitions.length, "partition")} of ${counted(partitions[0]?.assignment.length ?? 0, "replica")}.`,
      );
  }
  const short = [...history.partitions.values()].filter(
    ({ state, assignment }) => state && state.isr.length < assignment.length,
  );
  if (short.length > 0) {
    notes.push(
      `${counted(short.length, "partition")} still had replicas out of sync at the end: ${listed(short.map(({ name }) => name))}.`,
    );
  }
  if (recorded !== undefined && recorded.digest !== digest) {
    const versions =
      recorded.version === VERSION ? "" : ` It was saved by highwater ${recorded.version}, and this is ${VERSION}.`;
    notes.push(`This is not the run that was saved: the digest is ${digest}, not ${recorded.digest}.${versions}`);
  }
  return notes;
}

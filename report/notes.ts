// What a run's reader may like to know besides its verdict. Nothing here casts doubt on that: what does is undecided.

import { brokerHost } from "../model/protocol/names.ts";
import type { Cluster } from "../scenarios/run/cluster.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { groupBy } from "../sim/collections.ts";
import { dutyStarts } from "../spec/detect/skipped-record.ts";
import type { Terms } from "../spec/judge/terms.ts";
import { missedFaults } from "./undecided.ts";
import { VERSION } from "./version.ts";
import { counted, failureText, listed, number, seconds } from "./words/phrases.ts";

export function notesOn(
  { recorded }: Scenario,
  cluster: Cluster,
  { readers, voters }: Terms,
  digest: string,
): string[] {
  const { history, originUs, plan } = cluster;
  const { sends } = history;
  const isOwn = (sendId: number): boolean => sendId >= 0 && !sends.healthCheckIds.has(sendId);
  const notes = [...plan.notes];
  for (const { what, why, isOptional } of missedFaults(cluster))
    if (isOptional) notes.push(`Optional ${what}: ${why}.`);
  if (originUs > 0)
    notes.push(`The cluster was slow to start, so the scenario's times count from ${seconds(originUs)}.`);
  const outcomes = Array.from(
    groupBy(
      sends.transactions.filter(({ sendIds }) => sendIds.some(isOwn)),
      ({ outcome }) => outcome,
    ),
    ([outcome, each]) => `${number(each.length)} ${outcome ?? "cut short"}`,
  );
  if (outcomes.length > 0) notes.push(`Transactions: ${outcomes.join(", ")}.`);
  for (const [name, role] of readers) {
    const dutyStartOf = dutyStarts(name, role, history);
    const count = history.livesOf(...role.topics).reduce(
      (sum, each) =>
        sum +
        (each.replicas
          .get(each.lastLog?.node ?? "")
          ?.lastLog.subarray(0, dutyStartOf(each))
          .filter(isOwn).length ?? 0),
      0,
    );
    if (count > 0)
      notes.push(
        `${name} started after the first ${counted(count, "record")}, which were written before it had a position.`,
      );
  }
  for (const [group, { length }] of groupBy(history.all("group-stable"), ({ event }) => event.group))
    if (length > 1) notes.push(`Group ${group} completed ${number(length)} rebalances.`);
  for (const { node, event } of history.all("consumer-failed"))
    notes.push(`${node} stopped with ${failureText(event)}.`);
  for (const name of history.removedServers) {
    const { length } = [...history.allPartitions.values()].filter(({ assignment }) =>
      assignment.map(brokerHost).includes(name),
    );
    if (length > 0)
      notes.push(
        `${name} is gone for good, and leaves ${counted(length, "partition")} a replica short until it is decommissioned.`,
      );
  }
  const goneVoters = voters.filter((name) => history.removedServers.has(name));
  if (goneVoters.length > 0)
    notes.push(
      `The controller quorum still counts ${listed(goneVoters)}, and has ${voters.length - goneVoters.length} of its ${voters.length} voters left.`,
    );
  for (const name of cluster.injector.operator.moves.unthrottled)
    notes.push(
      `${name} was down, so it got no throttle. kafka-reassign-partitions would time out on it before starting any move: set the others' throttles with kafka-configs.`,
    );
  const releases = groupBy(
    [...cluster.installed].filter(([name]) => !history.removedServers.has(name)),
    ([, { profile }]) => profile.release,
  );
  if (history.all("reinstalled").some(({ event }) => event.release !== event.previousRelease) && releases.size > 1)
    notes.push(
      `At the end, ${Array.from(releases, ([release, own]) => `Kafka ${release} is on ${listed(own.map(([name]) => name))}`).join("; ")}.`,
    );
  for (const { event, timeUs } of history.all("topic-deleted"))
    notes.push(`${event.topic} was deleted at ${seconds(timeUs)}.`);
  for (const [topic, partitions] of history.topics) {
    const { predecessor, assignment = [] } = partitions[0] ?? {};
    if (predecessor !== undefined)
      notes.push(
        `${topic} was created again, with ${counted(partitions.length, "partition")} of ${counted(assignment.length, "replica")}.`,
      );
  }
  if (recorded !== undefined && recorded.digest !== digest) {
    const versions =
      recorded.version === VERSION ? "" : ` It was saved by highwater ${recorded.version}, and this is ${VERSION}.`;
    notes.push(`This is not the run that was saved: the digest is ${digest}, not ${recorded.digest}.${versions}`);
  }
  return notes;
}

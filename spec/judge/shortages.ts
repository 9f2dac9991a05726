// The times at which too many of the servers that a partition needs were down at once, or had been out of sync from the start.

import { brokerHost, OFFSETS_TOPIC, TRANSACTION_TOPIC, topicOf } from "../../model/protocol/names.ts";
import type { Observation } from "../history/events.ts";
import type { FaultSpan } from "../history/fault-spans.ts";
import type { History } from "../history/history.ts";
import { electable, type PartitionHistory } from "../history/partition-history.ts";
import type { Excuse } from "./guarantees.ts";
import type { Run } from "./ruling.ts";
import { changesTo, minIsrAt } from "./settings.ts";

/** A partition must have a leader; and, for writes with acks=all, as many running replicas as its min ISR. */
export interface Need {
  readonly partition: PartitionHistory;
  readonly needsMinIsr: boolean;
}

/** A time in which Kafka owed a client nothing. */
export interface Obstacle {
  readonly excuse: Excuse;
  readonly fromUs: number;
  readonly untilUs: number;
  /** Whether the timeouts may then take their time. Otherwise it is a wait, which accounts for its own length alone. */
  readonly needsRecovery: boolean;
  /** Set where only some of the timeouts bear on it. */
  readonly recoveryUs?: number;
  readonly evidence: readonly (Observation | undefined)[];
}

/** A time for which some servers were down. It has an excuse of its own if no fault did that. */
export interface Downtime {
  readonly start: Observation;
  readonly endUs: number;
  readonly hosts: readonly string[];
  readonly excuse?: Excuse;
}

export const CRASHES: readonly string[] = ["stop", "kill", "wipe", "destroy", "disk-failure"];

const SHORTAGES: Readonly<Record<string, Excuse>> = Object.assign(Object.create(null), {
  [OFFSETS_TOPIC]: "offsets-topic-replicas",
  [TRANSACTION_TOPIC]: "transaction-log-replicas",
});

export function downtimesOf(faults: readonly FaultSpan[]): Downtime[] {
  return faults.flatMap(({ start, endUs }) => {
    const { spec, targets: hosts } = start.event;
    const takesDown =
      [...CRASHES, "power-loss", "pause"].includes(spec.do) || (spec.do === "partition" && spec.from === undefined);
    return takesDown ? { start, endUs, hosts } : [];
  });
}

/** The times for which a server could not start: its disk was full, or its release too old for its cluster. */
export function failuresToStart({ history }: Run): Downtime[] {
  const full = history.all("log-directory-failed").filter(({ event }) => event.isFull);
  const refusals = history.all("level-unsupported");
  const firstRefusals = refusals.filter(
    (each, index) =>
      !refusals
        .slice(0, index)
        .some((earlier) => earlier.node === each.node && restartUs(earlier, history) > each.timeUs),
  );
  const downtime =
    (excuse: Excuse) =>
    (start: Observation): Downtime => ({ start, endUs: restartUs(start, history), hosts: [start.node], excuse });
  return [...full.map(downtime("disk-full")), ...firstRefusals.map(downtime("unsupported-version"))];
}

/** Every time for which a server was down, by a fault or because it could not start. */
export function allDowntimes(run: Run): Downtime[] {
  return [...downtimesOf(run.history.faultSpans), ...run.once(failuresToStart)];
}

/** When the server next got another release, or loaded its logs, or else the end of the run. */
function restartUs({ id, node, event: { kind } }: Observation, history: History): number {
  const remedies: readonly Observation[] = history.all(kind === "level-unsupported" ? "reinstalled" : "logs-loaded");
  return remedies.find((each) => each.id > id && each.node === node)?.timeUs ?? history.endUs;
}

/** `hosts` are those whose faults are worth showing beside a lost quorum. */
export function shortages(
  needs: readonly Need[],
  hosts: readonly string[],
  downtimes: readonly Downtime[],
  endUs: number,
  run: Run,
): Obstacle[] {
  const edgesUs = [
    ...downtimes.flatMap(({ start, endUs: untilUs }) => [start.timeUs, untilUs]),
    ...needs.flatMap(({ partition: { startingLag, startingLaggards } }) =>
      startingLag === undefined ? [] : [startingLag.timeUs, ...startingLaggards.values()],
    ),
  ];
  if (edgesUs.length === 0) return [];
  const [firstUs, lastUs] = [Math.min(...edgesUs), Math.max(...edgesUs)];
  const turnsUs = needs
    .flatMap(({ partition }) => turnsOf(partition, run.history))
    .filter((each) => each > firstUs && each < lastUs);
  const timesUs = [...new Set([...edgesUs, ...turnsUs])].sort((left, right) => left - right);
  return timesUs.slice(1).flatMap((untilUs, index): Obstacle[] => {
    const fromUs = timesUs[index] as number;
    const inForce = downtimes.filter((each) => each.start.timeUs <= fromUs && each.endUs >= untilUs);
    const isDown = (host: string): boolean => inForce.some((each) => each.hosts.includes(host));
    const shortage = (excuse: Excuse, own: readonly string[], ...more: (Observation | undefined)[]): Obstacle[] => {
      const causes = inForce.filter((each) => each.hosts.some((host) => own.includes(host)));
      const evidence = [...causes.map(({ start }) => start), ...more];
      return [
        {
          excuse: causes.find((each) => each.excuse)?.excuse ?? excuse,
          fromUs,
          untilUs,
          needsRecovery: true,
          evidence,
        },
      ];
    };
    const { voters, offsetsReplicationFactor } = run.terms;
    const lacking = needs.flatMap(({ partition, needsMinIsr }) => {
      const { name, states, creation, startingLag, startingLaggards } = partition;
      const assignment = partition.assignmentAt(fromUs);
      // An offsets topic with fewer replicas than were asked for is no reason to be down.
      if (topicOf(name) === OFFSETS_TOPIC && assignment.length < offsetsReplicationFactor) return [];
      const replicas = assignment.map(brokerHost);
      const lag = startingLag !== undefined && startingLag.timeUs <= fromUs ? startingLag : undefined;
      const isLagging = (id: number): boolean => lag !== undefined && (startingLaggards.get(id) ?? 0) >= untilUs;
      if (!replicas.some(isDown) && !assignment.some(isLagging)) return [];
      const known = states.filter(({ timeUs }) => timeUs <= Math.min(untilUs, endUs));
      const state = known.findLast(({ event }) => electable(event.state).length > 0)?.event.state;
      // A replica that has been moved away cannot lead, though it may be on record as eligible.
      const candidates = (lastResort(known, run.history) ?? (state === undefined ? [] : electable(state))).filter(
        (id) => assignment.includes(id),
      );
      const hasLeader = state !== undefined && (candidates.length === 0 || !candidates.map(brokerHost).every(isDown));
      const minIsr = needsMinIsr ? minIsrAt(partition, fromUs, run) : undefined;
      const ready = assignment.filter(
        (id) => !isDown(brokerHost(id)) && !isLagging(id) && copiedUs(partition, id, fromUs) <= fromUs,
      );
      if (hasLeader && ready.length >= (minIsr?.value ?? 1)) return [];
      const excuse = SHORTAGES[topicOf(name)];
      const change = known.findLast(({ id, timeUs }) => timeUs >= fromUs && id > (startingLag?.id ?? -1));
      return shortage(
        excuse ?? "too-few-replicas",
        replicas,
        excuse && creation,
        assignment.some(isLagging) ? lag : undefined,
        change,
        hasLeader ? minIsr?.change : undefined,
      );
    });
    if (lacking.length > 0) return lacking;
    return voters.length > 0 && 2 * voters.filter(isDown).length >= voters.length ? shortage("quorum-lost", hosts) : [];
  });
}

/** Once unclean shutdowns have ruled out the last eligible leaders, a clean election waits for the broker that led last. */
function lastResort(states: PartitionHistory["states"], history: History): number[] | undefined {
  const lastLed = states.findLast(({ event }) => event.state.leader >= 0);
  const emptied = states.findLastIndex(({ event }) => electable(event.state).length > 0);
  const [before, after] = [states[emptied]?.event.state, states[emptied + 1]];
  if (lastLed === undefined || before === undefined || after === undefined) return undefined;
  const isRuledOut = (brokerId: number): boolean => history.hadUncleanShutdown(brokerId, lastLed.id, after.id);
  return electable(before).every(isRuledOut) ? [lastLed.event.state.leader] : undefined;
}

/** The times, other than a server's going or coming, at which a partition may have come to have enough replicas, or too few. */
function turnsOf(partition: PartitionHistory, history: History): number[] {
  const moves = partition.assignments
    .slice(1)
    .flatMap(({ observation: { timeUs }, replicas }) => [
      timeUs,
      ...replicas.map((id) => copiedUs(partition, id, timeUs)),
    ]);
  const elections = partition.uncleanElections.map(({ timeUs }) => timeUs - 1);
  return [...moves, ...elections, ...changesTo(partition, history).map(({ timeUs }) => timeUs)];
}

/** A replica that a reassignment adds is of no use until it has first joined the ISR. */
function copiedUs({ assignments, states }: PartitionHistory, brokerId: number, timeUs: number): number {
  const lacking = assignments.findLastIndex(
    ({ observation, replicas }) => observation.timeUs <= timeUs && !replicas.includes(brokerId),
  );
  const added = lacking < 0 ? undefined : assignments[lacking + 1]?.observation;
  if (added === undefined) return 0;
  return (
    states.find(({ id, event }) => id > added.id && event.state.isr.includes(brokerId))?.timeUs ??
    Number.POSITIVE_INFINITY
  );
}

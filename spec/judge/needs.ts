// What a client depends on in order to be served, and the times at which faults left it without that.

import { brokerHost, OFFSETS_TOPIC, TRANSACTION_TOPIC, topicOf, ZOOKEEPER_HOST } from "../../model/protocol/names.ts";
import type { Stall } from "../detect/instances.ts";
import type { Observation } from "../history/events.ts";
import type { FaultSpan } from "../history/fault-spans.ts";
import { DATABASE_HOST } from "../history/faults.ts";
import { electable, type PartitionHistory } from "../history/partition-history.ts";
import { faultsAmong } from "./faults.ts";
import type { Excuse } from "./guarantees.ts";
import type { Run } from "./ruling.ts";
import { minIsrOf, type ProducerTerms, type ReaderTerms } from "./terms.ts";

/** So many replicas of a partition must be running, one of them electable. */
export interface Need {
  readonly partition: PartitionHistory;
  readonly replicas: number;
}

export interface Needs {
  /** The stalled reader, if it is one; and the producers of the stalled client, a worker's included. */
  readonly reader: ReaderTerms | undefined;
  readonly producers: readonly ProducerTerms[];
  readonly clientHosts: readonly string[];
  readonly partitions: readonly Need[];
  /** The internal topics that it needs, whether or not they exist. */
  readonly coordinatorTopics: readonly string[];
  /** Every host that has a part in serving it. */
  readonly hosts: ReadonlySet<string>;
}

/** A time in which Kafka owed a client nothing. */
export interface Obstacle {
  readonly excuse: Excuse;
  readonly fromUs: number;
  readonly untilUs: number;
  /** Whether the timeouts may then take their time. Otherwise it is a wait, which accounts for its own length alone. */
  readonly needsRecovery: boolean;
  readonly evidence: readonly (Observation | undefined)[];
}

export function needsOf({ partition, client = "", activity }: Stall, fromUs: number, untilUs: number, run: Run): Needs {
  const { history, terms } = run;
  const reader = activity === "writes" ? undefined : terms.readers.get(client);
  const clientHosts = activity === "writes" ? [client] : (reader?.members ?? []);
  const producers = clientHosts.flatMap((host) => terms.producers.get(host) ?? []);
  const forWrites = (each: PartitionHistory, acks = -1): Need => ({
    partition: each,
    replicas: acks === -1 ? minIsrOf(each, terms) : 1,
  });
  // A read_committed consumer waits for any transaction that is open ahead of it, and so for all that its producer needs.
  const upstream = [...terms.producers].filter(
    ([, { topic, transactionalId }]) =>
      reader?.readsCommitted && topic === topicOf(partition.name) && transactionalId !== undefined,
  );
  // A worker's transaction waits for its group's coordinator, and holds up its writes meanwhile.
  const groups = [...terms.readers.values()].filter(
    ({ commits, members }) => commits === "in-transaction" && members.some((member) => clientHosts.includes(member)),
  );
  const names = [reader, ...groups, ...producers, ...upstream.map(([, each]) => each)].flatMap(
    (each) => each?.coordinatorPartition ?? [],
  );
  const coordinators = [...new Set(names)].flatMap((name) => history.allPartitions.get(name) ?? []);
  // A marker is written as with acks=all.
  const waitsForMinIsr = reader !== undefined && (terms.hasStrictMinIsr || upstream.length > 0);
  const partitions = [
    forWrites(partition, waitsForMinIsr ? -1 : 1),
    ...coordinators.map((each) => forWrites(each)),
    // A transaction, or a worker's batch, waits for every partition that it writes to.
    ...producers.flatMap(({ topic, acks, isWorker, coordinatorPartition }) =>
      (isWorker || coordinatorPartition ? history.partitionsOf(topic) : [partition]).map((each) =>
        forWrites(each, acks),
      ),
    ),
  ];
  const controllers = history.all("controller-elected");
  const hosts = new Set([
    ...clientHosts,
    ...upstream.map(([host]) => host),
    ...partitions.flatMap((need) => [...need.partition.replicas.keys(), ...need.partition.assignment.map(brokerHost)]),
    ...(reader?.destination === undefined || reader.destination === "topic" ? [] : [DATABASE_HOST]),
    ...(terms.voters.length > 0 ? terms.voters : [ZOOKEEPER_HOST]),
    ...controllers
      .filter(
        ({ timeUs }, index) =>
          terms.voters.length === 0 && timeUs <= untilUs && (controllers[index + 1]?.timeUs ?? fromUs) >= fromUs,
      )
      .map(({ event }) => brokerHost(event.brokerId)),
  ]);
  // Any other broker has a part only if the client was seen to wait for it in vain, as for metadata.
  for (const { node, timeUs, event } of history.all("request-timeout"))
    if (clientHosts.includes(node) && timeUs >= fromUs && timeUs <= untilUs) hosts.add(brokerHost(event.brokerId));
  return { reader, producers, clientHosts, partitions, coordinatorTopics: [...new Set(names.map(topicOf))], hosts };
}

const CRASHES: readonly string[] = ["stop", "kill", "wipe"];

/** Kafka is to get over a server's stopping or crashing while that lasts. It owes nothing during any other fault on the way. */
export function faultObstacles(needs: Needs, fromUs: number, untilUs: number, run: Run): Obstacle[] {
  const isServer = (host: string): boolean => host.startsWith("broker-") || run.terms.voters.includes(host);
  const names = needs.partitions.flatMap(({ partition }) => [partition.name, topicOf(partition.name)]);
  const actions = run.history.faultSpans.filter(({ start: { timeUs, event } }) => {
    const subject = event.spec.partition ?? event.spec.topic;
    return (
      event.targets.length === 0 &&
      timeUs >= fromUs &&
      timeUs <= untilUs &&
      (subject === undefined || names.includes(subject))
    );
  });
  const faults = [...faultsAmong(run, needs.hosts, fromUs, untilUs), ...actions];
  const spans = faults.flatMap(({ start, endUs }) => {
    const isCrash = CRASHES.includes(start.event.spec.do) && start.event.targets.every(isServer);
    const span = (from: number, until: number): Obstacle => ({
      excuse: "faults-in-force",
      fromUs: from,
      untilUs: until,
      needsRecovery: true,
      evidence: [start],
    });
    return isCrash ? [span(start.timeUs, start.timeUs), span(endUs, endUs)] : [span(start.timeUs, endUs)];
  });
  // Without the quorum, a client is served as before until a broker fails. So a fault on the client alone is its own cause.
  const strikes = (isStruck: (host: string) => boolean): boolean =>
    faults.some(({ start }) => start.event.targets.some(isStruck));
  const needsQuorum =
    strikes((host) => host.startsWith("broker-")) || !strikes((host) => needs.clientHosts.includes(host));
  const lacks = shortages(needs, faults.filter(takesDown), untilUs, run).map(
    (each): Obstacle =>
      each.excuse === "quorum-lost" && !needsQuorum ? { ...each, excuse: "faults-in-force", evidence: [] } : each,
  );
  return [...spans, ...lacks];
}

function takesDown({ start: { event } }: FaultSpan): boolean {
  return (
    [...CRASHES, "power-loss", "pause"].includes(event.spec.do) ||
    (event.spec.do === "partition" && event.spec.from === undefined)
  );
}

/** The times at which too many of the servers that it needs were down at once. */
function shortages(needs: Needs, faults: readonly FaultSpan[], endUs: number, { terms }: Run): Obstacle[] {
  const timesUs = [...new Set(faults.flatMap((each) => [each.start.timeUs, each.endUs]))].sort(
    (left, right) => left - right,
  );
  return timesUs.slice(1).flatMap((untilUs, index): Obstacle[] => {
    const fromUs = timesUs[index] as number;
    const inForce = faults
      .filter((each) => each.start.timeUs <= fromUs && each.endUs >= untilUs)
      .map(({ start }) => start);
    const isDown = (host: string): boolean => inForce.some(({ event }) => event.targets.includes(host));
    const shortage = (excuse: Excuse, hosts: readonly string[], ...more: (Observation | undefined)[]): Obstacle[] => {
      const evidence = [
        ...inForce.filter(({ event }) => event.targets.some((target) => hosts.includes(target))),
        ...more,
      ];
      return [{ excuse, fromUs, untilUs, needsRecovery: true, evidence }];
    };
    const { voters } = terms;
    const lacking = needs.partitions.flatMap(({ partition, replicas }) => {
      const { name, assignment, states, creation } = partition;
      // An offsets topic with fewer replicas than were asked for is no reason to be down.
      if (topicOf(name) === OFFSETS_TOPIC && assignment.length < terms.offsetsReplicationFactor) return [];
      const known = states.filter(({ timeUs }) => timeUs <= Math.min(untilUs, endUs));
      const state = known.findLast(({ event }) => electable(event.state).length > 0)?.event.state;
      const hosts = assignment.map(brokerHost);
      const hasLeader = state !== undefined && !electable(state).map(brokerHost).every(isDown);
      if (!hosts.some(isDown) || (hasLeader && hosts.filter((host) => !isDown(host)).length >= replicas)) return [];
      const excuse = SHORTAGES[topicOf(name)];
      const change = known.findLast(({ timeUs }) => timeUs >= fromUs);
      return shortage(excuse ?? "too-few-replicas", hosts, excuse && creation, change);
    });
    if (lacking.length > 0) return lacking;
    return voters.length > 0 && 2 * voters.filter(isDown).length >= voters.length
      ? shortage("quorum-lost", [...needs.hosts])
      : [];
  });
}

const SHORTAGES: Readonly<Record<string, Excuse>> = Object.assign(Object.create(null), {
  [OFFSETS_TOPIC]: "offsets-topic-replicas",
  [TRANSACTION_TOPIC]: "transaction-log-replicas",
});

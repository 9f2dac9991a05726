// What a client depends on in order to be served, and the times at which faults left it without that.

import { brokerHost, topicOf, ZOOKEEPER_HOST } from "../../model/protocol/names.ts";
import { listHas } from "../../sim/collections.ts";
import type { Stall } from "../detect/instances.ts";
import { topicsOf } from "../detect/workload.ts";
import type { Observation } from "../history/events.ts";
import { isFromTheStart } from "../history/fault-spans.ts";
import { DATABASE_HOST } from "../history/faults.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { faultsAmong } from "./faults.ts";
import type { Excuse } from "./guarantees.ts";
import type { Run } from "./ruling.ts";
import { CRASHES, downtimesOf, failuresToStart, type Need, type Obstacle, shortages } from "./shortages.ts";
import type { ProducerTerms, ReaderTerms } from "./terms.ts";
import { partitionsWrittenBy } from "./written-partitions.ts";

export interface Needs {
  /** The stalled reader, if it is one; and the producers of the stalled client, a worker's included. */
  readonly reader: ReaderTerms | undefined;
  readonly producers: readonly ProducerTerms[];
  readonly clientHosts: readonly string[];
  /** The members of a stalled group that may be given the partition. */
  readonly subscribers: readonly string[];
  readonly partitions: readonly Need[];
  /** The internal topics that it needs, whether or not they exist. */
  readonly coordinatorTopics: readonly string[];
  /** Every host that has a part in serving it. */
  readonly hosts: ReadonlySet<string>;
}

export function needsOf(stall: Stall & { readonly kind?: string }, fromUs: number, untilUs: number, run: Run): Needs {
  const { partition, client = "", activity } = stall;
  const { history, terms } = run;
  const reader = activity === "writes" ? undefined : terms.readers.get(client);
  const clientHosts = activity === "writes" ? [client] : (reader?.members ?? []);
  const producers = clientHosts.flatMap((host) => terms.producers.get(host) ?? []);
  const forWrites = (each: PartitionHistory, acks = -1): Need => ({
    partition: each,
    needsMinIsr: acks === -1,
  });
  // A read_committed consumer waits for any transaction that is open ahead of it, and so for all that its producer needs.
  const upstream = [...terms.producers].filter(
    ([, each]) =>
      reader?.readsCommitted && each.transactionalId !== undefined && listHas(topicsOf(each), topicOf(partition.name)),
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
  // Writes count as having resumed only once one is committed, whatever its acks.
  const waitsForCommit = reader !== undefined || stall.kind === "no-progress";
  const waitsForMinIsr = waitsForCommit && (terms.strictMinIsr !== "none" || upstream.length > 0);
  // A producer's partitions share its buffer.
  const isOutOfMemory = history
    .all("send-blocked")
    .some(
      ({ node, timeUs, event }) =>
        event.waitsFor === "memory" && clientHosts.includes(node) && timeUs >= fromUs && timeUs <= untilUs,
    );
  const partitions = [
    forWrites(partition, waitsForMinIsr ? -1 : 1),
    ...coordinators.map((each) => forWrites(each)),
    // A transaction, or a worker's batch, waits for every partition that it writes to.
    ...producers.flatMap((producer) =>
      (producer.isWorker || producer.coordinatorPartition || isOutOfMemory
        ? partitionsWrittenBy(producer, run)
        : [partition]
      ).map((each) => forWrites(each, producer.acks)),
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
  const subscribers = clientHosts.filter(
    (host) => !reader?.isExternal && listHas(reader?.subscriptions?.get(host) ?? [], topicOf(partition.name)),
  );
  return {
    reader,
    producers,
    clientHosts,
    subscribers,
    partitions,
    coordinatorTopics: [...new Set(names.map(topicOf))],
    hosts,
  };
}

/** The parts of an interval in which none of these consumers was running. */
function unattended(
  consumers: readonly string[],
  fromUs: number,
  untilUs: number,
  { history }: Run,
): [number, number][] {
  const ends = [...history.all("process-down"), ...history.all("consumer-failed")];
  const gaps: [number, number][] = [];
  let sinceUs = fromUs;
  for (const { id, node, timeUs } of history.all("subscribe")) {
    if (!consumers.includes(node) || timeUs > untilUs) continue;
    if (timeUs > sinceUs) gaps.push([sinceUs, timeUs]);
    const endsUs = ends.flatMap((end) => (end.node === node && end.id > id ? end.timeUs : []));
    sinceUs = Math.max(sinceUs, Math.min(untilUs, ...endsUs));
  }
  return sinceUs < untilUs ? [...gaps, [sinceUs, untilUs]] : gaps;
}

/**
 * Kafka is to get over a server's stopping or crashing while that lasts. So it is with a group's member, as long as another
 * that subscribes to the topic is running. It owes nothing during any other fault on the way.
 */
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
  const span = (excuse: Excuse, start: Observation, from: number, until: number): Obstacle => ({
    excuse,
    fromUs: from,
    untilUs: until,
    needsRecovery: true,
    evidence: [start],
  });
  // A server that never comes back sets nobody back a second time.
  const edgesOf = (excuse: Excuse, start: Observation, endUs: number): Obstacle[] =>
    [start.timeUs, ...(endUs < run.history.endUs ? [endUs] : [])].map((timeUs) => span(excuse, start, timeUs, timeUs));
  const faults = [...faultsAmong(run, needs.hosts, fromUs, untilUs), ...actions];
  const spans = faults.flatMap(({ start, endUs }) => {
    const isCrash = CRASHES.includes(start.event.spec.do) && start.event.targets.every(isServer);
    // The cluster had got over the loss of such a broker before any client started.
    if (isFromTheStart(start.event)) return edgesOf("faults-in-force", start, endUs).slice(1);
    if (isCrash) return edgesOf("faults-in-force", start, endUs);
    const { spec, targets } = start.event;
    const isDeparture = CRASHES.includes(spec.do) && targets.every((host) => needs.reader?.members.includes(host));
    const heirs = isDeparture ? needs.subscribers.filter((host) => !targets.includes(host)) : [];
    if (heirs.length === 0) return [span("faults-in-force", start, start.timeUs, endUs)];
    // A worker may leave a transaction open, which only the brokers can end.
    const recoveryUs = needs.producers.length > 0 ? run.terms.recoveryUs : run.terms.groupRecoveryUs;
    return [
      ...edgesOf("faults-in-force", start, endUs).map((edge) => ({ ...edge, recoveryUs })),
      ...unattended(heirs, start.timeUs, endUs, run).map((times) => span("faults-in-force", start, ...times)),
    ];
  });
  const failures = run
    .once(failuresToStart)
    .filter(({ start }) => needs.hosts.has(start.node) && start.timeUs <= untilUs);
  const exits = failures.flatMap(({ start, endUs, excuse = "faults-in-force" }) => edgesOf(excuse, start, endUs));
  // A broker on a disk that has failed runs on until it next writes.
  const halts = run.history
    .all("log-directory-failed")
    .filter(({ node, event }) => !event.isFull && needs.hosts.has(node));
  // Without the quorum, a client is served as before until a broker fails. So a fault on the client alone is its own cause.
  const strikes = (isStruck: (host: string) => boolean): boolean =>
    faults.some(({ start }) => start.event.targets.some(isStruck));
  const needsQuorum =
    failures.length > 0 ||
    strikes((host) => host.startsWith("broker-")) ||
    !strikes((host) => needs.clientHosts.includes(host));
  const lacks = shortages(needs.partitions, [...needs.hosts], [...downtimesOf(faults), ...failures], untilUs, run).map(
    (each): Obstacle =>
      each.excuse === "quorum-lost" && !needsQuorum ? { ...each, excuse: "faults-in-force", evidence: [] } : each,
  );
  return [
    ...spans,
    ...exits,
    ...halts.map((halt) => span("faults-in-force", halt, halt.timeUs, halt.timeUs)),
    ...lacks,
  ];
}

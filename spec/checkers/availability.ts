// When Kafka owes a partition's clients service, and when it does not.

import type { SendError } from "../../model/producer/records.ts";
import { brokerHost } from "../../model/protocol/names.ts";
import type { History } from "../history/history.ts";
import { electable, type PartitionHistory } from "../history/partition-history.ts";
import { minIsrOf, type ProducerTerms, type ReaderTerms, type Terms } from "./terms.ts";
import type { Excuse } from "./violation.ts";

/** More than the header of a batch and of its one record, in any message format. */
const RECORD_OVERHEAD_BYTES = 100;

const REJECTIONS: readonly SendError[] = [
  "MESSAGE_TOO_LARGE",
  "RECORD_LIST_TOO_LARGE",
  "RecordTooLargeException",
  "SerializationException",
  "INVALID_RECORD",
];

export type Client = { readonly producer: string } | { readonly reader: string } | undefined;

export interface ClientTerms {
  readonly reader: ReaderTerms | undefined;
  readonly hosts: readonly string[];
  /** A producing application's own, or those of a group of workers. */
  readonly producers: readonly ProducerTerms[];
}

export function termsOfClient(client: Client, terms: Terms): ClientTerms {
  const reader = client && "reader" in client ? terms.readers.get(client.reader) : undefined;
  const hosts = client && "producer" in client ? [client.producer] : (reader?.members ?? []);
  return { reader, hosts, producers: hosts.flatMap((host) => terms.producers.get(host) ?? []) };
}

/** A reason in the config, or in lost disks, why this client need never be served. */
export function standingExcuse(
  history: History,
  terms: Terms,
  partition: PartitionHistory,
  client: Client,
): Excuse | undefined {
  const { reader, hosts, producers } = termsOfClient(client, terms);
  const own = history.milestones.filter(({ node }) => hosts.includes(node)).map(({ event }) => event);
  const written = producers.flatMap(({ topic, isWorker }) => (isWorker ? history.partitionsOf(topic) : [partition]));
  const coordinators = [reader, ...producers].flatMap(
    (each) => history.allPartitions.get(each?.coordinatorPartition ?? "") ?? [],
  );
  const needAllReplicas = [...(producers.some(({ acks }) => acks === -1) ? written : []), ...coordinators];
  if (needAllReplicas.some((each) => minIsrOf(each, terms) > each.assignment.length)) return "min-isr-above-replicas";
  if (hosts.some((host) => terms.rivals.includes(host))) return "shared-id";
  for (const event of own) {
    if (event.kind === "consumer-failed")
      return event.partition === undefined ? "refused-by-coordinator" : "no-reset-policy";
    if (event.kind === "exit" && /INVALID_TRANSACTION_TIMEOUT/.test(event.reason)) return "refused-by-coordinator";
  }
  if ([reader, ...producers].some((each) => each?.isTimeoutTooShort)) return "short-timeout";
  if (hosts.some((host) => REJECTIONS.some((error) => history.sendErrors.get(host)?.has(error))))
    return "rejected-records";
  if (producers.some(({ isBatchTooLarge }) => isBatchTooLarge)) return "rejected-records";
  if (reader !== undefined) {
    const writers = [...terms.producers.values()].filter(({ topic }) => reader.topics.includes(topic));
    if (writers.some(({ valueBytes }) => valueBytes + RECORD_OVERHEAD_BYTES > reader.maxFetchBytes))
      return "fetch-size";
  }
  return [partition, ...written, ...coordinators].some((each) => hasLostDisks(each, terms)) ? "disk-loss" : undefined;
}

/** With no fault at all, a client that is not served has its settings to blame. */
export function excuseOfCalmRun({ milestones }: History): Excuse | undefined {
  return milestones.some(({ event }) => event.kind === "fault-start") ? undefined : "settings";
}

function hasLostDisks(partition: PartitionHistory, terms: Terms): boolean {
  return new Set(partition.diskLosses.map(({ node }) => node)).size >= minIsrOf(partition, terms);
}

/** So many replicas of a partition must be running, one of them electable, for a client to be served. */
export interface Need {
  readonly partition: PartitionHistory;
  readonly replicas: number;
}

/**
 * Whether the interval holds a stretch, longer than recovery may take, in which no fault began or
 * ended, the only faults in force were brokers or a minority of controllers that had stopped or crashed, and the needs were met.
 */
export function hadTimeToRecover(
  history: History,
  terms: Terms,
  needs: readonly Need[],
  startUs: number,
  endUs: number,
): boolean {
  const inForce = new Map<number, { readonly isCrash: boolean; readonly targets: readonly string[] }>();
  let sinceUs = startUs;
  const isCalmUntil = (untilUs: number): boolean => {
    if (untilUs - sinceUs <= terms.recoveryUs || [...inForce.values()].some(({ isCrash }) => !isCrash)) return false;
    const down = [...inForce.values()].flatMap(({ targets }) => targets);
    const isUp = (brokerId: number): boolean => !down.includes(brokerHost(brokerId));
    if (
      terms.voters.length > 0 &&
      2 * terms.voters.filter((voter) => down.includes(voter)).length >= terms.voters.length
    )
      return false;
    return needs.every(({ partition, replicas }) => {
      const state = partition.states.findLast(
        ({ timeUs, event }) => timeUs <= untilUs && electable(event.state).length > 0,
      );
      return state && electable(state.event.state).some(isUp) && partition.assignment.filter(isUp).length >= replicas;
    });
  };
  for (const { event, timeUs } of history.milestones) {
    if (timeUs >= endUs) break;
    if (event.kind !== "fault-start" && event.kind !== "fault-end") continue;
    if (isCalmUntil(timeUs)) return true;
    sinceUs = Math.max(sinceUs, timeUs);
    const { index, spec, targets } = event;
    const isCrash =
      ["stop", "kill", "wipe"].includes(spec.do) &&
      targets.every((target) => target.startsWith("broker-") || terms.voters.includes(target));
    if (event.kind === "fault-end") inForce.delete(index);
    else if (targets.length > 0 && spec.do !== "disconnect" && spec.do !== "seek")
      inForce.set(index, { isCrash, targets });
  }
  return isCalmUntil(endUs);
}

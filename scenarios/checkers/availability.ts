// When Kafka owes a partition's clients service, and when it does not.

import { brokerHost } from "../../model/protocol/names.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { minIsrOf, type Terms } from "./terms.ts";
import type { Excuse } from "./violation.ts";

/** More than the header of a batch and of its one record, in any message format. */
const RECORD_OVERHEAD_BYTES = 100;

/** A reason in the config, or in lost disks, why this client need never be served. */
export function standingExcuse(
  history: History,
  terms: Terms,
  partition: PartitionHistory,
  client: string | undefined,
): Excuse | undefined {
  const producer = client === undefined ? undefined : terms.producers.get(client);
  const consumer = client === undefined ? undefined : terms.consumers.get(client);
  const minIsr = minIsrOf(partition, terms);
  if (producer?.acks === -1 && minIsr > partition.assignment.length) return "min-isr-above-replicas";
  if (
    client !== undefined &&
    history.milestones.some(({ event, node }) => event.kind === "consumer-failed" && node === client)
  ) {
    return "no-reset-policy";
  }
  if (consumer !== undefined) {
    const writers = [...terms.producers.values()].filter(({ topic }) => topic === consumer.topic);
    if (writers.some(({ valueBytes }) => valueBytes + RECORD_OVERHEAD_BYTES > consumer.maxFetchBytes))
      return "fetch-size";
    if (consumer.processingUs > 0) return "slow-consumer";
  }
  return new Set(partition.diskLosses.map(({ node }) => node)).size >= minIsr ? "disk-loss" : undefined;
}

/**
 * Whether the interval holds a stretch, longer than recovery may take, in which no fault began or
 * ended, the only faults in force were brokers that had stopped or crashed, and enough replicas
 * were running, one of them from the ISR.
 */
export function hadTimeToRecover(
  history: History,
  terms: Terms,
  partition: PartitionHistory,
  need: { readonly replicas: number; readonly startUs: number; readonly endUs: number },
): boolean {
  const inForce = new Map<number, { readonly isCrash: boolean; readonly targets: readonly string[] }>();
  let sinceUs = need.startUs;
  const isCalmUntil = (untilUs: number): boolean => {
    if (untilUs - sinceUs <= terms.recoveryUs || [...inForce.values()].some(({ isCrash }) => !isCrash)) return false;
    const isUp = (brokerId: number): boolean =>
      ![...inForce.values()].some(({ targets }) => targets.includes(brokerHost(brokerId)));
    const isr =
      partition.states.findLast(({ timeUs, event }) => timeUs <= untilUs && event.state.isr.length > 0)?.event.state
        .isr ?? [];
    return isr.some(isUp) && partition.assignment.filter(isUp).length >= need.replicas;
  };
  for (const { event, timeUs } of history.milestones) {
    if (timeUs >= need.endUs) break;
    if (event.kind !== "fault-start" && event.kind !== "fault-end") continue;
    if (isCalmUntil(timeUs)) return true;
    sinceUs = Math.max(sinceUs, timeUs);
    const { index, spec, targets } = event;
    const isCrash =
      ["stop", "kill", "wipe"].includes(spec.do) && targets.every((target) => target.startsWith("broker-"));
    if (event.kind === "fault-end") inForce.delete(index);
    else if (targets.length > 0 && spec.do !== "disconnect") inForce.set(index, { isCrash, targets });
  }
  return isCalmUntil(need.endUs);
}

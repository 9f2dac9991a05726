// What the settings that Kafka's promises depend on were at some time. A topic's own value comes first, then what is
// stored for the server, then what is stored for the cluster, and last the server's file.

import { brokerHost, topicOf, ZOOKEEPER_HOST } from "../../model/protocol/names.ts";
import { SECOND } from "../../sim/time.ts";
import type { EventOf, Observation } from "../history/events.ts";
import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { faultsAmong } from "./faults.ts";
import type { Run } from "./ruling.ts";
import type { ServerTerms } from "./terms.ts";

type Key = keyof ServerTerms;
type Change = Observation<EventOf<"config-changed" | "reinstalled">>;
type Known = Pick<Run, "history" | "terms">;

export interface Setting<Value> {
  readonly value: Value;
  /** The change that made it so, if it was not so from the start. */
  readonly change: Change | undefined;
}

/** With nothing in the way, every server has heard of a change within this long. */
const PROPAGATION_US = 2 * SECOND;

/** The changes of config that may bear on a partition, in order. */
export function changesTo({ name, creation }: PartitionHistory, history: History): Change[] {
  const stored = history
    .all("config-changed")
    .filter(
      ({ id, event: { resource } }) =>
        resource.type === "broker" || (resource.name === topicOf(name) && id > (creation?.id ?? 0)),
    );
  return [...stored, ...history.all("reinstalled")].sort((left, right) => left.id - right.id);
}

function settingOn<K extends Key>(
  key: K,
  partition: PartitionHistory,
  host: string,
  changes: readonly Change[],
  { terms }: Known,
): Setting<ServerTerms[K] | undefined> {
  const layers = new Map<string, Partial<Record<Key, unknown>> | undefined>([
    ["topic", partition.creation?.event.config],
    [host, undefined],
    ["cluster", undefined],
    ["file", terms.servers.get(host)],
  ]);
  const inForce = (): unknown =>
    Array.from(layers.values(), (layer) => layer?.[key]).find((each) => (each ?? null) !== null);
  let change: Change | undefined;
  for (const each of changes) {
    const { event, node } = each;
    const before = inForce();
    if (event.kind === "reinstalled") {
      if (node === host) layers.set("file", { ...layers.get("file"), ...event.config });
    } else {
      const { type, name } = event.resource;
      const layer = type === "topic" ? type : name === "" ? "cluster" : brokerHost(Number(name));
      if (layers.has(layer)) layers.set(layer, event.config);
    }
    if (inForce() !== before) change = each;
  }
  return { value: inForce() as ServerTerms[K] | undefined, change };
}

/** Every value that one of these hosts may have acted on between these times. One that a fault cut off may have kept an old one. */
function settingsBetween<K extends Key>(
  key: K,
  partition: PartitionHistory,
  hosts: readonly string[],
  fromUs: number,
  untilUs: number,
  run: Run,
): Setting<ServerTerms[K] | undefined>[] {
  const { terms, history } = run;
  const changes = changesTo(partition, history).filter(({ timeUs }) => timeUs <= untilUs);
  const path = new Set([...hosts, ...(terms.voters.length > 0 ? terms.voters : [ZOOKEEPER_HOST])]);
  const [fault] = changes.length === 0 ? [] : faultsAmong(run, path, fromUs - terms.recoveryUs, fromUs);
  const sinceUs = (fault?.start.timeUs ?? fromUs) - PROPAGATION_US;
  const settled = changes.findLastIndex(({ timeUs }) => timeUs < sinceUs) + 1;
  return hosts.flatMap((host) =>
    Array.from({ length: changes.length - settled + 1 }, (_, more) =>
      settingOn(key, partition, host, changes.slice(0, settled + more), run),
    ),
  );
}

/** How many replicas an acks=all write needed, if the strictest of the partition's brokers led it. */
export function minIsrAt(partition: PartitionHistory, timeUs: number, known: Known): Setting<number> {
  const replicas = partition.assignmentAt(timeUs);
  const hosts = replicas.map(brokerHost);
  const changes = changesTo(partition, known.history).filter(
    (each) => each.timeUs <= timeUs && (each.event.kind !== "reinstalled" || hosts.includes(each.node)),
  );
  const [{ value = 1, change } = {}] = replicas
    .map((id) => settingOn("min.insync.replicas", partition, brokerHost(id), changes, known))
    .sort((left, right) => (right.value ?? 1) - (left.value ?? 1));
  return { value: known.terms.strictMinIsr === "all" ? Math.min(value, replicas.length) : value, change };
}

/** The fewest replicas on which these leaders may have accepted an acks=all write between these times. */
export function leastMinIsr(
  partition: PartitionHistory,
  leaders: readonly string[],
  fromUs: number,
  untilUs: number,
  run: Run,
): number {
  const values = settingsBetween("min.insync.replicas", partition, leaders, fromUs, untilUs, run).map(
    ({ value }) => value ?? 1,
  );
  return Math.min(...values, ...(run.terms.strictMinIsr === "none" ? [] : [partition.replicationFactor]));
}

/** The setting by which some server could elect from outside the ISR at this time, if any could. */
export function uncleanElectionSetting(
  partition: PartitionHistory,
  timeUs: number,
  run: Run,
): Setting<unknown> | undefined {
  return [...run.terms.servers.keys()]
    .flatMap((host) => settingsBetween("unclean.leader.election.enable", partition, [host], timeUs, timeUs, run))
    .find(({ value }) => value);
}

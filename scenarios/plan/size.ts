import type { NewTopic } from "../../model/protocol/admin-messages.ts";
import { heapRoomBytes, USABLE_SHARE } from "../../sim/heap.ts";
import { LIMITS } from "../schema/limits.ts";
import { replicationFactorOf } from "./cluster-plan.ts";
import type { ConsumerPlan } from "./consumer-plan.ts";
import { type Cause, type Cost, costsOf, totalOf } from "./cost.ts";
import type { Plan } from "./plan.ts";
import type { ProducerPlan } from "./producer-plan.ts";
import type { Review } from "./review.ts";

/** How far off an estimate may be. */
const SPARE = 1.3;

export interface Sizes {
  readonly topics: readonly NewTopic[];
  readonly partitionCounts: ReadonlyMap<string, number>;
  readonly producers: readonly ProducerPlan[];
  readonly consumers: readonly ConsumerPlan[];
}

function sum(amounts: Iterable<number>): number {
  return [...amounts].reduce((total, amount) => total + amount, 0);
}

/** Refuses a scenario whose parts are each within bounds, but add up to too much. */
export function checkSize({ topics, partitionCounts, producers, consumers }: Sizes, review: Review): void {
  const isWithin = (field: string, what: string, total: number, limit: number): boolean => {
    if (total > limit) review.refuse([field], `${total} ${what} is past the limit of ${limit}`);
    return total <= limit;
  };
  isWithin("topics", "partitions", sum(partitionCounts.values()), LIMITS.partitions);
  const larger = producers.length > consumers.length ? "producers" : "consumers";
  if (!isWithin(larger, "clients", producers.length + consumers.length, LIMITS.clients)) return;

  // A group reads each record once, however many members it has.
  const readers = [
    ...new Map(consumers.map((each) => [`${each.config["group.id"] ?? ` ${each.name}`}`, each])).values(),
  ];
  const sentTo = new Map<string, number>();
  for (const { destinations, recordCount } of producers)
    for (const { topic } of destinations)
      sentTo.set(topic, (sentTo.get(topic) ?? 0) + recordCount / destinations.length);
  const known = new Map<string, number>();
  const recordsIn = (name: string): number => {
    if (!known.has(name)) {
      known.set(name, 0);
      const sent = sentTo.get(name) ?? 0;
      const copied = readers
        .filter(({ output }) => output?.topic === name)
        .flatMap((each) => each.topics.map(recordsIn));
      known.set(name, Math.round(sent) + sum(copied));
    }
    return known.get(name) ?? 0;
  };
  const copiesOf = ({ name, replicas }: NewTopic): number => recordsIn(name) * replicationFactorOf(replicas);

  if (
    !isWithin(
      "producers",
      "records (rate times duration)",
      sum(topics.map(({ name }) => recordsIn(name))),
      LIMITS.records,
    )
  )
    return;
  isWithin("producers", "copies (records times replicas)", sum(topics.map(copiesOf)), LIMITS.copies);
  isWithin(
    "consumers",
    "reads (records times consumers)",
    sum(readers.flatMap((each) => each.topics.map(recordsIn))),
    LIMITS.reads,
  );
}

/** The field that a refusal points to, what the cost goes on, and what lowers it. */
const ADVICE: Readonly<Record<Cause, readonly [field: string, what: string, lower: string]>> = {
  replicas: ["topics", "replicas", 'lower "partitions" or "replicas"'],
  brokers: ["brokers", "what each broker knows of the others and of every topic", "use fewer brokers or topics"],
  producers: ["producers", "each producer's state for each partition", 'use fewer producers, or lower "partitions"'],
  records: ["producers", "records", 'lower "rate" or "duration"'],
  readers: ["consumers", "each group's state for each partition", 'use fewer groups, or lower "partitions"'],
  commits: ["consumers", "offset commits", 'raise auto.commit.interval.ms, use fewer groups, or lower "duration"'],
  duration: ["duration", "heartbeats and empty fetches", 'lower "duration", or use fewer brokers or consumers'],
};

/** Refuses a scenario that would run out of heap, or of events. */
export function checkCost(plan: Plan, maxEvents: number, review: Review): void {
  const costs = costsOf(plan);
  const refuse = (measure: keyof Cost, problem: string, otherwise: string): void => {
    const [cause] = [...costs].reduce((most, each) => (each[1][measure] > most[1][measure] ? each : most));
    const [field, what, lower] = ADVICE[cause];
    review.refuse([field], `${problem}. The largest part is for ${what}, so ${lower}. Or ${otherwise}`);
  };
  const [heapBytes, events] = [totalOf(costs, "heapBytes"), totalOf(costs, "events")];
  const millions = (amount: number): number => Math.round(amount / 1e6);
  const heapMb = 1024 * Math.ceil((SPARE * heapBytes) / USABLE_SHARE / 2 ** 30);
  if (heapBytes > heapRoomBytes())
    refuse(
      "heapBytes",
      `the run would keep about ${millions(heapBytes)} MB, and Node's heap has room for ${millions(heapRoomBytes())} MB`,
      `set NODE_OPTIONS=--max-old-space-size=${heapMb}`,
    );
  else if (events > SPARE * maxEvents)
    refuse(
      "events",
      `the run would take about ${millions(events)} million events, and the limit is ${millions(maxEvents)} million`,
      'raise "maxEvents"',
    );
}

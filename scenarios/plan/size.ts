import type { NewTopic } from "../../model/admin/admin.ts";
import { LIMITS } from "../schema/limits.ts";
import type { ConsumerPlan, ProducerPlan } from "./client-plan.ts";
import type { Review } from "./review.ts";

export interface Sizes {
  readonly topics: readonly NewTopic[];
  readonly partitionCounts: ReadonlyMap<string, number>;
  readonly producers: readonly ProducerPlan[];
  readonly consumers: readonly ConsumerPlan[];
}

/** Refuses a scenario whose parts are each within bounds, but add up to too much. */
export function checkSize({ topics, partitionCounts, producers, consumers }: Sizes, review: Review): void {
  const check = (field: string, what: string, amounts: Iterable<number>, limit: number): boolean => {
    const total = [...amounts].reduce((sum, amount) => sum + amount, 0);
    if (total > limit) review.refuse([field], `${total} ${what} is past the limit of ${limit}`);
    return total <= limit;
  };
  const perRecord = (factor: (producer: ProducerPlan) => number): number[] =>
    producers.map((each) => each.recordCount * factor(each));
  const replicationFactor = ({ topic }: ProducerPlan): number => {
    const replicas = topics.find(({ name }) => name === topic)?.replicas ?? 1;
    return typeof replicas === "number" ? replicas : (replicas[0]?.length ?? 1);
  };
  const readers = ({ topic }: ProducerPlan): number => consumers.filter((consumer) => consumer.topic === topic).length;

  check("topics", "partitions", partitionCounts.values(), LIMITS.partitions);
  if (
    !check(
      producers.length > consumers.length ? "producers" : "consumers",
      "clients",
      [producers.length, consumers.length],
      LIMITS.clients,
    )
  )
    return;
  if (
    !check(
      "producers",
      "records (rate times duration)",
      perRecord(() => 1),
      LIMITS.records,
    )
  )
    return;

  check("producers", "copies (records times replicas)", perRecord(replicationFactor), LIMITS.copies);
  check("consumers", "reads (records times consumers)", perRecord(readers), LIMITS.reads);
}

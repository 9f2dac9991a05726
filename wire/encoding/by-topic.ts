// On the wire a partition is nested under its topic. In the model it goes by its full name, in a flat list.

import { indexOf, type TopicPartition, topicOf, topicPartition } from "../../model/protocol/names.ts";
import { groupBy } from "../../sim/collections.ts";
import { MalformedError } from "./bytes.ts";
import { array, int32, mapped, nullableArray, string, struct, type Type } from "./schema.ts";

type Indexed = { readonly partition: number };
type Named<Item> = Omit<Item, "partition"> & { readonly partition: TopicPartition };

function nameOf(topic: string, index: number): TopicPartition {
  if (index < 0) throw new MalformedError(`there is no partition ${index}`);
  return topicPartition(topic, index);
}

/** An item's `partition` field is its number on the wire, and its full name here. */
export function byTopic<Item extends Indexed>(item: Type<Item>): Type<readonly Named<Item>[]> {
  return mapped(
    array(struct({ topic: string, items: array<Indexed>(item) })),
    (topics) =>
      topics.flatMap(({ topic, items }) =>
        items.map((each) => ({ ...(each as Item), partition: nameOf(topic, each.partition) })),
      ),
    (items: readonly Named<Item>[]) =>
      Array.from(
        groupBy(items, ({ partition }) => topicOf(partition)),
        ([topic, own]) => ({ topic, items: own.map((each) => ({ ...each, partition: indexOf(each.partition) })) }),
      ),
  );
}

export const nullablePartitionNames: Type<readonly TopicPartition[] | null> = mapped(
  nullableArray(struct({ topic: string, indexes: array(int32) })),
  (topics) => topics?.flatMap(({ topic, indexes }) => indexes.map((index) => nameOf(topic, index))) ?? null,
  (names: readonly TopicPartition[] | null) =>
    names && Array.from(groupBy(names, topicOf), ([topic, own]) => ({ topic, indexes: own.map(indexOf) })),
);

export const partitionNames: Type<readonly TopicPartition[]> = mapped(
  nullablePartitionNames,
  (names) => names ?? [],
  (names) => names,
);

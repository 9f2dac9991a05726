// The lists of partitions that the group and the transaction requests have in common.

import type { ErrorName } from "../../model/protocol/errors.ts";
import type { CommittedOffset } from "../../model/protocol/group-messages.ts";
import { NO_EPOCH, type TopicPartition } from "../../model/protocol/names.ts";
import { byTopic } from "../encoding/by-topic.ts";
import { error, int32, int64, mapped, nullableString, since, struct, type Type } from "../encoding/schema.ts";

interface PartitionError {
  readonly partition: TopicPartition;
  readonly error: ErrorName;
}

export const partitionErrors: Type<readonly PartitionError[]> = byTopic(struct({ partition: int32, error }));

export function committedOffsets(firstVersionWithEpoch: number): Type<readonly CommittedOffset[]> {
  const metadata = mapped<string | null, string | undefined>(
    nullableString,
    (text) => text || undefined,
    (text) => text ?? null,
  );
  return byTopic(
    struct({ partition: int32, offset: int64, leaderEpoch: since(firstVersionWithEpoch, int32, NO_EPOCH), metadata }),
  ) as Type<readonly CommittedOffset[]>;
}

/** The model answers for a whole request at once. */
export function errorForEach(
  items: readonly { readonly partition: TopicPartition }[],
): (response: { readonly error: ErrorName }) => { readonly partitions: readonly PartitionError[] } {
  return (response) => ({ partitions: items.map(({ partition }) => ({ partition, error: response.error })) });
}

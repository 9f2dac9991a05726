// The bytes of records can go to disk. Each batch's header, and every topic, group and transaction, stay in Node's heap.

import type { Request } from "../../model/protocol/messages.ts";
import { isHeapNearlyFull } from "../../sim/heap.ts";
import { MalformedError } from "../../wire/encoding/bytes.ts";

const STORING_APIS: ReadonlySet<Request["api"]> = new Set([
  "Produce",
  "CreateTopics",
  "CreatePartitions",
  "OffsetCommit",
  "TxnOffsetCommit",
  "JoinGroup",
  "InitProducerId",
]);

/** Throws MalformedError, which closes the connection, for a request that would store more. Running out would lose every record. */
export function refuseIfHeapIsFull({ api }: Request): void {
  if (STORING_APIS.has(api) && isHeapNearlyFull())
    throw new MalformedError(
      "Node's heap is nearly full, so it stores nothing more. Delete a topic, or start with a larger --max-old-space-size in NODE_OPTIONS",
    );
}

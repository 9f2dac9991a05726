// Reads every partition from its leader over the network, as a consumer would, and reports what is there.

import { BrokerConnection } from "../../model/protocol/connection.ts";
import { EARLIEST_TIMESTAMP, LATEST_TIMESTAMP, type ListOffsetsResponse } from "../../model/protocol/messages.ts";
import { NO_BROKER, NO_EPOCH, type TopicPartition } from "../../model/protocol/names.ts";
import type { RecordBatch } from "../../model/protocol/records.ts";
import { groupBy } from "../../sim/collections.ts";
import { spawn, type Task } from "../../sim/task.ts";
import { MS, NEVER_US, SECOND } from "../../sim/time.ts";
import type { RunContext } from "../../spec/history/events.ts";
import type { Cluster } from "./cluster.ts";
import { type Steps, until } from "./steps.ts";

const FETCH_BYTES = 1_000_000;
const REQUEST_TIMEOUT_US = 120 * SECOND;
/** A leader can be changing just as it is read, so a partition gets a few tries. */
const ATTEMPTS = 3;

export function* readFinalLogs(cluster: Cluster): Steps {
  const { history, operator } = cluster;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const unread = [...history.partitions.values()].filter(({ finalLog }) => finalLog === undefined);
    if (unread.length === 0) return;
    if (attempt > 0) yield operator.nowUs + SECOND;
    let reading = 0;
    for (const [leader, led] of groupBy(unread, ({ state }) => state?.leader ?? NO_BROKER)) {
      if (leader === NO_BROKER) continue;
      reading++;
      spawn(
        readBroker(
          operator,
          leader,
          led.map(({ name }) => name),
          history.sends.transactions.length > 0,
        ),
        () => reading--,
      );
    }
    yield* until(operator, () => reading === 0, MS, NEVER_US);
  }
}

function* readBroker(
  context: RunContext,
  brokerId: number,
  partitions: readonly TopicPartition[],
  hasTransactions: boolean,
): Task {
  const connection = new BrokerConnection(context, brokerId, { requestTimeoutUs: REQUEST_TIMEOUT_US });
  const ask = (timestamp: -1 | -2): Task<ListOffsetsResponse | undefined> =>
    connection.call({
      api: "ListOffsets",
      replicaId: NO_BROKER,
      readCommitted: hasTransactions,
      partitions: partitions.map((partition) => ({ partition, currentLeaderEpoch: NO_EPOCH, timestamp })),
    });
  const starts = yield* ask(EARLIEST_TIMESTAMP);
  const stableEnds = hasTransactions ? yield* ask(LATEST_TIMESTAMP) : undefined;
  for (const [index, { partition, error, offset }] of starts?.partitions.entries() ?? []) {
    const stableEnd = stableEnds?.partitions[index];
    if (error === "NONE")
      yield* readPartition(
        context,
        connection,
        partition,
        offset,
        stableEnd?.error === "NONE" ? stableEnd.offset : undefined,
      );
  }
  connection.close();
}

function* readPartition(
  context: RunContext,
  connection: BrokerConnection,
  partition: TopicPartition,
  logStartOffset: number,
  lastStableOffset: number | undefined,
): Task {
  const batches: RecordBatch[] = [];
  for (let fetchOffset = logStartOffset, limitBytes = FETCH_BYTES; ; ) {
    const response = yield* connection.call({
      api: "Fetch",
      replicaId: NO_BROKER,
      replicaEpoch: NO_EPOCH,
      readCommitted: false,
      rackId: null,
      maxWaitMs: 0,
      minBytes: 0,
      maxBytes: limitBytes,
      sessionEpoch: 0,
      partitions: [
        {
          partition,
          fetchOffset,
          partitionMaxBytes: limitBytes,
          currentLeaderEpoch: NO_EPOCH,
          lastFetchedEpoch: NO_EPOCH,
        },
      ],
      forgottenPartitions: [],
    });
    const result = response?.partitions[0];
    if (result?.error !== "NONE") return;
    for (const batch of result.batches) batches.push(batch);
    fetchOffset = (batches.at(-1)?.lastOffset ?? fetchOffset - 1) + 1;
    if (fetchOffset >= result.highWatermark || (result.batches.length === 0 && limitBytes > FETCH_BYTES)) {
      const { highWatermark } = result;
      context.emit({
        kind: "final-log",
        partition,
        brokerId: connection.brokerId,
        logStartOffset,
        highWatermark,
        lastStableOffset,
        batches,
      });
      return;
    }
    // An old broker sends nothing if the first record is over the limit.
    if (result.batches.length === 0) limitBytes = Number.MAX_SAFE_INTEGER;
  }
}

// The few fields of a message that its arrow and its sentence show.

import type { ErrorName } from "../../model/protocol/errors.ts";
import { isInternal } from "../../model/protocol/names.ts";
import type { RecordBatch } from "../../model/protocol/records.ts";
import type { Watch, ZkOp } from "../../model/zookeeper/messages.ts";
import type { MessageEntry } from "../../sim/trace.ts";
import type { Cells } from "./row-writer.ts";

/** What any API may say of one partition. */
interface PartitionFields {
  readonly partition?: string;
  readonly error?: ErrorName;
  readonly batch?: RecordBatch;
  readonly batches?: readonly RecordBatch[];
  readonly fetchOffset?: number;
  readonly baseOffset?: number;
  readonly endOffset?: number;
  readonly offset?: number;
  readonly highWatermark?: number;
  readonly leaderEpoch?: number;
}

interface MessageFields {
  readonly api: string;
  readonly version?: number;
  readonly error?: ErrorName;
  readonly partitions?: readonly PartitionFields[];
  readonly partitionStates?: readonly PartitionFields[];
  readonly ops?: readonly ZkOp[];
  readonly watch?: Watch;
}

export function messageCells({ message, from, timeUs, sentUs }: MessageEntry): Cells {
  const { api, version, error, partitions, partitionStates, ops, watch } = message as MessageFields;
  const parts = api === "ElectLeaders" ? undefined : (partitions ?? partitionStates);
  const part = parts?.find(({ partition }) => partition !== undefined && !isInternal(partition)) ?? parts?.[0];
  return {
    peer: from,
    partition: part?.partition,
    name: ops?.[0] ? `${api} ${opText(ops[0])}` : watch ? `${api} ${watch.path}` : api,
    error: error === undefined || error === "NONE" ? part?.error : error,
    offset: part?.fetchOffset ?? part?.baseOffset ?? part?.endOffset ?? part?.offset ?? part?.highWatermark,
    value: part?.batch?.records.length ?? part?.batches?.reduce((total, { records }) => total + records.length, 0),
    epoch: part?.leaderEpoch,
    spanUs: timeUs - sentUs,
    version,
  };
}

/** The last write of a multi is its purpose. Those before it are checks. */
function opText(op: ZkOp): string {
  const main = op.op === "multi" ? op.writes.at(-1) : op;
  return `${main?.op} ${main?.path}`;
}

// What each node takes the leader and the ISR of a partition to be, beside what is on record.

import { NO_EPOCH } from "../../model/protocol/names.ts";
import { isrText } from "../../report/words/phrases.ts";
import type { Partition } from "./partition.ts";
import { isBroker, naturally, type Run } from "./run.ts";

export interface Belief {
  readonly node: string;
  /** Set in place of the rest if it has no view. */
  readonly absence?: "down" | "gone" | "not told";
  readonly leader?: number;
  readonly leaderEpoch?: number | undefined;
  readonly isr?: string | undefined;
  readonly isLeaderStale?: boolean;
  readonly isEpochStale?: boolean;
  readonly isIsrStale?: boolean;
}

/** A replica acts on its role, and a leader on its own ISR. For the rest, a node has only the metadata that it last got. */
export function beliefsAt(run: Run, partition: Partition, row: number): Belief[] {
  const truth = partition.state.at(row);
  const members = (isr: string): string => String(isr.match(/\d+/g)?.sort() ?? "");
  const nodes = [...new Set([...partition.replicas.keys(), ...partition.told.keys()])].filter((node) =>
    run.isUp.has(node),
  );
  return nodes
    .sort((left, right) => Number(isBroker(right)) - Number(isBroker(left)) || naturally(left, right))
    .map((node): Belief => {
      if (run.isUp.get(node)?.at(row) === false) return { node, absence: run.absenceOf(node, row) ?? "down" };
      const replica = partition.replicas.get(node);
      const role = replica?.role.at(row);
      const told = partition.told.get(node)?.at(row);
      if (role === undefined && told === undefined) return { node, absence: "not told" };
      const leader = role?.leader ?? run.cell("value", told as number);
      // A client acts on the leader alone.
      const leaderEpoch = isBroker(node) ? (role?.leaderEpoch ?? run.cell("epoch", told as number)) : NO_EPOCH;
      const toldIsr = told === undefined || !isBroker(node) ? undefined : run.text("name", told);
      const isr = role?.isLeader ? replica?.ownIsr.at(row) : toldIsr;
      return {
        node,
        leader,
        leaderEpoch: leaderEpoch === NO_EPOCH ? undefined : leaderEpoch,
        isr,
        isLeaderStale: leader !== truth?.leader,
        isEpochStale: leaderEpoch !== NO_EPOCH && leaderEpoch !== truth?.leaderEpoch,
        isIsrStale: isr !== undefined && members(isr) !== members(isrText(truth?.isr ?? [])),
      };
    });
}

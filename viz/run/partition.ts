import type { LeaderAndIsr } from "../../model/protocol/control-messages.ts";
import { brokerHost } from "../../model/protocol/names.ts";
import { getOrCreate } from "../../sim/collections.ts";
import type { Rows } from "../recording/rows.ts";
import { Replica } from "./replica.ts";
import { Series } from "./series.ts";

/** All that happened to one partition, by row. */
export class Partition {
  /** The state on record, in ZooKeeper or in the metadata log. */
  readonly state = new Series<LeaderAndIsr>();
  readonly replicas = new Map<string, Replica>();
  /** For each node, the `Told` row of the metadata that its process last got. */
  readonly told = new Map<string, Series<number | undefined>>();
  /** Each group's committed offset, and each consumer's position. */
  readonly commits = new Map<string, Series<number | undefined>>();
  readonly positions = new Map<string, Series<number>>();
  /** The results of its sends, and its reads. */
  readonly resultRows: number[] = [];
  readonly readRows: number[] = [];

  constructor(
    readonly name: string,
    private readonly rows: Rows,
  ) {}

  replica(node: string): Replica {
    return this.replicas.get(node) ?? getOrCreate(this.replicas, node, () => new Replica(node, this.rows));
  }

  replicasAt(row: number): Replica[] {
    return [...this.replicas.values()].filter(({ exists }) => exists.at(row));
  }

  /** The replica of the leader on record. */
  leaderAt(row: number): Replica | undefined {
    const state = this.state.at(row);
    return state && this.replicas.get(brokerHost(state.leader));
  }
}

export function seriesIn<T>(map: Map<string, Series<T>>, name: string): Series<T> {
  return map.get(name) ?? getOrCreate(map, name, () => new Series<T>());
}

// Each group's generations and rebalances, and the owner of each of its partitions.

import { getOrCreate } from "../../sim/collections.ts";
import { seriesIn } from "../run/partition.ts";
import { naturally, type Run } from "../run/run.ts";
import { Series } from "../run/series.ts";
import { type Appearance, bandsOf, type Lane } from "./lane.ts";

/** A group with more partitions than this shows the first so many, and the chosen one. */
const MAX_PARTITIONS = 12;

class Group {
  readonly phase = new Series<Appearance>();
  readonly owners = new Map<string, Series<string | undefined>>();

  release(row: number, member?: string): void {
    for (const owner of this.owners.values())
      if (member === undefined || owner.latest === member) owner.set(row, undefined);
  }
}

export function groupLanes(run: Run, chosenPartition: string): Lane[] {
  const members = [...run.groupOf.keys()].sort(naturally);
  return [...groupsOf(run)].flatMap(([name, { phase, owners }]) => {
    const shown = [...owners]
      .sort(([left], [right]) => naturally(left, right))
      .filter(([partition], index) => index < MAX_PARTITIONS || partition === chosenPartition);
    const detail = shown.length < owners.size ? `${shown.length} of ${owners.size} shown` : "group";
    const ownerLanes = shown.map(([partition, owner]): Lane => {
      const bands = bandsOf(run, owner.rows, (row) => {
        const member = owner.at(row);
        return member === undefined ? undefined : { look: "in-sync", hue: members.indexOf(member), labels: [member] };
      });
      return { name: partition, tracks: [{ isThin: true, bands }] };
    });
    const bands = bandsOf(run, phase.rows, (row) => phase.at(row));
    return [{ name, detail, tracks: [{ isThin: false, bands }] }, ...ownerLanes];
  });
}

function groupsOf(run: Run): Map<string, Group> {
  const groups = new Map<string, Group>();
  const group = (name: string): Group => getOrCreate(groups, name, () => new Group());
  for (const { row, event } of run.recording.milestones) {
    const node = run.text("node", row);
    if (event.kind === "rebalance-start") {
      group(event.group).phase.set(row, { look: "fault", labels: [`rebalancing: ${event.reason}`, "rebalancing"] });
    } else if (event.kind === "group-stable") {
      const own = group(event.group);
      own.phase.set(row, { look: "busy", labels: [`generation ${event.generation}`, `g${event.generation}`] });
      own.release(row);
      for (const { clientId, partitions } of event.members)
        for (const partition of partitions) seriesIn(own.owners, partition).set(row, clientId);
    } else if (event.kind === "member-removed") {
      group(event.group).release(row, event.clientId);
    } else if (run.groupOf.has(node)) {
      // A group in ZooKeeper has no coordinator and no generations: a member owns what it takes up.
      const own = group(run.groupOf.get(node) as string);
      if (own.phase.latest !== undefined) continue;
      if (event.kind === "position") seriesIn(own.owners, event.partition).set(row, node);
      if (event.kind === "process-down") own.release(row, node);
    }
  }
  return groups;
}

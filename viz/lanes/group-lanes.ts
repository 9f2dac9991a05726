// Each group's generations and rebalances, and the owner of each of its partitions.

import type { GroupStableEvent } from "../../model/protocol/events.ts";
import { OFFSETS_TOPIC, topicOf } from "../../model/protocol/names.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { seriesIn } from "../run/partition.ts";
import { isBroker, naturally, type Run } from "../run/run.ts";
import { Series } from "../run/series.ts";
import { type Appearance, bandsOf, type Lane } from "./lane.ts";

/** A group with more partitions than this shows the first so many, and the chosen one. */
const MAX_PARTITIONS = 8;

class Group {
  readonly phase = new Series<Appearance>();
  readonly owners = new Map<string, Series<string | undefined>>();
  /** Its partition of the offsets topic, and the broker that last loaded that. Known after its first failover. */
  home: string | undefined = undefined;
  coordinator: string | undefined = undefined;
  generation: GroupStableEvent | undefined = undefined;

  enter(row: number, event: GroupStableEvent): void {
    this.generation = event;
    this.phase.set(row, { look: "busy", labels: [`generation ${event.generation}`, `g${event.generation}`] });
    this.release(row);
    for (const { clientId, partitions } of event.members)
      for (const partition of partitions) seriesIn(this.owners, partition).set(row, clientId);
  }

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
    const detail = shown.length < owners.size ? `${shown.length} of ${owners.size}` : "group";
    const ownerLanes = shown.map(([partition, owner]): Lane => {
      const bands = bandsOf(run, owner.rows, (row) => {
        const member = owner.at(row);
        return member === undefined ? undefined : { look: "in-sync", hue: members.indexOf(member), labels: [member] };
      });
      return { name: partition, tracks: [{ isThin: true, bands }] };
    });
    const bands = bandsOf(run, phase.rows, (row) => phase.at(row));
    return [{ name, details: [detail], tracks: [{ isThin: false, bands }] }, ...ownerLanes];
  });
}

function groupsOf(run: Run): Map<string, Group> {
  const groups = new Map<string, Group>();
  for (const { row, event } of run.recording.milestones) {
    const node = run.text("node", row);
    if (event.kind === "coordinator-loaded" && topicOf(event.partition) === OFFSETS_TOPIC) {
      for (const [name, group] of groups) {
        const isFound = event.keys.includes(name);
        if (isFound) group.home = event.partition;
        if (group.home === event.partition) group.coordinator = node;
        // A new coordinator has only the log, so a rebalance that was under way is forgotten.
        if (isFound && group.generation !== undefined) group.enter(row, group.generation);
      }
    }
    const name = "group" in event ? event.group : run.groupOf.get(node);
    if (name === undefined || name === null) continue;
    const group = getOrCreate(groups, name, () => new Group());
    // What a deposed coordinator does reaches no member.
    if (isBroker(node) && node !== (group.coordinator ?? node)) continue;
    if (event.kind === "rebalance-start") {
      group.phase.set(row, { look: "fault", labels: [`rebalancing: ${event.reason}`, "rebalancing"] });
    } else if (event.kind === "group-stable") {
      group.enter(row, event);
    } else if (event.kind === "member-removed") {
      group.release(row, event.clientId);
    } else if (group.phase.latest === undefined) {
      // A group in ZooKeeper has no coordinator and no generations: a member owns what it takes up.
      if (event.kind === "position") seriesIn(group.owners, event.partition).set(row, node);
      if (event.kind === "process-down") group.release(row, node);
    }
  }
  return groups;
}

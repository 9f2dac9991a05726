// What each node believes about leaders and ISRs, worked out from the messages that reached it.

import type { LeaderAndIsr, PartitionState } from "../../model/protocol/control-messages.ts";
import type { PartitionStateEvent } from "../../model/protocol/events.ts";
import type { Request, Response } from "../../model/protocol/messages.ts";
import { brokerHost } from "../../model/protocol/names.ts";
import type { ZkResponse } from "../../model/zookeeper/messages.ts";
import { isrText } from "../../report/words/phrases.ts";
import { getOrCreate, sameItems } from "../../sim/collections.ts";
import type { EventEntry, MessageEntry } from "../../sim/trace.ts";
import type { RunEvent } from "../../spec/history/events.ts";
import type { Place, RowWriter } from "./row-writer.ts";
import { Kind, NONE } from "./rows.ts";

/** What is known of one running process, by partition. */
class Knowledge {
  readonly told = new Map<string, string>();
  /** The ISR that came with each leadership, by partition and epoch. */
  readonly offers = new Map<string, readonly number[]>();
  /** The ISR changes that it has made in ZooKeeper as leader, and not yet heard back about. */
  readonly writes = new Map<string, PartitionStateEvent>();
}

export class BeliefWriter {
  private readonly nodes = new Map<string, Knowledge>();
  /** An UpdateMetadata request counts only once its step has ended without a refusal. */
  private update: { readonly entry: MessageEntry; readonly states: readonly PartitionState[] } | undefined = undefined;

  constructor(private readonly rows: RowWriter) {}

  endStep(): void {
    if (this.update === undefined) return;
    const { entry, states } = this.update;
    this.update = undefined;
    for (const { partition, leader, leaderEpoch, isr } of states) this.tell(entry, partition, leader, leaderEpoch, isr);
  }

  addMessage(entry: MessageEntry): void {
    if (entry.direction === "request") this.addRequest(entry, entry.message as Request);
    else this.addResponse(entry, entry.message as Response | ZkResponse);
  }

  addEvent(entry: EventEntry<RunEvent>): void {
    const { event, node } = entry;
    if (event.kind === "process-down") this.nodes.delete(node);
    else if (event.kind === "control-refused" && event.api === "UpdateMetadata") this.update = undefined;
    else if (event.kind === "metadata-applied") this.addApplied(entry, event.states);
    else if (event.kind === "become-leader")
      this.setOwnIsr(entry, event.partition, this.of(node).offers.get(`${event.partition} ${event.leaderEpoch}`) ?? []);
    else if (event.kind === "partition-state" && isLeadersOwn(event))
      this.of(event.writer).writes.set(event.partition, event);
  }

  private addApplied(place: Place, states: readonly PartitionState[]): void {
    for (const { partition, leader, leaderEpoch, isr } of states) {
      this.tell(place, partition, leader, leaderEpoch, isr);
      this.of(place.node).offers.set(`${partition} ${leaderEpoch}`, isr);
      if (brokerHost(leader) === place.node) this.setOwnIsr(place, partition, isr);
    }
  }

  private addRequest(entry: MessageEntry, request: Request): void {
    if (request.api === "UpdateMetadata") this.update = { entry, states: request.partitionStates };
    if (request.api !== "LeaderAndIsr") return;
    for (const { partition, leaderEpoch, isr } of request.partitionStates)
      this.of(entry.node).offers.set(`${partition} ${leaderEpoch}`, isr);
  }

  private addResponse(entry: MessageEntry, response: Response | ZkResponse): void {
    if (response.api === "Metadata") {
      for (const { partition, leaderId, leaderEpoch, isrNodes } of response.topics.flatMap((each) => each.partitions))
        this.tell(entry, partition, leaderId, leaderEpoch, isrNodes);
    } else if (response.api === "AlterIsr") {
      for (const { partition, state } of response.partitions) if (state) this.setOwnIsr(entry, partition, state.isr);
    } else if (response.api === "Produce" || response.api === "Fetch") {
      for (const { partition, currentLeader } of entry.node.startsWith("broker-") ? [] : response.partitions)
        if (currentLeader) this.tell(entry, partition, currentLeader.leaderId, currentLeader.leaderEpoch, []);
    } else if (response.api === "ZkRequest") {
      const { writes } = this.of(entry.node);
      for (const { partition, partitionEpoch, state } of writes.values()) {
        const isAnswered = response.results.some(
          ({ node }) =>
            node?.version === partitionEpoch && sameItems((node.data as LeaderAndIsr)?.isr ?? [], state.isr),
        );
        if (!isAnswered) continue;
        writes.delete(partition);
        this.setOwnIsr(entry, partition, state.isr);
      }
    }
  }

  private of(node: string): Knowledge {
    return getOrCreate(this.nodes, node, () => new Knowledge());
  }

  private tell(place: Place, partition: string, leader: number, epoch: number, isr: readonly number[]): void {
    const { told } = this.of(place.node);
    const news = `${leader} ${epoch} ${isr}`;
    if (told.get(partition) === news) return;
    told.set(partition, news);
    this.rows.add(Kind.Told, place, NONE, { partition, value: leader, epoch, name: isrText(isr) });
  }

  private setOwnIsr(place: Place, partition: string, isr: readonly number[]): void {
    this.rows.add(Kind.OwnIsr, place, NONE, { partition, name: isrText(isr) });
  }
}

/** The controller raises the leader epoch with each change of its own. */
function isLeadersOwn({ state, previous, writer }: PartitionStateEvent): boolean {
  return writer === brokerHost(state.leader) && state.leaderEpoch === previous?.leaderEpoch;
}

// With KIP-497, a leader asks the controller to change the ISR, one change per partition at a time.
// An addition holds the high watermark back as soon as it is asked for; a removal frees it only
// once it is confirmed. Follows AlterIsrManager, later AlterPartitionManager.

import { assert } from "../../sim/assert.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { spawn } from "../../sim/task.ts";
import { MS, msToUs, NEVER_US } from "../../sim/time.ts";
import type { AlterIsrPartitionResponse, AlterIsrResponse, IsrProposal } from "../protocol/control-messages.ts";
import { ControllerLink } from "../protocol/controller-link.ts";
import { CONTROLLER_PORT, NO_EPOCH, type TopicPartition } from "../protocol/names.ts";
import type { HostedPartitions } from "./hosted-partitions.ts";
import { assertMayPropose } from "./leader-invariants.ts";
import type { IsrWriter, Partition } from "./partition.ts";

const RETRY_US = 50 * MS;

function assertIsPending(partition: Partition, proposal: IsrProposal): void {
  assert(partition.proposedIsr === proposal.newIsr, "a leader does not wait for the ISR that it asks for");
  assert(proposal.leaderEpoch === partition.leaderEpoch, "an ISR change is of another leader epoch");
  assert(proposal.partitionEpoch === partition.partitionEpoch, "an ISR change is of another partition epoch");
}

/** KIP-903: the controller can tell that a follower has restarted only if it is told which process fetched. */
function assertNamesFetchers(partition: Partition, proposal: IsrProposal): void {
  for (const { brokerId, brokerEpoch } of partition.followers) {
    const index = proposal.newIsr.indexOf(brokerId);
    if (index >= 0 && !partition.isr.includes(brokerId))
      assert(proposal.brokerEpochs?.[index] === brokerEpoch, "an ISR expansion does not name the process that fetched");
  }
}

/** The leader has just taken in the answer to its pending proposal. */
function assertAnswered(
  partition: Partition,
  proposal: IsrProposal,
  { error, state }: AlterIsrPartitionResponse,
): void {
  const { isr, proposedIsr, partitionEpoch } = partition;
  if (state === undefined) {
    assert(partitionEpoch === proposal.partitionEpoch, "a refused ISR change took effect");
    if (error === "INELIGIBLE_REPLICA") assert(proposedIsr === undefined, "a leader waits for an ineligible replica");
    else assert(proposedIsr === proposal.newIsr, "a leader gave up an ISR change that may have been made");
  } else if (state.leaderEpoch !== proposal.leaderEpoch || state.partitionEpoch < proposal.partitionEpoch) {
    assert(partitionEpoch === proposal.partitionEpoch, "a leader took its ISR from an answer about another epoch");
  } else {
    assert(isr === state.isr && partitionEpoch === state.partitionEpoch, "a leader did not take up its new ISR");
    assert(proposedIsr !== proposal.newIsr, "a leader waits for an ISR change that has been made");
  }
}

interface IsrChange {
  readonly partition: Partition;
  readonly proposal: IsrProposal;
}

/** New state from the controller ends the wait for a change, though the controller may yet make it. */
function isAwaited({ partition, proposal }: IsrChange): boolean {
  return partition.proposedIsr === proposal.newIsr;
}

export class AlterIsrWriter implements IsrWriter {
  /** The changes that have yet to be answered, whether or not they have been sent. */
  private readonly pending = new Map<TopicPartition, IsrChange>();
  private readonly link: ControllerLink;
  private readonly retry: Timer;
  private isInFlight = false;
  private heldUntilUs = 0;

  constructor(
    private readonly hosted: HostedPartitions,
    findController: () => number,
  ) {
    const { context, config, switches } = hosted.environment;
    this.retry = context.timer(() => this.send());
    this.link = new ControllerLink(context, findController, {
      requestTimeoutUs: msToUs(config["controller.socket.timeout.ms"]),
      port: switches.kraft ? CONTROLLER_PORT : undefined,
    });
  }

  propose(partition: Partition, isr: readonly number[]): void {
    const { context, switches, brokerId } = this.hosted.environment;
    assertMayPropose(partition, isr, this.hosted);
    const { name, leaderEpoch, partitionEpoch } = partition;
    if (switches.isrChangeOutlivesNewState && this.pending.has(name)) return;
    const epochOf = (id: number): number =>
      id === brokerId ? this.hosted.brokerEpoch() : (partition.follower(id)?.brokerEpoch ?? NO_EPOCH);
    const brokerEpochs = switches.brokerEpochInIsrChange ? isr.map(epochOf) : undefined;
    partition.setIsr(partition.isr, isr);
    const topicId = switches.isrChangeNamesTopicId ? partition.topicId : undefined;
    const proposal = { partition: name, topicId, leaderEpoch, newIsr: isr, brokerEpochs, partitionEpoch };
    this.pending.set(name, { partition, proposal });
    if (switches.brokerEpochInIsrChange) assertNamesFetchers(partition, proposal);
    if (context.buggify("late-isr-change") && this.heldUntilUs <= context.nowUs)
      this.heldUntilUs = context.nowUs + context.random("late ISR changes").below(RETRY_US);
    this.retry.setNoLaterThan(context.nowUs);
  }

  private send(): void {
    const { hosted } = this;
    if (!hosted.environment.switches.isrChangeOutlivesNewState)
      for (const [name, change] of this.pending) if (!isAwaited(change)) this.pending.delete(name);
    if (this.pending.size === 0 || hosted.isShuttingDown || this.isInFlight) return;
    if (hosted.environment.context.nowUs < this.heldUntilUs) {
      this.retry.setAt(this.heldUntilUs);
      return;
    }
    const sent = [...this.pending.values()];
    for (const { partition, proposal } of sent.filter(isAwaited)) assertIsPending(partition, proposal);
    const request = {
      api: "AlterIsr",
      brokerId: hosted.environment.brokerId,
      brokerEpoch: hosted.brokerEpoch(),
      partitions: sent.map(({ proposal }) => proposal),
    } as const;
    this.isInFlight = true;
    spawn(this.link.call(request, NEVER_US), (response) => this.receive(sent, response));
  }

  private receive(sent: readonly IsrChange[], response: AlterIsrResponse | undefined): void {
    const awaited = sent.filter(isAwaited);
    this.isInFlight = false;
    const answers = new Map(response?.partitions.map((answer) => [answer.partition, answer]));
    for (const change of sent) {
      const { partition, proposal } = change;
      const answer = answers.get(partition.name);
      if (answer === undefined) partition.log.probe("isr-change-unanswered");
      else if (!isAwaited(change)) partition.log.probe("isr-answer-after-new-state");
      if (answer !== undefined && this.pending.get(partition.name) === change) this.pending.delete(partition.name);
      if (answer === undefined || !isAwaited(change)) continue;
      assertIsPending(partition, proposal);
      this.apply(partition, proposal, answer);
      assertAnswered(partition, proposal, answer);
    }
    for (const { partition, proposal } of awaited) {
      if (answers.has(partition.name)) continue;
      assertIsPending(partition, proposal);
      assert(this.pending.has(partition.name), "an unanswered ISR change will not be sent again");
    }
    this.retry.setIn(response?.error === "NONE" ? 0 : RETRY_US);
  }

  /** A refused change stays proposed until the controller sends new state, since it may have been made after all. */
  private apply(partition: Partition, proposal: IsrProposal, { error, state }: AlterIsrPartitionResponse): void {
    if (state === undefined) {
      const { newIsr: isr, partitionEpoch } = proposal;
      this.hosted.environment.context.emit({
        kind: "isr-update-failed",
        partition: partition.name,
        isr,
        partitionEpoch,
        error,
      });
      if (error !== "INELIGIBLE_REPLICA") return;
      partition.log.probe("isr-expansion-withdrawn");
      partition.setIsr(partition.isr, undefined);
    } else if (state.leaderEpoch === partition.leaderEpoch && state.partitionEpoch >= partition.partitionEpoch) {
      partition.partitionEpoch = state.partitionEpoch;
      partition.setIsr(state.isr, undefined);
      if (this.hosted.environment.switches.hwRecheckOnIsrCommit) partition.raiseHighWatermark();
    }
  }
}

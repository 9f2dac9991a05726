// What must hold of a leader as it takes its role, appends, commits and changes its ISR. Each rule is stated in terms of
// the state alone, apart from the code that enforces it, and only on the releases that have it. A breach is a bug in the simulator.

import { assert, present } from "../../sim/assert.ts";
import { msToUs } from "../../sim/time.ts";
import type { PartitionState } from "../protocol/control-messages.ts";
import { NO_EPOCH, NO_OFFSET } from "../protocol/names.ts";
import type { BrokerEnvironment } from "./environment.ts";
import type { FollowerProgress } from "./follower-progress.ts";
import type { HostedPartitions } from "./hosted-partitions.ts";
import type { Partition } from "./partition.ts";

/** Whether so many replicas in sync are enough for an acks=all write. */
export function meetsMinIsr(count: number, { log, followers }: Partition, { switches }: BrokerEnvironment): boolean {
  return count >= log.config.minInsyncReplicas || (switches.strictMinIsrHw && count > followers.length);
}

export function assertMayAdopt(partition: Partition, state: PartitionState, { brokerId }: BrokerEnvironment): void {
  assert(!partition.deleted, "a deleted replica was given a role");
  assert(!partition.isLocked, "a role changed while the ISR was being written");
  assert(state.replicas.includes(brokerId), "a broker took a role in a partition that it is not assigned");
  assert(state.leaderEpoch >= partition.leaderEpoch, "a replica's leader epoch fell");
  if (state.leaderEpoch > partition.leaderEpoch) return;
  assert(state.leader === partition.leaderId, "a leader epoch had two leaders");
  assert(state.partitionEpoch >= partition.partitionEpoch, "a replica's partition epoch fell");
}

/** The leader has just begun an epoch. `ledEpoch` is the one that it led until now, or NO_EPOCH. */
export function assertEpochBegun(partition: Partition, ledEpoch: number, environment: BrokerEnvironment): void {
  const { log, isr } = partition;
  const { switches, context } = environment;
  assert(partition.epochStartOffset === log.logEndOffset, "a leader's epoch does not start at the end of its log");
  assert(partition.proposedIsr === undefined, "an ISR change outlived its leader epoch");
  assert(
    !switches.epochCachedOnElection || log.epochs.latestEpoch === partition.leaderEpoch,
    "a leader's epoch is not in its cache",
  );
  const hasLedThroughout =
    ledEpoch !== NO_EPOCH && (!switches.skippedEpochResetsFollowers || ledEpoch === partition.leaderEpoch - 1);
  for (const { brokerId, logEndOffset, brokerEpoch, lastCaughtUpUs } of partition.followers) {
    assert(hasLedThroughout || logEndOffset === NO_OFFSET, "a new leader trusts a follower's earlier position");
    assert(hasLedThroughout || brokerEpoch === undefined, "a new leader trusts a follower's earlier broker epoch");
    assert(
      isr.includes(brokerId) === (lastCaughtUpUs === context.awakeUs),
      "a new epoch did not start the lag clocks of just the followers in sync",
    );
  }
}

/** The partition has just taken this state from the controller. */
export function assertAdopted(partition: Partition, state: PartitionState, { brokerId }: BrokerEnvironment): void {
  const { isLeader, isr, followers } = partition;
  assert(
    partition.leaderId === state.leader && isLeader === (state.leader === brokerId),
    "a replica has another role than it was given",
  );
  assert(partition.leaderEpoch === state.leaderEpoch, "a replica did not take up its new leader epoch");
  assert(partition.partitionEpoch === state.partitionEpoch, "a replica did not take up its new partition epoch");
  if (!isLeader) return;
  assert(
    isr.length === state.isr.length && state.isr.every((id) => isr.includes(id)),
    "a leader has another ISR than it was given",
  );
  assert(
    followers.length === state.replicas.length - 1 && followers.every((each) => state.replicas.includes(each.brokerId)),
    "a leader's followers are not the other replicas",
  );
}

/** The leader is about to raise its high watermark to this offset. */
export function assertMayCommit(partition: Partition, offset: number, environment: BrokerEnvironment): void {
  const { isr, proposedIsr, log } = partition;
  assert(!partition.isLocked, "records were committed while the ISR was being written");
  assert(offset > log.highWatermark, "a leader's high watermark fell");
  assert(
    !environment.switches.strictMinIsrHw || meetsMinIsr(isr.length, partition, environment),
    "records were committed under the min ISR",
  );
  let isShortestLog = offset === log.logEndOffset;
  for (const follower of partition.followers) {
    const { brokerId, logEndOffset } = follower;
    assert(logEndOffset <= log.logEndOffset, "a follower counts as being ahead of its leader");
    isShortestLog ||= logEndOffset === offset;
    if (logEndOffset >= offset) continue;
    assert(!isr.includes(brokerId), "records were committed that an ISR member lacks");
    assert(!proposedIsr?.includes(brokerId), "records were committed that a proposed ISR member lacks");
    const { caughtUpByPreviousFetch, hwIgnoresIneligibleFollower } = environment.switches;
    assert(
      !caughtUpByPreviousFetch || hwIgnoresIneligibleFollower || isOverdue(follower, environment),
      "records were committed without a follower that is about to rejoin",
    );
  }
  assert(isShortestLog, "the high watermark is at the end of no replica's log");
}

/** The leader is about to ask for this ISR. */
export function assertMayPropose(partition: Partition, isr: readonly number[], hosted: HostedPartitions): void {
  assert(partition.isLeader, "a follower proposed an ISR");
  assert(partition.proposedIsr === undefined && !partition.isLocked, "two ISR changes were in flight at once");
  assert(isr.includes(partition.leaderId), "a leader proposed an ISR without itself");
  const joining = isr.filter((brokerId) => !partition.isr.includes(brokerId));
  if (isr.length < partition.isr.length) assert(joining.length === 0, "an ISR shrink adds a replica");
  else
    assert(joining.length === 1 && isr.length === partition.isr.length + 1, "an ISR expansion is not by one replica");
  for (const brokerId of joining) assertMayJoin(partition, present(partition.follower(brokerId), "a joiner"), hosted);
}

function assertMayJoin(partition: Partition, follower: FollowerProgress, hosted: HostedPartitions): void {
  const { brokerId, logEndOffset, brokerEpoch } = follower;
  const { switches, context } = hosted.environment;
  assert(follower.lastFetchUs === context.awakeUs, "a follower joined the ISR without fetching");
  assert(logEndOffset >= partition.log.highWatermark, "a follower joined the ISR without the committed records");
  assert(
    !switches.isrJoinNeedsCurrentEpoch || logEndOffset >= partition.epochStartOffset,
    "a follower joined the ISR before it reached the leader's epoch",
  );
  if (!switches.isrEligibilityCheck) return;
  if (!switches.kraft) {
    assert(hosted.metadata.broker(brokerId) !== undefined, "a dead broker joined the ISR");
    return;
  }
  const registration = hosted.metadata.unfenced.get(brokerId);
  assert(registration !== undefined, "a fenced broker joined the ISR");
  assert(!registration.inControlledShutdown, "a stopping broker joined the ISR");
  assert(
    brokerEpoch === NO_EPOCH || brokerEpoch === registration.brokerEpoch,
    "a follower joined the ISR on another process's fetch",
  );
}

/** The leader's periodic check has found these followers out of sync. */
export function assertLagging(partition: Partition, lagging: readonly number[], environment: BrokerEnvironment): void {
  const { switches } = environment;
  if (!switches.lagByTimeOnly) return;
  for (const follower of partition.followers) {
    if (!partition.isr.includes(follower.brokerId)) continue;
    assert(
      !follower.isIdle || follower.logEndOffset === partition.log.logEndOffset,
      "a follower that is behind has its lag clock kept fresh",
    );
    const isExcused = switches.idleFollowerStaysInIsr && follower.logEndOffset >= partition.log.logEndOffset;
    if (isOverdue(follower, environment) && !isExcused)
      assert(lagging.includes(follower.brokerId), "a lagging follower was left in the ISR");
    else assert(!lagging.includes(follower.brokerId), "a follower that keeps up was dropped from the ISR");
  }
}

function isOverdue({ lastCaughtUpUs }: FollowerProgress, { context, config }: BrokerEnvironment): boolean {
  return lastCaughtUpUs < context.awakeUs - msToUs(config["replica.lag.time.max.ms"]);
}

/** An acks=all write that ends just below this offset is about to be acknowledged. */
export function assertCommitted(partition: Partition, endOffset: number, environment: BrokerEnvironment): void {
  const { isr, proposedIsr = isr } = partition;
  assert(partition.isLeader, "a deposed leader acknowledged a write");
  assert(partition.log.highWatermark >= endOffset, "a write was acknowledged before it was committed");
  assert(
    meetsMinIsr(Math.max(isr.length, proposedIsr.length), partition, environment),
    "a write was acknowledged under the min ISR",
  );
}

import { type Task, wait } from "../../sim/task.ts";
import { msToUs } from "../../sim/time.ts";
import type { HostedPartitions } from "./hosted-partitions.ts";
import { assertLagging } from "./leader-invariants.ts";
import type { IsrWriter } from "./partition.ts";

/**
 * The task that drops lagging followers from the ISRs of the partitions that a broker leads.
 * Nothing stops a shrink below min.insync.replicas, and a leader never removes itself.
 */
export function* shrinkIsrsForever(hosted: HostedPartitions, writer: IsrWriter): Task {
  const { context, config, switches } = hosted.environment;
  const lagMaxUs = msToUs(config["replica.lag.time.max.ms"]);
  const periodUs = switches.caughtUpByPreviousFetch ? Math.ceil(lagMaxUs / 2) : lagMaxUs;
  do yield* wait((resume) => context.after(periodUs, resume, "chore"));
  while (yield* shrinkIsrs(hosted, writer));
}

/** Returns whether to go on. It is a task of its own, since a sleeping one would keep its last partition in memory. */
function* shrinkIsrs(hosted: HostedPartitions, writer: IsrWriter): Task<boolean> {
  const { switches } = hosted.environment;
  for (const partition of hosted.byName.values()) {
    if (partition.isLocked) yield* partition.untilUnlocked();
    if (hosted.isShuttingDown) return false;
    if (!partition.isLeader || partition.proposedIsr !== undefined) continue;
    // Kafka's check throws on a member that is no replica, which ends the whole pass.
    if (switches.unassignedIsrMemberIgnored && partition.unassigned.length > 0) break;
    const lagging = partition.outOfSyncFollowers();
    assertLagging(partition, lagging, hosted.environment);
    if (lagging.length === 0) continue;
    partition.log.probe(
      partition.isr.length - lagging.length < partition.minIsr ? "isr-shrink-below-min-isr" : "isr-shrink-proposed",
    );
    writer.propose(
      partition,
      partition.isr.filter((brokerId) => !lagging.includes(brokerId)),
    );
    yield* partition.untilUnlocked();
  }
  return true;
}

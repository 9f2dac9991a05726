// The flaws that leave a partition, or a broker's view of it, stuck. One accounts for a client's stall only if the
// client needs that partition, and only for as long as the partition is stuck.

import { brokerHost, isInternal } from "../../model/protocol/names.ts";
import type { AnomalyInstance, Stall } from "../detect/instances.ts";
import type { Observation } from "../history/events.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import { needsOf } from "../judge/needs.ts";
import type { Ruling, Run } from "../judge/ruling.ts";
import { isCoveredBy, type Span } from "../judge/stalls.ts";

/** The change that the controller refused is the one that it had just made. The leader waits for a new epoch. */
export function frozenIsr(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const spansOf = ({ name, states, leaderships }: PartitionHistory): Span[] =>
    run.history.all("isr-update-failed").flatMap(({ id, node, timeUs, event }) => {
      const isClash = ({ id: writeId, event: write }: (typeof states)[number]): boolean =>
        writeId < id &&
        write.partitionEpoch === event.partitionEpoch + 1 &&
        write.state.leaderEpoch === write.previous?.leaderEpoch &&
        brokerHost(write.state.leader) === node &&
        `${write.state.isr}` === `${event.isr}`;
      if (event.partition !== name || event.error !== "INVALID_UPDATE_VERSION" || !states.some(isClash)) return [];
      return spanUntil(
        timeUs,
        leaderships.find((each) => each.id > id),
      );
    });
  return isHeldUp(instance, spansOf, run);
}

/** The state that the controller could not create is the one that it had just written. Only the next controller reads it. */
export function neverInitialized(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const elections = run.history.all("controller-elected");
  const spansOf = ({ name, states: [first] }: PartitionHistory): Span[] =>
    run.history.all("state-exists").flatMap(({ id, node, timeUs, event }) => {
      if (event.partition !== name || first?.event.writer !== node || first.id > id) return [];
      const next = elections.find((each) => each.id > first.id);
      return (next?.id ?? id) < id ? [] : spanUntil(timeUs, next);
    });
  return isHeldUp(instance, spansOf, run);
}

/**
 * The leader of a deleted topic's partition was put on record as the leader of its successor, in the epoch that both had, and
 * with no election. No broker is told of that, so it lasts until the next epoch.
 */
export function usurpedByLateIsrChange(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const spansOf = ({ states, predecessor }: PartitionHistory): Span[] =>
    states.flatMap(({ id, timeUs, event: { state, previous } }) => {
      if (state.leaderEpoch !== previous?.leaderEpoch || state.leader === previous.leader) return [];
      const hadLed = predecessor?.leaderships.some(
        ({ node, event }) => node === brokerHost(state.leader) && event.leaderEpoch === state.leaderEpoch,
      );
      const next = states.find((each) => each.id > id && each.event.state.leaderEpoch > state.leaderEpoch);
      return hadLed ? spanUntil(timeUs, next) : [];
    });
  return isHeldUp(instance, spansOf, run);
}

/** The leader's replica was deleted and the partition left without a leader, when the members of its ISR that were to stay were all dead. */
export function reassignedToDeadBroker(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const { history } = run;
  const spansOf = ({ name, states, assignments }: PartitionHistory): Span[] =>
    states.flatMap(({ id, timeUs, event: { state, previous } }) => {
      if (state.leader >= 0 || previous === undefined || previous.leader < 0) return [];
      const election = states.find((each) => each.id > id && each.event.state.leader >= 0);
      const deletions = history
        .all("replica-deleted")
        .filter(
          (each) =>
            each.event.partition === name && each.id > id && each.id < (election?.id ?? Number.POSITIVE_INFINITY),
        );
      const isDeleted = (brokerId: number): boolean => deletions.some(({ node }) => node === brokerHost(brokerId));
      const lastId = (kind: "broker-registered" | "broker-unregistered", brokerId: number): number =>
        history.all(kind).findLast((each) => each.id < id && each.event.brokerId === brokerId)?.id ?? -1;
      const isDead = (brokerId: number): boolean =>
        lastId("broker-unregistered", brokerId) > lastId("broker-registered", brokerId);
      // The controller may go before it has written the new assignment.
      const target = assignments.find((each) => each.observation.id > id && !each.replicas.includes(previous.leader));
      const staying = previous.isr.filter((each) => target?.replicas.includes(each) ?? !isDeleted(each));
      return isDeleted(previous.leader) && staying.length > 0 && staying.every(isDead)
        ? spanUntil(timeUs, election)
        : [];
    });
  return isHeldUp(instance, spansOf, run);
}

/** The leader was one that a move had added, a later move dropped it as it began, and that left the partition without a leader. */
export function deletedByReplacingMove(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const spansOf = ({ states, assignments }: PartitionHistory): Span[] =>
    states.flatMap(({ id, timeUs, event: { state, previous } }) => {
      if (state.leader >= 0 || previous === undefined || previous.leader < 0) return [];
      // A move that ends stores its assignment only after the old replicas have gone.
      const earlier = assignments.filter(({ observation }) => observation.id < id).map(({ replicas }) => replicas);
      const [hasLeader, hadLeader] = [-1, -2].map((index) => earlier.at(index)?.includes(previous.leader));
      const wasAdded = earlier.slice(0, -2).some((replicas) => !replicas.includes(previous.leader));
      if (hasLeader || !hadLeader || !wasAdded) return [];
      return spanUntil(
        timeUs,
        states.find((each) => each.id > id && each.event.state.leader >= 0),
      );
    });
  return run.terms.voters.length === 0 && isHeldUp(instance, spansOf, run);
}

/** A transaction's coordinator, or a broker that a producer asks, has the wrong leader for a partition, until that next changes or the broker restarts. */
export function misledByLateMetadata(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const stall = instance.kind === "stuck-replica" ? undefined : stallOf(instance);
  if (stall === undefined) return false;
  const { history } = run;
  const needed = partitionsNeeded(stall, run);
  /** No send was appended, and none was refused but by the broker that was wrongly named. */
  const reachedOnly = (brokerId: number): boolean =>
    stall.activity === "writes" &&
    stall.sends.every(
      (send) =>
        send.appends.length === 0 && [undefined, brokerHost(brokerId)].includes(send.first("record-refused")?.node),
    );
  const spansOf = ({ name, states }: PartitionHistory): Span[] =>
    history.all("metadata-regressed").flatMap(({ id, node, timeUs, event }) => {
      const isLater = (each: Observation): boolean => each.id > id;
      const isWrong = states.findLast((each) => each.id < id)?.event.state.leader !== event.leader;
      const isCoordinator = needed.some(
        (each) => isInternal(each.name) && each.leaderships.some((role) => role.node === node && role.endId > id),
      );
      if (event.partition !== name || !isWrong || !(isCoordinator || reachedOnly(event.leader))) return [];
      const down = history.all("process-down").find((each) => each.node === node && isLater(each));
      return spanUntil(timeUs, states.find(isLater), down);
    });
  return isHeldUp(instance, spansOf, run);
}

/** A request that the controller had given up on can also put back an old list of live brokers. A replica then ignores its new leader, and is not told again. */
export function leaderTakenForDead(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const { history } = run;
  const roles = [...history.all("become-leader"), ...history.all("become-follower")];
  const spansOf = ({ name }: PartitionHistory): Span[] =>
    history.all("leader-not-live").flatMap(({ id, node, timeUs, event }) => {
      if (event.partition !== name || (instance.kind === "stuck-replica" && instance.node !== node)) return [];
      const backId =
        history.all("broker-registered").findLast((each) => each.id < id && each.event.brokerId === event.leader)?.id ??
        id;
      const goneUs =
        history.all("broker-unregistered").findLast((each) => each.id < backId && each.event.brokerId === event.leader)
          ?.timeUs ?? 0;
      const wasAbandoned = history
        .all("request-timeout")
        .some(
          (each) =>
            each.event.api === "UpdateMetadata" &&
            brokerHost(each.event.brokerId) === node &&
            each.timeUs >= goneUs &&
            each.id < id,
        );
      const later = roles.filter((role) => role.id > id && role.node === node && role.event.partition === name);
      return wasAbandoned ? spanUntil(timeUs, ...later) : [];
    });
  return isHeldUp(instance, spansOf, run);
}

/**
 * A late request has taken a follower off its leader's list of live brokers, which keeps it out of the ISR though it has caught up.
 * The leader gets a new list when any broker registers, and when it restarts itself.
 */
export function followerTakenForDead(instance: AnomalyInstance, _ruling: Ruling, { history }: Run): boolean {
  if (instance.kind !== "stuck-replica") return false;
  const { node, partition } = instance;
  const leader = partition.actingLeader;
  const back = history.all("broker-registered").at(-1);
  const isCaughtUp = leader !== undefined && partition.replica(node).sendIds.length >= leader.highWatermark;
  const restart = history.all("process-down").findLast((each) => each.node === leader?.node);
  const sinceId = Math.max(back?.id ?? 0, restart?.id ?? 0);
  return (
    isCaughtUp &&
    history
      .all("metadata-regressed")
      .some(
        (each) =>
          each.node === leader.node && each.id > sinceId && each.event.droppedBrokerIds?.map(brokerHost).includes(node),
      )
  );
}

/** One client's attempts to connect to brokers that are gone went on timing out throughout, to two or more of them at a time. */
export function starvedOfMetadata(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const stall = stallOf(instance);
  if (stall === undefined) return false;
  const { history } = run;
  const { clientHosts } = needsOf(stall, stall.startUs, stall.timeUs, run);
  const attempts = history
    .all("request-timeout")
    .filter(
      ({ node, event }) =>
        clientHosts.includes(node) && event.api === undefined && history.removedServers.has(brokerHost(event.brokerId)),
    );
  const isRivalled = ({ node, timeUs, event }: (typeof attempts)[number]): boolean =>
    attempts.some(
      (other) =>
        other.node === node &&
        other.event.brokerId !== event.brokerId &&
        Math.abs(other.timeUs - timeUs) <= run.terms.recoveryUs,
    );
  return accountsFor(
    attempts.filter(isRivalled).map(({ timeUs }) => ({ fromUs: timeUs, untilUs: timeUs })),
    stall,
    run,
  );
}

/** A replica's broker stays fenced until it restarts. Another replica is stuck by that only if there is no leader. */
export function strandedByLateRegistration(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const { history } = run;
  const spansOf = ({ assignment, state }: PartitionHistory): Span[] =>
    history.all("registration-regressed").flatMap(({ id, timeUs, event: { brokerId } }) => {
      const host = brokerHost(brokerId);
      const isOthers = instance.kind === "stuck-replica" && instance.node !== host && (state?.leader ?? -1) >= 0;
      if (!assignment.includes(brokerId) || isOthers) return [];
      const back = history.all("broker-registered").find((each) => each.id > id && each.event.brokerId === brokerId);
      return spanUntil(
        timeUs,
        back,
        history.all("process-down").find((each) => each.id > id && each.node === host),
      );
    });
  return isHeldUp(instance, spansOf, run);
}

/** From a time until the first of these events, or for good. */
export function spanUntil(fromUs: number, ...ends: readonly (Observation | undefined)[]): Span {
  return { fromUs, untilUs: Math.min(...ends.map((end) => end?.timeUs ?? Number.POSITIVE_INFINITY)) };
}

/** Whether these times, with the obstacles that the judge knows of, account for the stall. */
export function accountsFor(spans: readonly Span[], stall: Stall & { readonly kind: string }, run: Run): boolean {
  const { kind, timeUs } = stall;
  const begun = spans.filter(({ fromUs }) => fromUs <= timeUs);
  if (kind === "outage") return begun.length > 0 && isCoveredBy(stall, begun, run);
  return begun.some(({ untilUs }) => untilUs >= timeUs - run.terms.recoveryUs);
}

export function isHeldUp(
  instance: AnomalyInstance,
  spansOf: (partition: PartitionHistory) => Span[],
  run: Run,
): boolean {
  if (instance.kind === "stuck-replica")
    return spansOf(instance.partition).some(({ untilUs }) => untilUs >= instance.timeUs);
  const stall = stallOf(instance);
  return stall !== undefined && accountsFor(partitionsNeeded(stall, run).flatMap(spansOf), stall, run);
}

/** A transaction that hangs needs all that its producer does. */
function stallOf(instance: AnomalyInstance): (Stall & { readonly kind: string }) | undefined {
  if (instance.kind === "outage" || instance.kind === "no-progress") return instance;
  if (instance.kind !== "hanging-transaction") return undefined;
  const { sender, sentUs } = instance.send;
  return { ...instance, client: sender.name, activity: "writes", startUs: sentUs, servedUs: sentUs, sends: [] };
}

function partitionsNeeded(stall: Stall, run: Run): PartitionHistory[] {
  return [...new Set(needsOf(stall, stall.startUs, stall.timeUs, run).partitions.map(({ partition }) => partition))];
}

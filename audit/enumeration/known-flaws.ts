// What the deployment's exact release is known to get wrong, of what its settings lay it open to.

import { API_GATES, FEATURE_GATES } from "../../model/config/gates.ts";
import { isAtLeast, modesOf, type Release } from "../../model/config/releases.ts";
import { resolveSwitches, type SwitchName } from "../../model/config/switches.ts";
import { type ReleaseRange, type Status, statusOnPatch } from "../../scenarios/ranges.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { ANOMALY_KINDS, type AnomalyKind } from "../../spec/detect/instances.ts";
import { numberOf, textOf } from "../config/values.ts";
import type { Consumer, Producer } from "../deployment/clients.ts";
import type { Deployment } from "../deployment/deployment.ts";

/** As much of a catalogue entry as this needs. */
export interface KnownFailure extends Pick<Scenario, "category" | "fixedIn" | "fixedBy"> {
  readonly id: string;
  readonly title: string;
  readonly expect: readonly AnomalyKind[];
  readonly ranges: readonly ReleaseRange[];
}

export interface KnownFlaw extends Pick<KnownFailure, "id" | "title" | "fixedIn"> {
  readonly kind: AnomalyKind;
  readonly status: Status;
  /** The release has the fix, but the cluster's protocol version, its feature levels or a setting leave it off. */
  readonly isFixOff: boolean;
}

/** What it takes for a flaw to matter. One in the Java client is judged by that client's release. */
interface Condition {
  readonly cluster?: (deployment: Deployment) => boolean;
  readonly producer?: (producer: Producer) => boolean;
  readonly consumer?: (consumer: Consumer) => boolean;
  readonly isInClient?: boolean;
  /** Whether a setting turns its fix off. */
  readonly isUndone?: (deployment: Deployment) => boolean;
  /** The switch that a client must have for the fix to work, if that is not the fix's own. */
  readonly clientNeeds?: SwitchName;
  /** It comes with a feature that this release is the first to turn on, and that an earlier one can opt into. */
  readonly usualFrom?: Release;
}

const ALWAYS: Condition = {};
const REPLICATED: Condition = { cluster: ({ topics }) => topics.some(({ factor }) => factor > 1) };
const WITH_ELR: Condition = { cluster: ({ switches }) => switches.eligibleLeaderReplicas, usualFrom: "4.1" };
const IDEMPOTENT: Condition = { producer: ({ values }) => textOf(values, "enable.idempotence") === "true" };
const PIPELINED: Condition = {
  producer: (each) =>
    IDEMPOTENT.producer?.(each) === true && numberOf(each.values, "max.in.flight.requests.per.connection") > 1,
};
const TRANSACTIONAL: Condition = { producer: ({ values }) => values.has("transactional.id") };
const CONSUMED: Condition = { consumer: () => true };
/** Only a group on the classic protocol has a leader. */
const STATIC_MEMBER: Condition = {
  consumer: ({ values }) => values.has("group.instance.id") && textOf(values, "group.protocol") !== "consumer",
};
const READ_AFTER_UNCLEAN: Condition = {
  ...CONSUMED,
  cluster: ({ topics }) => topics.some(({ isUnclean }) => isUnclean),
};
const recoveryStrategyOf = ({ values }: Producer): string | undefined => textOf(values, "metadata.recovery.strategy");

/** By catalogue id. Null marks an entry that shows another's flaw a second time. */
export const CONDITIONS: Readonly<Record<string, Condition | null>> = {
  "commit-for-deleted-topic-strands-group": { ...CONSUMED, isInClient: true },
  "compaction-hides-start-of-epoch": {
    cluster: ({ topics }) => topics.some(({ isCompacted, factor }) => isCompacted && factor > 1),
  },
  "compaction-removes-unseen-marker": {
    ...TRANSACTIONAL,
    cluster: ({ topics }) => topics.some(({ isCompacted, factor }) => isCompacted && factor > 1),
  },
  "consumer-misses-divergence-in-older-epoch": { ...READ_AFTER_UNCLEAN, isInClient: true },
  "coordinator-acts-on-uncommitted-state": TRANSACTIONAL,
  "dead-leaders-starve-metadata": { producer: () => true, isInClient: true },
  "epoch-bump-resends-late-batch": { ...PIPELINED, isInClient: true },
  "expired-tail-acknowledges-retry": { ...REPLICATED, ...IDEMPOTENT },
  "first-batch-overtaken-on-new-leader": PIPELINED,
  "forgotten-eligible-leaders-strand-partition": WITH_ELR,
  "kafka-1211-double-failover": REPLICATED,
  "kafka-13435-static-leader-stops-watching": STATIC_MEMBER,
  "kafka-14372-consumer-sent-to-stale-follower": {
    cluster: ({ brokers }) =>
      brokers.some(({ values }) => textOf(values, "replica.selector.class")?.endsWith("RackAwareReplicaSelector")),
  },
  "kafka-14397": { ...PIPELINED, isInClient: true },
  "kafka-14808-replaced-move-deletes-leader": ALWAYS,
  "kafka-14884-expired-batch-fails-twice": { ...PIPELINED, isInClient: true },
  "kafka-17754-delayed-endtxn": TRANSACTIONAL,
  "kafka-2729-stale-zkversion": REPLICATED,
  "kafka-6082-deposed-controller-elects": ALWAYS,
  "kafka-7128-isr-join-on-stale-hw": REPLICATED,
  "kafka-7415-unknown-epoch-truncation": REPLICATED,
  "kip-101-power-loss-divergence": REPLICATED,
  "kip-101-restart-truncation-loss": REPLICATED,
  "kip-115-offsets-topic-single-replica": ALWAYS,
  "kip-1228-late-marker": { ...TRANSACTIONAL, clientNeeds: "epochBumpPerTransaction" },
  "kip-207-latest-offset-goes-backwards": REPLICATED,
  "kip-211-offsets-expire-in-live-group": CONSUMED,
  "kip-279-fast-failover-divergence": REPLICATED,
  "kip-320-consumer-misses-truncation": READ_AFTER_UNCLEAN,
  "kip-320-zombie-follower": REPLICATED,
  "kip-360-producer-state-deleted": IDEMPOTENT,
  "kip-380-missed-bounce": ALWAYS,
  "kip-447-zombie-commits-after-rebalance": { ...TRANSACTIONAL, ...CONSUMED },
  "kip-890-hanging-transaction": {
    ...TRANSACTIONAL,
    isUndone: ({ brokers }) =>
      brokers.some(({ values }) => textOf(values, "transaction.partition.verification.enable") === "false"),
  },
  "kip-899-client-knows-only-dead-brokers": {
    producer: (each) => recoveryStrategyOf(each) !== "rebootstrap",
    isUndone: ({ producers }) =>
      producers.some((each) => recoveryStrategyOf(each) === "none" && resolveSwitches(each.release).rebootstrap),
    isInClient: true,
  },
  "kip-903-rebooted-replica-joins-isr": REPLICATED,
  "kip-966-last-known-leader": WITH_ELR,
  "kip-966-last-replica-standing": REPLICATED,
  "late-commit-moves-offset-back": CONSUMED,
  "late-isr-change-hits-recreated-topic": REPLICATED,
  "late-metadata-misleads-coordinator": TRANSACTIONAL,
  "late-registration-strands-broker": ALWAYS,
  "leader-misses-its-own-deposal": REPLICATED,
  "new-disk-waits-for-an-election": { cluster: ({ switches }) => switches.directoryIds },
  "reassignment-commits-without-old-replicas": REPLICATED,
  "reassignment-ends-on-dead-broker": ALWAYS,
  "removed-replica-stays-eligible-leader": WITH_ELR,
  "restart-unseen-by-new-controller": REPLICATED,
  "restarted-coordinator-writes-in-old-epoch": { ...REPLICATED, ...CONSUMED },
  "restarted-leader-knows-one-batch": PIPELINED,
  "retried-create-leaves-partition-new": ALWAYS,
  "retried-isr-write-freezes-isr": REPLICATED,
  "split-batch-overtaken-without-retries": {
    producer: ({ values }) =>
      numberOf(values, "retries") === 0 && numberOf(values, "max.in.flight.requests.per.connection") > 1,
    isInClient: true,
  },
  "static-leader-away-as-partitions-are-added": STATIC_MEMBER,
  "static-member-forgets-second-rebalance": {
    consumer: (each) =>
      STATIC_MEMBER.consumer?.(each) === true &&
      textOf(each.values, "partition.assignment.strategy")
        ?.split(",")
        .every((name) => name.includes("Cooperative")) === true,
  },
  "upgrade-without-feature-levels": null,
};

/** The gravest kinds first. */
export function knownFlawsOf(deployment: Deployment, catalogue: readonly KnownFailure[]): KnownFlaw[] {
  const { release, version, mode, switches, producers, consumers } = deployment;
  const flaws = catalogue.flatMap((entry): KnownFlaw[] => {
    const { id, title, fixedIn, fixedBy, expect } = entry;
    const condition = CONDITIONS[id];
    if (!condition || condition.cluster?.(deployment) === false) return [];
    const { producer, consumer, isInClient, isUndone, clientNeeds, usualFrom = release } = condition;
    const sides = [producer && producers.filter(producer), consumer && consumers.filter(consumer)].flatMap((side) =>
      side ? [side] : [],
    );
    if (sides.some((side) => side.length === 0)) return [];
    const statusOn = (on: { readonly release: Release; readonly version: string | undefined }): Status | undefined =>
      statusOnPatch(
        entry,
        on.release,
        on.version?.split(".")[2] ? on.version : `${on.release}.99`,
        modesOf(on.release).includes(mode) ? mode : (modesOf(on.release)[0] ?? mode),
      );
    // A fix that came with a version of a request needs a client that has it too.
    const needsClient = isInClient || clientNeeds !== undefined || (fixedBy !== undefined && fixedBy in API_GATES);
    const clients = needsClient ? sides.flat().filter(({ section }) => section.client === "java") : [];
    const hasFixByDefault = fixedBy !== undefined && resolveSwitches(release, {}, mode)[fixedBy];
    const hasOptedIn = fixedBy !== undefined && fixedBy in FEATURE_GATES && switches[fixedBy] && !hasFixByDefault;
    const cluster = isAtLeast(release, usualFrom) ? { release, version } : { release: usualFrom, version: undefined };
    const statuses = [
      ...(isInClient || hasOptedIn ? [] : [statusOn(cluster)]),
      ...clients
        .filter((each) => clientNeeds === undefined || !resolveSwitches(each.release)[clientNeeds])
        .map(statusOn),
    ];
    const isFixOff = (hasFixByDefault && !switches[fixedBy]) || isUndone?.(deployment) === true;
    const status = isFixOff || statuses.includes("affected") ? "affected" : statuses.find(Boolean);
    return status === undefined ? [] : [{ id, title, kind: expect[0] as AnomalyKind, status, fixedIn, isFixOff }];
  });
  return flaws.sort((left, right) => ANOMALY_KINDS.indexOf(left.kind) - ANOMALY_KINDS.indexOf(right.kind));
}

// Which fixes are worth trying against a broken promise: Kafka's for its kind, and those proposed for its known flaw.

import { PROTOCOL_KEY } from "../model/config/cluster-levels.ts";
import { FEATURE_GATES, PROTOCOL_GATES } from "../model/config/gates.ts";
import {
  isProposed,
  prerequisitesOf,
  resolveSwitches,
  SWITCH_NAMES,
  SWITCHES,
  type Switches,
  type SwitchName,
} from "../model/config/switches.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import type { AnomalyKind } from "../spec/detect/instances.ts";

const CONTROLLER_FIXES: readonly SwitchName[] = [
  "controllerZkFencing",
  "brokerEpochs",
  "clientRequestTimeout",
  "fetcherSurvivesPartitionFailure",
];
const REPLICATION_FIXES: readonly SwitchName[] = [
  "truncateByLeaderEpoch",
  "epochReplyNamesEpoch",
  "epochCachedOnElection",
  "isrJoinNeedsCurrentEpoch",
  "followerReconcilesEveryEpoch",
  "fetchEpochFencing",
  "brokerEpochs",
  "brokerEpochInIsrChange",
  "eligibleLeaderReplicas",
];

const TRANSACTION_FIXES: readonly SwitchName[] = [
  "anyFailedSendAbortsTxn",
  "verifyTxnPartition",
  "verifyTxnOffsetCommit",
  "epochBumpPerTransaction",
  "markerNeedsHigherEpoch",
];

/** The fixes that were made for each kind of anomaly, oldest first. */
const FIXES: Readonly<Partial<Record<AnomalyKind, readonly SwitchName[]>>> = {
  "lost-write": [...REPLICATION_FIXES, ...TRANSACTION_FIXES],
  "duplicate-write": ["producerStateOutlivesRetention", "expiredBatchFailsOnce"],
  "duplicate-processing": [
    "txnCommitChecksGeneration",
    "stableOffsetFetch",
    "expiredBatchFailsOnce",
    ...TRANSACTION_FIXES,
  ],
  "lost-commit": [...REPLICATION_FIXES, "coordinatorLoadsToLogEnd"],
  "stuck-replica": [...CONTROLLER_FIXES, "isrChangeNamesTopicId", ...REPLICATION_FIXES],
  "aborted-read": TRANSACTION_FIXES,
  "torn-transaction": TRANSACTION_FIXES,
  "hanging-transaction": TRANSACTION_FIXES,
  "vanished-read": REPLICATION_FIXES,
  "diverged-replicas": REPLICATION_FIXES,
  "watermark-regression": ["monotonicListOffsets", "consumerDetectsTruncation"],
  "reordered-write": ["mutePartitionWhenOneInFlight"],
  "skipped-record": ["consumerDetectsTruncation", "offsetsKeptWhileGroupActive", ...TRANSACTION_FIXES],
  outage: [
    ...CONTROLLER_FIXES,
    "offsetsTopicNeedsAllReplicas",
    "unknownProducerAnySequence",
    "rebootstrap",
    "readReplicaMustBeInIsr",
    "staticLeaderStaysLeader",
    ...TRANSACTION_FIXES,
  ],
  "no-progress": [
    ...CONTROLLER_FIXES,
    "unknownProducerAnySequence",
    "staticLeaderStaysLeader",
    "isrChangeNamesTopicId",
    ...TRANSACTION_FIXES,
  ],
};

/** Those that Kafka made for this kind and the scenario runs without, and any other of Kafka's that it turns off itself. */
export function missingFixes(kind: AnomalyKind, scenario: Scenario): SwitchName[] {
  const {
    release,
    mode,
    switches,
    brokers,
    controllers,
    producers = {},
    consumers = {},
    features,
    config,
    faults = [],
  } = scenario;
  const processes = [brokers, controllers, Object.values(producers), Object.values(consumers), faults].flat();
  const releases = new Set([release, ...processes.flatMap((each) => (typeof each === "object" && each.release) || [])]);
  const rows = Array.from(releases, (each) => resolveSwitches(each, switches, mode));
  const isHeldBack =
    releases.size > 1 ||
    features !== undefined ||
    config?.[PROTOCOL_KEY] !== undefined ||
    faults.some(({ feature }) => feature);
  const mayBeOff = (name: SwitchName): boolean =>
    rows.some((row) => !row[name]) ||
    (isHeldBack && !switches?.[name] && (name in PROTOCOL_GATES || name in FEATURE_GATES));
  const turnedOff = SWITCH_NAMES.filter((name) => switches?.[name] === false && !isProposed(name));
  return [...new Set([...(FIXES[kind] ?? []), ...turnedOff])].filter(
    (name) => mayBeOff(name) && !(mode === "zookeeper" && prerequisitesOf(name).includes("kraft")),
  );
}

/** The fixes proposed for these known flaws that the scenario runs without, and whose release has all that they build on. */
export function proposedFixes(flaws: readonly string[], { release, switches, mode }: Scenario): SwitchName[] {
  const row = resolveSwitches(release, switches, mode);
  return SWITCH_NAMES.filter(
    (name) =>
      isProposed(name) &&
      flaws.includes(SWITCHES[name].origin) &&
      !row[name] &&
      prerequisitesOf(name).every((need) => row[need] || isProposed(need)),
  );
}

/** The switches, and any that they build on which the scenario turns off. */
export function turningOn(names: readonly SwitchName[], current: Scenario["switches"]): Partial<Switches> {
  const needed = names.flatMap(prerequisitesOf).filter((need) => current?.[need] === false);
  return Object.fromEntries([...names, ...needed].map((name) => [name, true]));
}

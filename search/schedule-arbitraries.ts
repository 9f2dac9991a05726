// The faults of one run. Each run enables its own few kinds, so that a frequent fault does not hide a
// subtle one, and each fault follows closely on the last, since it takes overlapping faults to break Kafka.

import { brokerHost } from "../model/protocol/names.ts";
import { isLasting } from "../scenarios/schema/fault-schema.ts";
import type { FaultSpec, Scenario } from "../scenarios/schema/scenario.ts";
import type { TriggerName } from "../scenarios/schema/triggers.ts";
import { durationText, durationUs } from "../scenarios/schema/units.ts";
import { MS, SECOND } from "../sim/time.ts";
import type { FaultLimits } from "./budget.ts";
import { type Dice, defined } from "./dice.ts";
import { FaultArbitraries } from "./fault-arbitraries.ts";
import type { FaultContext } from "./fault-context.ts";

/** Long enough for the controller to have put a new order of replicas on record. */
const REASSIGNMENT_US = 50 * MS;
/** About as many calls as a handler makes for one record. */
const MAX_STEPS = 6;

// biome-ignore format: a table
const REPLICA_EVENTS: readonly TriggerName[] = [
  "append", "replicate", "commit", "truncate", "segment-roll", "retention", "compaction", "become-leader",
  "become-follower", "leader-elected", "isr-shrink", "isr-expand", "isr-update-failed", "unclean-election",
];
const COORDINATOR_EVENTS: readonly TriggerName[] = ["coordinator-loaded", "txn-prepared", "txn-completed"];
// biome-ignore format: a table
const CLIENT_EVENTS: readonly TriggerName[] = [
  "send", "ack", "send-failed", "retry", "read", "store", "txn-begin", "txn-offsets-sent", "txn-commit", "txn-abort",
];

/**
 * Faults in a row from a given time. Those that would come after the load has ended come just before it does.
 * Each is optional, since what it waits for, or is aimed at, is a guess.
 */
export function faultSequence(
  dice: Dice,
  context: FaultContext,
  faults: FaultArbitraries,
  startUs: number,
  count: number,
): FaultSpec[] {
  if (faults.kinds.length === 0) return [];
  let atUs = startUs;
  return faults.swarm(dice, count).flatMap((spec, index): FaultSpec[] => {
    const { gapUs, ...trigger } = cue(dice, context, faults, index === 0);
    if (index > 0 && atUs + gapUs < context.loadUs) atUs += gapUs;
    const timed = defined({ at: durationText(atUs), ...trigger, ...spec, optional: true });
    return spec.do === "reassign" && faults.kinds.includes("elect-preferred") && dice.chance(50)
      ? [timed, electionAfter(timed, REASSIGNMENT_US)]
      : [timed];
  });
}

/** How long after the last fault the next one comes, or starts to wait for an event. */
function cue(
  dice: Dice,
  { routineEvents, rareEvents, seldomEvents, brokerTimeoutsUs }: FaultContext,
  faults: FaultArbitraries,
  isFirst: boolean,
): { readonly gapUs: number } & Pick<FaultSpec, "when" | "after"> {
  const spanUs = faults.spanUs(dice, "brokers");
  const awaited = dice.weighted([12, undefined], [6, routineEvents], [8, rareEvents], [1, seldomEvents]);
  if (awaited === undefined) return { gapUs: dice.chance(33) ? 0 : spanUs };
  const longestUs = dice.oneOf(5 * MS, Math.min(...brokerTimeoutsUs) / 2);
  return {
    gapUs: awaited === routineEvents ? MS * Math.floor(spanUs / 2 / MS) : 0,
    // Nothing rare happens before the first fault.
    when: dice.oneOf(...(isFirst ? routineEvents : awaited)),
    after: dice.sometimes(20, dice.time(MS, longestUs)),
  };
}

/** An operator moves a leadership by putting another replica first, and then asking for an election. */
export function electionAfter({ at, when, after = "0" }: FaultSpec, waitUs: number): FaultSpec {
  return {
    at,
    ...(when && { when }),
    after: durationText(durationUs(after) + waitUs),
    do: "elect-preferred",
    optional: true,
  };
}

export function faultCount(dice: Dice, maxFaults: number): number {
  return dice.integer(1, dice.chance(75) ? Math.min(4, maxFaults) : maxFaults);
}

/** A service is between two of its writes for only an instant, which chance would miss. */
function interruption(
  dice: Dice,
  { serviceSteps }: FaultContext,
  kinds: readonly FaultSpec["do"][],
  atUs: number,
): FaultSpec {
  const [[node, event], kind] = [dice.oneOf(...serviceSteps), dice.oneOf(...kinds)];
  return defined({
    at: durationText(atUs),
    when: { event, node, nth: dice.integer(1, MAX_STEPS) },
    // At once, a record has not left. A moment later it has, and its sender has not heard so.
    after: dice.sometimes(event === "send" ? 33 : 0, "1ms"),
    do: kind,
    target: dice.oneOf(node, "subject"),
    for: kind === "kill" ? "1s" : undefined,
    optional: true,
  });
}

/** The scenario with new faults and a new seed. */
export function withGeneratedFaults(
  dice: Dice,
  scenario: Scenario,
  context: FaultContext,
  limits: FaultLimits,
): Scenario {
  const { maxFaults, maxFaultyBrokers } = limits;
  const { loadUs } = context;
  const [earliestUs, latestUs] = dice.weighted(
    [1, [0, loadUs / 50]],
    [6, [loadUs / 50, loadUs / 3]],
    // A generated run is long only so that something can expire before its faults.
    [!limits.keepsSetUp && loadUs > 60 * SECOND ? 14 : 1, [loadUs / 3, 0.9 * loadUs]],
  );
  const startUs = dice.timeUs(earliestUs, latestUs);
  const kinds = (["kill", "disconnect"] as const).filter((kind) => limits.kinds.includes(kind));
  const canAim = context.serviceSteps.length > 0 && kinds.length > 0 && limits.targets.includes("clients");
  const faults = dice.chance(canAim ? 40 : 0)
    ? [interruption(dice, context, kinds, startUs)]
    : faultSequence(dice, context, new FaultArbitraries(context, limits), startUs, faultCount(dice, maxFaults));
  return {
    ...scenario,
    ...(maxFaultyBrokers !== undefined && { maxFaultyBrokers }),
    seed: dice.integer(1, 9999),
    faults: faults.slice(0, maxFaults).map((fault) => sharpened(dice, fault, context)),
  };
}

/** Some faults wait for a later event or for one partition's, and some strike the very node that their event is about. */
function sharpened(dice: Dice, fault: FaultSpec, context: FaultContext): FaultSpec {
  const { when: event, target } = fault;
  if (typeof event !== "string") return fault;
  const { brokerIds, partitions, writers, consumers } = context;
  const clients = [...writers, ...consumers];
  const isOfReplica = REPLICA_EVENTS.includes(event);
  if (fault.do !== "elect-preferred" && fault.do !== "reassign" && dice.chance(15)) {
    const trigger = defined({
      event,
      node: dice.sometimes(isOfReplica ? 40 : 0, brokerHost(dice.oneOf(...brokerIds))),
      partition: dice.sometimes(isOfReplica ? 40 : 0, partitions[dice.integer(0, partitions.length - 1)]?.name),
      nth: dice.oneOf(1, 2, 2, 3),
    });
    return { ...fault, when: trigger };
  }
  if (typeof target !== "string" || !isLasting(fault.do) || fault.do === "delay" || fault.do === "pause-reading")
    return fault;
  const isAlike = clients.includes(target)
    ? clients.length > 1 && CLIENT_EVENTS.includes(event)
    : /^(broker-|leader\(|follower\(|coordinator\()/.test(target) &&
      (isOfReplica || COORDINATOR_EVENTS.includes(event));
  return isAlike && dice.chance(50) ? { ...fault, target: "subject" } : fault;
}

/**
 * Where a broker stays down or a link stays cut, and every other fault ends, the run goes on
 * for long enough that Kafka owes its clients a recovery without it.
 */
export function lingering(scenario: Scenario, { recoveryUs }: FaultContext): Scenario {
  const { faults = [], duration = "60s" } = scenario;
  const lasting = faults.filter(({ do: kind, for: span, until }) => isLasting(kind) && (span ?? until) === undefined);
  const isSurvivable = ({ do: kind, from }: FaultSpec): boolean =>
    kind === "kill" || kind === "stop" || (kind === "partition" && from !== undefined);
  if (lasting.length === 0 || !lasting.every(isSurvivable)) return scenario;
  const calmUs = Math.max(...faults.map((fault) => durationUs(fault.at ?? "0") + durationUs(fault.for ?? "0")));
  const endUs = SECOND * Math.ceil((calmUs + 1.2 * recoveryUs) / SECOND);
  return {
    ...scenario,
    duration: durationText(Math.max(durationUs(duration), endUs)),
    maxOutage: durationText(recoveryUs),
  };
}

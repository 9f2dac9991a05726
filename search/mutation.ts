// Variations on a run that reached somewhere worth reaching. Runs are deterministic, so a variation that
// keeps the earlier faults gets there again, and goes on differently.

import { API_NAMES } from "../model/protocol/messages.ts";
import { brokerHost } from "../model/protocol/names.ts";
import { isLasting } from "../scenarios/schema/fault-schema.ts";
import type { FaultSpec, Scenario } from "../scenarios/schema/scenario.ts";
import { durationText, durationUs } from "../scenarios/schema/units.ts";
import { MS, SECOND } from "../sim/time.ts";
import type { FaultLimits, TargetGroup } from "./budget.ts";
import type { Concern, Instant, Reach, Span } from "./coverage.ts";
import { type Dice, defined } from "./dice.ts";
import { FaultArbitraries } from "./fault-arbitraries.ts";
import type { FaultContext } from "./fault-context.ts";
import { withDuration } from "./fitting.ts";
import { faultSequence, lingering } from "./schedule-arbitraries.ts";
import { without } from "./simplify-fault.ts";
import type { Generated } from "./space.ts";

/** A run, and the instant in it to go on from. */
export interface CorpusEntry extends Generated {
  readonly instant: Instant;
  /** That of the point that it reached then. */
  readonly concern: Concern;
  readonly spans: Reach["spans"];
}

type Faults = readonly FaultSpec[];

export function variationOf(dice: Dice, entry: CorpusEntry, limits: FaultLimits): Generated {
  return { scenario: new Variations(dice, entry, limits).any(), context: entry.context };
}

class Variations {
  private readonly scenario: Scenario;
  private readonly context: FaultContext;
  private readonly instant: Instant;
  private readonly arbitraries: FaultArbitraries;
  /** The faults that had fired by the instant, and when each was in force. */
  private readonly kept: FaultSpec[] = [];
  private readonly spans: Span[] = [];
  private readonly markUs: number;
  private readonly group: TargetGroup;

  constructor(
    private readonly dice: Dice,
    private readonly entry: CorpusEntry,
    private readonly limits: FaultLimits,
  ) {
    const { scenario, context, instant, concern, spans } = entry;
    this.scenario = limits.keepsSetUp ? scenario : withTimeAfter(scenario, instant.timeUs, context);
    this.context = { ...context, loadUs: durationUs(this.scenario.duration ?? "60s") };
    this.instant = instant;
    this.markUs = MS * Math.floor(instant.timeUs / MS);
    this.group = groupOf(instant.host, context);
    const partition = context.partitions.find(({ name }) => name === instant.subject)?.name;
    const concerns =
      concern === "clients" ? concern : concern === "replica" || concern === "brokers" ? "brokers" : "anyone";
    this.arbitraries = new FaultArbitraries(this.context, limits, { host: instant.host, partition, concerns });
    for (const [index, fault] of (scenario.faults ?? []).entries()) {
      const span = spans[index];
      if (span === undefined || span.startUs > instant.timeUs) continue;
      this.kept.push(fault);
      this.spans.push(span);
    }
  }

  any(): Scenario {
    const { dice, kept, spans, instant, limits, entry } = this;
    const inForce = kept.flatMap((fault, index) =>
      isLasting(fault.do) && (spans[index]?.endUs ?? Number.POSITIVE_INFINITY) > instant.timeUs ? index : [],
    );
    const [canAdd, canChange] = [Number(kept.length < limits.maxFaults), Number(kept.length > 0)];
    const [canEnd, canResize] = [Number(inForce.length > 0), Number(!limits.keepsSetUp)];
    return dice.weighted<() => Scenario>(
      [8 * canAdd, () => this.adding(this.onTheMark())],
      [canAdd * Number(this.canHold) * (entry.concern === "request" ? 80 : 5), () => this.adding(this.holding())],
      [4 * canAdd, () => this.adding(this.from(this.shiftedUs(1)))],
      [2 * canAdd, () => this.adding(this.from(this.shiftedUs(-1)))],
      [
        canAdd * Number(this.canHandOver) * (entry.concern === "replica" ? 8 : 1),
        () => this.adding(this.handingOver()),
      ],
      [4 * canEnd, () => this.releasing(dice.oneOf(...inForce))],
      [canEnd, () => this.unending(dice.oneOf(...inForce))],
      [3 * canChange, () => this.changing((fault) => this.relasting(fault))],
      [canChange, () => this.changing((fault) => this.retiming(fault))],
      [Number(kept.length > 2), () => this.having(kept.toSpliced(dice.integer(0, kept.length - 1), 1))],
      [2 * canChange * canResize, () => this.endingHere()],
    )();
  }

  private having(faults: Faults, lingeringPercent = 12): Scenario {
    const { dice, context, limits } = this;
    const scenario = { ...this.scenario, faults: faults.slice(0, limits.maxFaults) };
    return !limits.keepsSetUp && dice.chance(lingeringPercent) ? lingering(scenario, context) : scenario;
  }

  private adding(added: Faults): Scenario {
    return this.having([...this.kept, ...added]);
  }

  private changing(change: (fault: FaultSpec) => FaultSpec): Scenario {
    const { dice, kept } = this;
    const index = dice.integer(0, kept.length - 1);
    return this.having(kept.with(index, change(kept[index] as FaultSpec)));
  }

  private from(startUs: number): Faults {
    return faultSequence(this.dice, this.context, this.arbitraries, startUs, this.dice.oneOf(1, 2, 2, 3));
  }

  private shiftedUs(sign: number): number {
    return Math.max(0, this.markUs + sign * MS * Math.floor(this.arbitraries.spanUs(this.dice, "brokers") / 2 / MS));
  }

  /** A fault that waits for an event still finds its instant when shrinking moves the others, so a time is the last resort. */
  private get cue(): Partial<FaultSpec> {
    const { timeUs, trigger } = this.instant;
    if (trigger === undefined) return { at: durationText(timeUs + 1) };
    const isNamed = groupOf(trigger.node, this.context) !== "metadata";
    return { at: durationText(Math.max(0, timeUs - 1 - ((timeUs - 1) % MS))), when: isNamed ? trigger : trigger.event };
  }

  private onTheMark(): Faults {
    return this.from(this.markUs).map((fault, index) =>
      index === 0 ? { ...this.cue, ...without(fault, "at", "when", "after") } : fault,
    );
  }

  private get canHold(): boolean {
    const { limits, group, instant, context } = this;
    return (
      API_NAMES.some((name) => name === instant.sent?.api) &&
      limits.kinds.includes("delay") &&
      limits.targets.includes(group) &&
      (group !== "metadata" || context.voters.includes(instant.host))
    );
  }

  /** Holds the message that the host has just sent, and perhaps adds a fault while it is held. */
  private holding(): Faults {
    const { dice, arbitraries, group } = this;
    const { host, sent } = this.instant;
    const apis = API_NAMES.filter((name) => name === sent?.api);
    const hold = defined<FaultSpec>({
      ...this.cue,
      do: "delay",
      target: host,
      direction: "outbound",
      ...(sent?.isRequest ? { requests: apis } : { responses: apis }),
      ...dice.weighted<Partial<FaultSpec>>(
        // Its retry goes through, and it arrives as soon as the work has moved on.
        [4, { count: 1, until: dice.oneOf(...this.context.progressEvents) }],
        [2, { count: 1, by: arbitraries.lateness(dice, group) }],
        [3, { count: dice.sometimes(40, 1), ...arbitraries.ending(dice, group) }],
        [1, {}],
      ),
      optional: true,
    });
    return dice.chance(this.entry.concern === "request" ? 25 : 50) ? [hold, ...this.from(this.shiftedUs(1))] : [hold];
  }

  private get rivals(): string[] {
    const { host, subject } = this.instant;
    const { partitions, brokerIds } = this.context;
    const partition = partitions.find(({ name }) => name === subject);
    const hosts = partition === undefined ? [] : (partition.replicas ?? brokerIds).map(brokerHost);
    return hosts.filter((each) => each !== host);
  }

  private get canHandOver(): boolean {
    const { kinds, targets, maxFaultyBrokers = Number.POSITIVE_INFINITY } = this.limits;
    const { length } = this.rivals;
    return (
      this.group === "brokers" &&
      kinds.includes("kill") &&
      targets.includes("brokers") &&
      length > 0 &&
      length <= maxFaultyBrokers
    );
  }

  /** Whatever is wrong with a replica shows when it leads, so the partition's other replicas go down. */
  private handingOver(): Faults {
    const span = this.arbitraries.lateness(this.dice, "brokers");
    return [{ ...this.cue, do: "kill", target: this.rivals, for: span, optional: true }];
  }

  /** Ends a fault at the instant, or soon after it, and perhaps adds another. */
  private releasing(index: number): Scenario {
    const { dice, kept, spans, instant, context } = this;
    const afterUs = dice.oneOf(0, dice.timeUs(0, Math.min(...context.brokerTimeoutsUs)));
    const lastingUs = instant.timeUs + 1 + afterUs - (spans[index] as Span).startUs;
    const ended = { ...without(kept[index] as FaultSpec, "until"), for: durationText(lastingUs) };
    const added = dice.chance(70) ? [] : dice.chance(50) ? this.onTheMark() : this.from(this.shiftedUs(1));
    return this.having([...kept.with(index, ended), ...added]);
  }

  private unending(index: number): Scenario {
    return this.having(this.kept.with(index, without(this.kept[index] as FaultSpec, "for", "until")), 100);
  }

  /** Later traffic can repair what has gone wrong, and so hide it. */
  private endingHere(): Scenario {
    return withDuration({ ...this.scenario, faults: this.kept }, this.markUs + MS);
  }

  private relasting(fault: FaultSpec): FaultSpec {
    const { dice, arbitraries, context } = this;
    if (!isLasting(fault.do)) return this.retiming(fault);
    const group =
      typeof fault.target === "string" && groupOf(fault.target, context) === "clients" ? "clients" : "brokers";
    if (fault.do === "delay" && fault.by !== undefined) return { ...fault, by: arbitraries.lateness(dice, group) };
    return { ...without(fault, "for", "until"), ...arbitraries.ending(dice, group) };
  }

  private retiming(fault: FaultSpec): FaultSpec {
    const atUs = durationUs(fault.at ?? "0");
    const slackUs = Math.min(...this.context.brokerTimeoutsUs) / 2;
    return { ...fault, at: this.dice.time(Math.max(0, atUs - slackUs), atUs + slackUs) };
  }
}

function groupOf(host: string, { writers, consumers, brokerIds }: FaultContext): TargetGroup {
  if (writers.includes(host) || consumers.includes(host)) return "clients";
  return brokerIds.some((id) => brokerHost(id) === host) ? "brokers" : "metadata";
}

/** A generated run goes on for a few timeouts after this time, and no longer. */
function withTimeAfter(scenario: Scenario, timeUs: number, { brokerTimeoutsUs }: FaultContext): Scenario {
  const endUs =
    SECOND * Math.ceil((timeUs + 2 * Math.min(...brokerTimeoutsUs) + Math.max(...brokerTimeoutsUs)) / SECOND);
  return withDuration(without(scenario, "maxOutage"), endUs);
}

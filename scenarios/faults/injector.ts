// Fires a scenario's faults at their times or on their events, and ends them. A fault that an event
// triggers takes effect in the same instant, as soon as the step that emitted the event is over.

import type { TopicPartition } from "../../model/protocol/names.ts";
import { remove } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { spawn } from "../../sim/task.ts";
import type { FaultEvent, RunEvent } from "../../spec/history/events.ts";
import {
  CONSUMER_ACTIONS,
  isOneOf,
  NETWORK_FAULTS,
  OPERATOR_ACTIONS,
  type OperatorAction,
  ROLLS,
} from "../../spec/history/faults.ts";
import type { FaultPlan, TriggerPlan } from "../plan/fault-plan.ts";
import { OPERATOR_HOST } from "../plan/plan.ts";
import type { FaultSpec } from "../schema/scenario.ts";
import { isAbout, subjectsOf } from "../schema/triggers.ts";
import { durationUs } from "../schema/units.ts";
import { applyToLinks, applyToProcess, instructConsumer, type Undo } from "./effects.ts";
import { Operator } from "./operator.ts";
import { hasRecovered } from "./recovery.ts";
import { reinstall, restartInTurn } from "./rolling-restart.ts";
import type { SystemUnderTest } from "./system-under-test.ts";

export interface UnfiredFault {
  /** Its place in the scenario's list, from 0. */
  readonly index: number;
  readonly reason: string;
}

interface Wait {
  readonly trigger: TriggerPlan;
  remaining: number;
  readonly onMatch: (subjects: readonly string[]) => void;
}

export const CUT_SHORT = "the scenario's duration ended before it had restarted every node";
export const HELD_BACK = "more brokers than maxFaultyBrokers would have been faulty or recovering";

/** The faults that can fire and find nothing to act on. */
const NO_EFFECT: Readonly<Partial<Record<FaultSpec["do"], string>>> = {
  delay: "no message that it was to hold was sent",
  pause: "its target was not running",
  seek: "its target had no such partition",
  "pause-reading": "its target had no such partition",
};

export class Injector {
  /** By index, the faults that fired and have so far had no effect, each with the reason. */
  readonly idleFaults = new Map<number, string>();
  /** By index, the operator's actions that have begun and have neither been carried out nor refused. */
  readonly unfinishedActions = new Set<number>();
  /** Why a fault did not fire, if healing came first. */
  lateReason = "its time is past the scenario's duration";
  /** The reason to give for each fault if the run ends without its firing. */
  private readonly unfired = new Map<number, string>();
  private readonly waits: Wait[] = [];
  private readonly timers: Timer[] = [];
  /** The undoing of each fault in force, with the hosts that it is aimed at. */
  private readonly inForce = new Map<Undo, readonly string[]>();
  private readonly recovering = new Set<string>();
  readonly operator: Operator;
  private healCount = 0;

  constructor(private readonly cluster: SystemUnderTest) {
    this.operator = new Operator(cluster, ({ index }, name) => {
      if (cluster.history.removedServers.has(name)) return;
      cluster.simulation.emit(
        { kind: "fault-start", index, spec: { do: "stop" }, targets: [name], others: [] },
        OPERATOR_HOST,
      );
      cluster.node(name).remove(false);
    });
  }

  get unfiredFaults(): UnfiredFault[] {
    return Array.from(this.unfired, ([index, reason]) => ({ index, reason }));
  }

  /** The events that some fault is waiting for now. */
  get awaitedEvents(): TriggerPlan["event"][] {
    return this.waits.map(({ trigger }) => trigger.event);
  }

  /** Whether any fault is in force or waiting for an event, or the operator is at work. */
  get isActive(): boolean {
    return this.inForce.size + this.waits.length + this.unfinishedActions.size > 0;
  }

  arm(faults: readonly FaultPlan[]): void {
    for (const fault of faults) {
      const { index, when } = fault;
      const fireLater = (subjects: readonly string[]): void => {
        this.unfired.set(index, this.lateReason);
        this.after(fault.afterUs, () => this.fire(fault, subjects));
      };
      this.unfired.set(index, this.lateReason);
      this.after(this.cluster.originUs + fault.atUs - this.cluster.simulation.scheduler.nowUs, () => {
        if (when === undefined) return fireLater([]);
        this.unfired.set(index, `the ${when.event} that it waits for never happened`);
        this.waits.push({ trigger: when, remaining: when.nth, onMatch: fireLater });
      });
    }
  }

  /** Calls back at each event that a fault could wait for under this name, until healing. */
  onEach(event: TriggerPlan["event"], callback: () => void): void {
    const onMatch = (): void => {
      callback();
      this.onEach(event, callback);
    };
    this.waits.push({ trigger: { event, nodes: undefined, partition: undefined, nth: 1 }, remaining: 1, onMatch });
  }

  /** Takes down the `nth` of the brokers that are down from the start, counting from 0. */
  holdDown(name: string, nth: number, kind: "stop" | "kill"): void {
    const fault = { index: -1 - nth, spec: { do: kind }, targets: [name], others: [] };
    this.recovering.add(name);
    this.cluster.simulation.emit({ kind: "fault-start", ...fault }, OPERATOR_HOST);
    this.keepInForce(fault, [applyToProcess(kind, fault.spec, this.cluster.node(name))]);
  }

  observe(event: RunEvent, node: string): void {
    if (this.waits.length === 0) return;
    const partition = "partition" in event ? event.partition : undefined;
    for (const wait of [...this.waits])
      this.count(wait, subjectsOf(wait.trigger.event, event, node, this.cluster.history), partition);
  }

  /** Takes word of an event of which too little is known for the history, as when a real server's log tells of it. */
  notice(event: TriggerPlan["event"], subject: string, partition?: TopicPartition): void {
    for (const wait of [...this.waits]) if (wait.trigger.event === event) this.count(wait, [subject], partition);
  }

  /** Ends every fault in force, and makes sure that no other armed so far fires. */
  heal(): void {
    this.healCount++;
    this.waits.length = 0;
    for (const timer of this.timers) timer.cancel();
    for (const end of this.inForce.keys()) end();
  }

  /** Ends the faults in force that are aimed at this host. */
  relieve(host: string): void {
    for (const [end, targets] of this.inForce) if (targets.includes(host)) end();
  }

  isUnderFault(host: string): boolean {
    for (const targets of this.inForce.values()) if (targets.includes(host)) return true;
    return false;
  }

  private count(wait: Wait, about: readonly string[], partition: TopicPartition | undefined): void {
    const { event, nodes, partition: wanted } = wait.trigger;
    if (about.length === 0 || (partition !== undefined && !isAbout(partition, wanted, event))) return;
    const subjects =
      nodes === undefined ? about : this.cluster.hosts.resolve(nodes, about).filter((each) => about.includes(each));
    if (subjects.length === 0 || --wait.remaining > 0) return;
    remove(this.waits, wait);
    wait.onMatch(subjects);
  }

  /** A broker counts from the start of a fault that is aimed at it until it has recovered. */
  private wouldOverspend(targets: readonly string[]): boolean {
    const { maxFaultyBrokers, brokers } = this.cluster.plan;
    if (maxFaultyBrokers === undefined) return false;
    for (const { id, name } of brokers)
      if (this.recovering.has(name) && !this.isUnderFault(name) && hasRecovered(id, this.cluster))
        this.recovering.delete(name);
    return brokers.filter(({ name }) => this.recovering.has(name) || targets.includes(name)).length > maxFaultyBrokers;
  }

  private after(delayUs: number, callback: () => void): void {
    this.timers.push(this.cluster.simulation.scheduler.timer(callback).setIn(delayUs));
  }

  /** Each stop shows in the history as a fault of its own. */
  private roll(fault: FaultPlan, targets: readonly string[]): void {
    const { index, spec } = fault;
    const { healCount } = this;
    const stop = (name: string): Undo | undefined => {
      const end = this.fire({ ...fault, spec: { do: "stop", target: name }, targets: [{ role: "node", name }] }, []);
      if (end !== undefined && fault.reinstall !== undefined) reinstall(this.cluster, name, fault.reinstall);
      if (targets.slice(targets.indexOf(name) + 1).some((later) => !this.cluster.history.removedServers.has(later)))
        this.unfired.set(index, `${CUT_SHORT}; it was waiting for ${name}`);
      return end;
    };
    spawn(
      restartInTurn(this.cluster, {
        targets,
        downtimeUs: durationUs(spec.downtime ?? "1s"),
        stop,
        isOver: () => this.healCount > healCount,
      }),
    );
  }

  private act(action: OperatorAction, fault: FaultPlan, named: readonly string[]): void {
    const { cluster, unfinishedActions } = this;
    const { index, spec } = fault;
    const brokers = cluster.plan.brokers.filter(({ name }) => named.includes(name));
    if (spec.target !== undefined && brokers.length === 0) {
      this.unfired.set(index, "its target named no broker when its time came");
      return;
    }
    const others = brokers.map(({ name }) => name);
    this.unfired.delete(index);
    unfinishedActions.add(index);
    cluster.simulation.emit({ kind: "fault-start", index, spec, targets: [], others }, OPERATOR_HOST);
    cluster.administer(
      (admin) => this.operator.act(action, fault, brokers, admin),
      (error) => {
        unfinishedActions.delete(index);
        cluster.simulation.emit(
          error === "NONE" ? { kind: "action-done", index } : { kind: "action-failed", index, error },
          OPERATOR_HOST,
        );
      },
    );
  }

  /** Returns how to end the fault, if it is now in force. */
  private fire(fault: FaultPlan, subjects: readonly string[]): Undo | undefined {
    const { cluster } = this;
    const { hosts, simulation } = cluster;
    const { index, spec } = fault;
    const kind = spec.do;
    // On KRaft, the way to move the controller is to restart it.
    const isBounce = kind === "move-controller" && cluster.plan.switches.kraft;
    const named = hosts.resolve(isBounce ? [{ role: "controller" }] : fault.targets, subjects);
    if (isOneOf(kind, OPERATOR_ACTIONS) && !isBounce) {
      this.act(kind, fault, named);
      return;
    }
    const isForServers = kind === "destroy" || kind === "disk-failure" || fault.reinstall !== undefined;
    const targets = named.filter(
      (name) => !cluster.history.removedServers.has(name) && (!isForServers || cluster.installed.has(name)),
    );
    const isNetwork = isOneOf(kind, NETWORK_FAULTS);
    const from = fault.from
      ? hosts.resolve(fault.from, subjects)
      : hosts.everyone.filter((name) => !targets.includes(name));
    // With `target: brokers, from: brokers`, each broker is cut off from every other.
    const others = isNetwork ? from.filter((other) => targets.some((target) => target !== other)) : [];
    if (targets.length === 0 || (isNetwork && others.length === 0)) {
      this.unfired.set(index, `its ${targets.length === 0 ? "target" : '"from"'} named nobody when its time came`);
      return;
    }
    if (isOneOf(kind, ROLLS) || isOneOf(kind, OPERATOR_ACTIONS)) {
      const isDownFromTheStart = (name: string): boolean =>
        this.isUnderFault(name) && cluster.plan.brokers.some((each) => each.name === name && each.isDown);
      const running = targets.filter((name) => !isDownFromTheStart(name));
      if (running.length === 0) this.unfired.set(index, "its target is down from the start");
      else this.roll(fault, running);
      return;
    }
    if (this.wouldOverspend(targets)) {
      this.unfired.set(index, HELD_BACK);
      return;
    }
    for (const target of targets) this.recovering.add(target);
    this.unfired.delete(index);
    simulation.emit({ kind: "fault-start", index, spec, targets, others }, OPERATOR_HOST);

    const reason = NO_EFFECT[kind];
    if (reason !== undefined) this.idleFaults.set(index, reason);
    const onEffect = (): void => void this.idleFaults.delete(index);
    const undos = targets.flatMap((target) => {
      const { host } = cluster.node(target);
      if (isOneOf(kind, CONSUMER_ACTIONS))
        return instructConsumer(kind, fault, () => host.process && cluster.consumers.get(target), onEffect);
      if (kind === "pause" && host.process !== undefined) onEffect();
      if (!isOneOf(kind, NETWORK_FAULTS)) return applyToProcess(kind, spec, cluster.node(target));
      // A pair that is both ways round in the two lists gets the fault once in each direction.
      const isRepeat = (other: string): boolean =>
        other <= target && targets.includes(other) && others.includes(target) && (spec.direction ?? "both") === "both";
      const peers = others.filter((other) => other !== target && !isRepeat(other));
      return peers.flatMap((other) =>
        applyToLinks(kind, spec, simulation.network, cluster.node(target), cluster.node(other), onEffect),
      );
    });
    if (kind === "disconnect" || kind === "seek" || kind === "destroy") return;

    const end = this.keepInForce({ index, spec, targets, others }, undos);
    if (fault.forUs !== undefined) this.after(fault.forUs, end);
    if (fault.until !== undefined)
      this.waits.push({ trigger: fault.until, remaining: fault.until.nth, onMatch: () => this.after(0, end) });
    return end;
  }

  private keepInForce(fault: Omit<FaultEvent, "kind">, undos: readonly Undo[]): Undo {
    const end = (): void => {
      if (!this.inForce.delete(end)) return;
      this.cluster.simulation.emit({ kind: "fault-end", ...fault }, OPERATOR_HOST);
      for (const undo of undos) undo();
    };
    this.inForce.set(end, fault.targets);
    return end;
  }
}

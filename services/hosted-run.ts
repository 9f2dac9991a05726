// A cluster with real services in it, and the clock that drives both. After each step in which a service has run, its
// promises settle before the next step, so nothing that it does depends on the wall's clock.

import { setImmediate } from "node:timers";
import type { Plan } from "../scenarios/plan/plan.ts";
import { Cluster } from "../scenarios/run/cluster.ts";
import { beginLoad, conclude, heal } from "../scenarios/run/phases.ts";
import { isReplicated, openTransactionFinder } from "../scenarios/run/settle.ts";
import { defaultSettleUs } from "../scenarios/run/timing.ts";
import { DATABASE_HOST } from "../scenarios/workloads/database.ts";
import { present } from "../sim/assert.ts";
import type { Program } from "../sim/context.ts";
import { MS, SECOND } from "../sim/time.ts";
import type { Tracer } from "../sim/trace.ts";
import { readersBehind } from "../spec/checkers/no-progress.ts";
import type { RunEvent } from "../spec/history/events.ts";
import type { Assembly } from "./assembly.ts";
import type { Databases } from "./database.ts";
import { Guest, Venue } from "./guest.ts";
import { kafkaConfigFor } from "./kafkajs/socket-factory.ts";
import { Traffic } from "./kafkajs/traffic.ts";
import type { Start, System } from "./system.ts";
import { observedTerms } from "./terms.ts";
import { Witness } from "./witness.ts";

const STEP_US = 250 * MS;
/** All must be settled twice, this far apart, since a service may hold work back on a timer. */
const SECOND_LOOK_US = 5 * SECOND;
/** kafkajs's defaults for a session, a rebalance and the age of metadata, one after another. */
const GUEST_RECOVERY_US = 390 * SECOND;

/** Taken now, since this module's binding is virtual while a run goes on, and a test may fake it too. */
const nextTurn = setImmediate;

export class HostedRun {
  readonly cluster: Cluster;
  readonly venue = new Venue();
  readonly witness: Witness;
  private readonly traffics = new WeakMap<Guest, Traffic>();
  /** By host, for its latest process. */
  private readonly latest = new Map<string, Traffic>();
  private readonly loadEnds: (readonly [Guest, AbortController])[] = [];

  constructor(
    plan: Plan,
    private readonly assembly: Assembly,
    private readonly databases: Databases,
    system: System,
    tracer: Tracer<RunEvent> | undefined,
  ) {
    const { starts, onlyReaders } = assembly;
    const programs = new Map<string, Program<RunEvent>>();
    for (const { name, application } of plan.guests) {
      const instance = Number(name.slice(application.length + 1) || 1);
      programs.set(name, () => this.startService(this.guestOn(name), instance, present(starts.get(application), name)));
    }
    programs.set(DATABASE_HOST, () => databases.serve(this.guestOn(DATABASE_HOST)));
    this.cluster = new Cluster(plan, { tracer }, { programs });
    this.witness = new Witness(
      this.cluster,
      this.venue,
      system,
      plan.guests.filter(({ application }) => onlyReaders.has(application)).map(({ name }) => name),
    );
  }

  trafficOf(guest: Guest | undefined): Traffic | undefined {
    return guest && this.traffics.get(guest);
  }

  async runPhases(): Promise<void> {
    const { cluster } = this;
    const hosts = [
      ...cluster.plan.guests.map(({ name }) => name),
      ...cluster.services.filter((name) => name === DATABASE_HOST),
    ];
    try {
      const endUs = beginLoad(cluster);
      await this.advanceTo(endUs);
      heal(cluster);
      for (const [guest, controller] of this.loadEnds)
        guest.context.after(0, () => guest.enter(() => controller.abort()));
      await this.settle();
      for (const name of hosts) cluster.node(name).host.process?.pause();
      conclude(cluster);
    } finally {
      for (const name of hosts) cluster.node(name).host.kill();
    }
  }

  private guestOn(host: string): Guest {
    return new Guest(present(this.cluster.node(host).host.process, host), this.venue);
  }

  private startService(guest: Guest, instance: number, start: Start): void {
    const { plan, history } = this.cluster;
    const { name } = guest.context;
    const traffic = new Traffic(guest, this.witness);
    const controller = new AbortController();
    this.traffics.set(guest, traffic);
    this.latest.set(name, traffic);
    if (history.healedUs < 0) this.loadEnds.push([guest, controller]);
    else controller.abort();
    guest.enter(() =>
      start({ kafkaConfig: kafkaConfigFor(traffic, plan), name, instance, loadEnded: controller.signal }),
    );
  }

  private async advanceTo(timeUs: number): Promise<void> {
    const { venue } = this;
    const { scheduler } = this.cluster.simulation;
    do {
      const guest = venue.entered;
      if (guest === undefined) continue;
      await new Promise((resolve) => nextTurn(resolve));
      venue.entered = undefined;
      if (venue.refusal !== undefined) throw venue.refusal;
      guest.afterStep();
    } while (scheduler.fireNext(timeUs));
    this.cluster.advanceTo(timeUs);
  }

  private async settle(): Promise<void> {
    const { plan, history, simulation } = this.cluster;
    const { scheduler } = simulation;
    const { patienceUs } = this.assembly;
    const deadlineUs = scheduler.nowUs + (plan.settleUs ?? defaultSettleUs(plan) + GUEST_RECOVERY_US + patienceUs);
    const hasOpenTransaction = openTransactionFinder(history);
    const isSettled = (): boolean => {
      if (this.databases.isBusy || ![...this.latest.values()].every((traffic) => this.isAtRest(traffic))) return false;
      for (const { timeMs } of this.witness.awaited.values())
        if (scheduler.nowUs < timeMs * MS + patienceUs) return false;
      const terms = observedTerms(this.cluster, this.witness);
      return (
        plan.brokers.every(({ name }) => history.startedBrokers.has(name) && history.registeredBrokers.has(name)) &&
        [...history.senders.values()].every(({ pendingCount }) => pendingCount === 0) &&
        [...history.partitions.values()].every(
          (partition) =>
            isReplicated(partition) &&
            !hasOpenTransaction(partition) &&
            readersBehind(partition, partition.actingLeader?.highWatermark ?? 0, terms).length === 0,
        )
      );
    };
    for (let wasSettled = false; scheduler.nowUs < deadlineUs; ) {
      await this.advanceTo(Math.min(scheduler.nowUs + (wasSettled ? SECOND_LOOK_US : STEP_US), deadlineUs));
      const before: boolean = wasSettled;
      wasSettled = isSettled();
      if (before && wasSettled) return;
    }
  }

  /** It is running, and is a member in good standing of every group that its host has been in. */
  private isAtRest({ guest, memberships, handlersRunning }: Traffic): boolean {
    const groups = [...this.witness.groups].filter(([, { members }]) => members.has(guest.context.name));
    const { healedUs } = this.cluster.history;
    return (
      guest.isAlive &&
      handlersRunning === 0 &&
      groups.every(([group]) => (memberships.get(group)?.confirmedUs ?? -1) > healedUs)
    );
  }
}

// One node's time as the active controller. It acts on each record as it writes it, and answers nobody until
// all that it has written is committed, so no answer rests on a record that could be lost. Follows QuorumController.

import { assert } from "../../sim/assert.ts";
import { uniform } from "../../sim/collections.ts";
import type { Timer } from "../../sim/scheduler.ts";
import type { MetadataRecord } from "../protocol/metadata-records.ts";
import { startingSettings } from "../replica/environment.ts";
import { ControllerInvariants } from "./controller-invariants.ts";
import type { NodeEnvironment } from "./environment.ts";
import { applySettings, MetadataImage } from "./image.ts";
import type { MetadataLog } from "./metadata-log.ts";
import type { RaftLeader } from "./raft-leader.ts";

export class ControllerTerm {
  /** Its own, since it is ahead of what the node's broker has read. */
  readonly environment: NodeEnvironment;
  readonly image = new MetadataImage();
  readonly invariants: ControllerInvariants;
  private readonly deferred: { readonly offset: number; readonly done: (isCommitted: boolean) => void }[] = [];
  private readonly timers: Timer[] = [];

  constructor(
    node: NodeEnvironment,
    private readonly log: MetadataLog,
    readonly leader: RaftLeader,
  ) {
    const { brokerId, profile, dynamicConfig, features } = node;
    this.environment = uniform({
      ...node,
      ...startingSettings(brokerId, profile, dynamicConfig.file, features.formattedLevels),
    });
    for (const { records } of log.read(0)) for (const record of records) this.replay(record);
    assert(log.highWatermark === leader.nextOffset, "a controller took over before its whole log was committed");
    this.invariants = new ControllerInvariants(this.environment, this.image);
  }

  write(record: MetadataRecord): void {
    this.invariants.writing(record, this.leader.nextOffset);
    this.leader.append(record);
    this.replay(record);
  }

  whenCommitted(done: (isCommitted: boolean) => void): void {
    this.deferred.push({ offset: this.leader.nextOffset, done });
    this.onCommit();
  }

  onCommit(): void {
    const { deferred, log } = this;
    while (deferred[0] !== undefined && deferred[0].offset <= log.highWatermark) deferred.shift()?.done(true);
  }

  /** Ties a timer to the term. */
  own(timer: Timer): Timer {
    this.timers.push(timer);
    return timer;
  }

  end(): void {
    if (this.deferred.length > 0) this.environment.context.probe("controller-resigns-with-uncommitted");
    for (const timer of this.timers) timer.cancel();
    for (const { done } of this.deferred.splice(0)) done(false);
  }

  private replay(record: MetadataRecord): void {
    this.image.replay(record);
    applySettings(record, this.environment);
  }
}

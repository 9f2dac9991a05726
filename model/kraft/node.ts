// One KRaft process: a broker, a controller or both, on one copy of the metadata log. Follows KafkaRaftServer.

import { spawn, type Task } from "../../sim/task.ts";
import { msToUs, NEVER_US } from "../../sim/time.ts";
import type { Broker } from "../broker/broker.ts";
import { supports } from "../config/cluster-levels.ts";
import { exitIfUnwritable } from "../log/log-directory.ts";
import { ControllerLink } from "../protocol/controller-link.ts";
import { CONTROLLER_PORT, MAX_BROKER_ID } from "../protocol/names.ts";
import { QuorumController } from "./controller.ts";
import type { NodeEnvironment } from "./environment.ts";
import { KRaftBroker } from "./kraft-broker.ts";
import { RaftClient, type RaftListener } from "./raft-client.ts";

export class KRaftNode implements RaftListener {
  private readonly raft: RaftClient;
  private readonly controller: QuorumController | undefined;
  private readonly brokerRole: KRaftBroker | undefined;
  private checkedOffset = 0;

  constructor(private readonly environment: NodeEnvironment) {
    const { context, brokerId, voterIds } = environment;
    this.raft = new RaftClient(environment, this);
    this.controller = voterIds.includes(brokerId) ? new QuorumController(environment, this.raft) : undefined;
    this.brokerRole = brokerId <= MAX_BROKER_ID ? new KRaftBroker(environment, this.raft) : undefined;
    context.onTerminate(() => spawn(this.stop()));
    this.raft.start();
    if (this.controller !== undefined) spawn(this.registerController());
  }

  get broker(): Broker | undefined {
    return this.brokerRole?.broker;
  }

  onRoleChange(): void {
    this.controller?.onRoleChange();
  }

  /** The broker has a thread of its own for this, so a fault can come between a commit and its acting on it. */
  onCommit(): void {
    // It has just written the metadata log, which is on the same disk as everything else.
    if (this.environment.context.disk.hasFailed && exitIfUnwritable(this.environment.context)) return;
    if (!this.supportsCommittedLevels()) {
      this.environment.context.emit({ kind: "level-unsupported" });
      this.environment.context.exit("its release does not support the cluster's feature levels");
      return;
    }
    this.controller?.onCommit();
    this.brokerRole?.noticeCommit();
  }

  private supportsCommittedLevels(): boolean {
    const { log } = this.raft;
    const { features, profile } = this.environment;
    let levels = this.checkedOffset === 0 ? features.formattedLevels : undefined;
    for (const { records } of log.read(this.checkedOffset, log.highWatermark))
      for (const record of records) if (record.type === "FeatureLevel") levels = record.levels;
    this.checkedOffset = log.highWatermark;
    return levels === undefined || supports(profile.supportedLevels, levels);
  }

  /** KIP-919: it tells the active controller which feature levels it supports. */
  private *registerController(): Task {
    const { context, config, brokerId: controllerId, profile } = this.environment;
    const options = { requestTimeoutUs: msToUs(config["controller.socket.timeout.ms"]), port: CONTROLLER_PORT };
    const link = new ControllerLink(context, () => this.raft.state.leaderId, options);
    yield* link.call(
      { api: "ControllerRegistration", controllerId, supportedLevels: profile.supportedLevels },
      NEVER_US,
    );
    link.close();
  }

  private *stop(): Task {
    if (this.brokerRole !== undefined) yield* this.brokerRole.shutDown();
    yield* this.raft.shutDown();
    this.environment.context.exit("stopped");
  }
}

// One KRaft process: a broker, a controller or both, on one copy of the metadata log. Follows KafkaRaftServer.

import { spawn, type Task } from "../../sim/task.ts";
import type { Broker } from "../broker/broker.ts";
import { MAX_BROKER_ID } from "../protocol/names.ts";
import { QuorumController } from "./controller.ts";
import type { NodeEnvironment } from "./environment.ts";
import { KRaftBroker } from "./kraft-broker.ts";
import { RaftClient, type RaftListener } from "./raft-client.ts";

export class KRaftNode implements RaftListener {
  private readonly raft: RaftClient;
  private readonly controller: QuorumController | undefined;
  private readonly brokerRole: KRaftBroker | undefined;

  constructor(private readonly environment: NodeEnvironment) {
    const { context, brokerId, voterIds } = environment;
    this.raft = new RaftClient(environment, this);
    this.controller = voterIds.includes(brokerId) ? new QuorumController(environment, this.raft) : undefined;
    this.brokerRole = brokerId <= MAX_BROKER_ID ? new KRaftBroker(environment, this.raft) : undefined;
    context.onTerminate(() => spawn(this.stop()));
    this.raft.start();
  }

  get broker(): Broker | undefined {
    return this.brokerRole?.broker;
  }

  onRoleChange(): void {
    this.controller?.onRoleChange();
  }

  /** The broker has a thread of its own for this, so a fault can come between a commit and its acting on it. */
  onCommit(): void {
    this.controller?.onCommit();
    this.brokerRole?.noticeCommit();
  }

  private *stop(): Task {
    if (this.brokerRole !== undefined) yield* this.brokerRole.shutDown();
    yield* this.raft.shutDown();
    this.environment.context.exit("stopped");
  }
}

// One KRaft process: a broker, a controller or both, on one copy of the metadata log. Follows KafkaRaftServer.

import { spawn, type Task } from "../../sim/task.ts";
import { MAX_BROKER_ID } from "../protocol/names.ts";
import { QuorumController } from "./controller.ts";
import type { NodeEnvironment } from "./environment.ts";
import { KRaftBroker } from "./kraft-broker.ts";
import { RaftClient, type RaftListener } from "./raft-client.ts";

export class KRaftNode implements RaftListener {
  private readonly raft: RaftClient;
  private readonly controller: QuorumController | undefined;
  private readonly broker: KRaftBroker | undefined;

  constructor(private readonly environment: NodeEnvironment) {
    const { context, brokerId, voterIds } = environment;
    this.raft = new RaftClient(environment, this);
    this.controller = voterIds.includes(brokerId) ? new QuorumController(environment, this.raft) : undefined;
    this.broker = brokerId <= MAX_BROKER_ID ? new KRaftBroker(environment, this.raft) : undefined;
    context.onTerminate(() => spawn(this.stop()));
    this.raft.start();
  }

  onRoleChange(): void {
    this.controller?.onRoleChange();
  }

  /** The broker has a thread of its own for this, so a fault can come between a commit and its acting on it. */
  onCommit(): void {
    this.controller?.onCommit();
    this.broker?.noticeCommit();
  }

  private *stop(): Task {
    if (this.broker !== undefined) yield* this.broker.shutDown();
    yield* this.raft.shutDown();
    this.environment.context.exit("stopped");
  }
}

// A voter's controller: it serves the controller's port, and is active while its node leads the quorum and
// has committed a record of its own. Follows ControllerApis and QuorumController.

import { assert } from "../../sim/assert.ts";
import type { Timer } from "../../sim/scheduler.ts";
import type { Socket } from "../../sim/socket.ts";
import { msToUs, SECOND } from "../../sim/time.ts";
import { unusualDelayUs } from "../buggify/controller-choices.ts";
import type { ControllerRequest } from "../protocol/kraft-messages.ts";
import type { Request, Response } from "../protocol/messages.ts";
import { CONTROLLER_PORT, NO_BROKER, NO_EPOCH } from "../protocol/names.ts";
import { RequestChannel } from "../protocol/request-channel.ts";
import { ClusterControl, heartbeatRefusal } from "./cluster-control.ts";
import { ConfigControl } from "./config-control.ts";
import type { NodeEnvironment } from "./environment.ts";
import type { RaftClient } from "./raft-client.ts";
import type { RaftLeader } from "./raft-leader.ts";
import { ReplicationControl } from "./replication-control.ts";
import { ControllerTerm } from "./term.ts";
import { TopicControl } from "./topic-control.ts";

interface ActiveState {
  readonly term: ControllerTerm;
  readonly balancer: Timer;
  readonly replication: ReplicationControl;
  readonly cluster: ClusterControl;
  readonly topics: TopicControl;
  readonly configs: ConfigControl;
}

export class QuorumController {
  private active: ActiveState | undefined = undefined;

  constructor(
    private readonly environment: NodeEnvironment,
    private readonly raft: RaftClient,
  ) {
    environment.context.listen((socket) => new ControllerChannel(environment, socket, this), CONTROLLER_PORT);
  }

  onCommit(): void {
    const { leader } = this.raft;
    if (leader !== undefined) this.active ??= this.claim(leader);
    if (this.active === undefined) return;
    const { term, balancer } = this.active;
    const { config, switches } = this.environment;
    term.onCommit();
    // Before 4.0 the wait for a preferred election runs from when some partition first needs one.
    const isWaiting = switches.heartbeatTracker || balancer.armed || !config["auto.leader.rebalance.enable"];
    if (!isWaiting && term.image.imbalanced.size > 0)
      balancer.setIn(config["leader.imbalance.check.interval.seconds"] * SECOND);
  }

  onRoleChange(): void {
    const { active } = this;
    if (active === undefined) return;
    this.active = undefined;
    active.term.end();
    this.environment.context.emit({ kind: "controller-resigned" });
  }

  handle(request: Request, respond: (response: Response) => void): void {
    const { api } = request;
    if (api === "QuorumFetch" || api === "Vote" || api === "BeginQuorumEpoch" || api === "EndQuorumEpoch") {
      this.raft.handle(request, respond);
      return;
    }
    const { context } = this.environment;
    const delayUs = unusualDelayUs(context, "slow-controller");
    if (delayUs === 0) this.serve(request as ControllerRequest, respond);
    else context.after(delayUs, () => this.serve(request as ControllerRequest, respond));
  }

  private serve(own: ControllerRequest, respond: (response: Response) => void): void {
    const { active } = this;
    if (active === undefined) {
      respond(notController(own));
      return;
    }
    const { invariants, leader } = active.term;
    assert(leader === this.raft.leader, "a controller is active outside its time as the quorum's leader");
    invariants.received(own);
    const response = decide(active, own);
    invariants.answered(response);
    const { nextOffset } = leader;
    const answer = (given: Response): void => {
      assert(
        given !== response || this.raft.log.highWatermark >= nextOffset,
        "an answer rests on an uncommitted record",
      );
      respond(given);
    };
    active.term.whenCommitted((isCommitted) => answer(isCommitted ? response : notController(own)));
  }

  private claim(leader: RaftLeader): ActiveState {
    const { context, config, switches, brokerId } = this.environment;
    const term = new ControllerTerm(this.environment, this.raft.log, leader);
    const replication = new ReplicationControl(term);
    const every = (periodUs: number, task: () => void): unknown =>
      periodUs > 0 && term.own(context.chore(periodUs, task));
    context.emit({ kind: "controller-elected", brokerId, controllerEpoch: leader.epoch });
    for (const { fenced, inControlledShutdown } of term.image.brokers.values())
      if (inControlledShutdown && !fenced) context.probe("controller-inherits-shutdown");
    for (const { partition } of term.image.where((each) => each.leader === NO_BROKER))
      context.probe("controller-inherits-leaderless", partition);
    const noOpUs = msToUs(config["metadata.max.idle.interval.ms"]);
    if (noOpUs > 0) term.own(context.every(noOpUs, () => term.write(NO_OP))).role = "liveness";
    if (switches.kraftUncleanElection)
      every(msToUs(config["unclean.leader.election.interval.ms"]), () => replication.electUncleanWhereAllowed());
    const balancer = term.own(
      context.timer(() => replication.electPreferred([...term.image.partitions.values()]), "chore"),
    );
    if (config["auto.leader.rebalance.enable"] && switches.heartbeatTracker)
      every(config["leader.imbalance.check.interval.seconds"] * SECOND, () => balancer.setIn(0));
    return {
      term,
      balancer,
      replication,
      cluster: new ClusterControl(term, replication),
      topics: new TopicControl(term, replication),
      configs: new ConfigControl(term),
    };
  }
}

const NO_OP = { type: "NoOp" } as const;

class ControllerChannel extends RequestChannel {
  constructor(
    { context }: NodeEnvironment,
    socket: Socket,
    private readonly controller: QuorumController,
  ) {
    super(context, socket);
  }

  protected dispatch(request: Request): void {
    this.controller.handle(request, this.respond);
  }
}

function decide({ term, cluster, replication, topics, configs }: ActiveState, request: ControllerRequest): Response {
  switch (request.api) {
    case "BrokerHeartbeat":
      return cluster.heartbeat(request);
    case "BrokerRegistration":
      return cluster.register(request);
    case "AlterIsr":
      return replication.alterIsr(request);
    case "ControllerRegistration":
      return { api: request.api, error: cluster.registerController(request) };
    case "UnregisterBroker":
      return { api: request.api, error: cluster.unregister(request.brokerId) };
    case "AssignReplicasToDirs":
      return { api: request.api, error: replication.assignDirectory(request) };
    case "AlterConfigs":
    case "IncrementalAlterConfigs":
      return { api: request.api, ...configs.alterConfigs(request) };
    case "DescribeQuorum":
      return { api: request.api, error: "NONE", quorum: term.leader.describe() };
    case "UpdateFeatures":
      return { api: request.api, error: configs.updateFeatures(request.levels) };
    default:
      return topics.handle(request);
  }
}

function notController({ api }: ControllerRequest): Response {
  const error = "NOT_CONTROLLER";
  if (api === "BrokerHeartbeat") return heartbeatRefusal(error);
  if (api === "BrokerRegistration") return { api, error, brokerEpoch: NO_EPOCH };
  if (api === "ElectLeaders" || api === "AlterPartitionReassignments" || api === "ListPartitionReassignments")
    return { api, error, results: [] };
  return api === "AlterIsr" ? { api, error, partitions: [] } : { api, error };
}

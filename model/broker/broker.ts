// One broker process on ZooKeeper, from start to stop. Follows KafkaServer.
// It starts from its disk alone, and has no role in any partition until the controller gives it one.

import { spawn, type Task } from "../../sim/task.ts";
import { msToUs } from "../../sim/time.ts";
import { Admin } from "../admin/admin.ts";
import { Controller } from "../controller/controller.ts";
import { LogManager } from "../log/log-manager.ts";
import { NO_EPOCH } from "../protocol/names.ts";
import { unlessExpired, ZkClient } from "../zookeeper/client.ts";
import { type BrokerRegistration, brokerPath, TOPIC_CONFIGS } from "../zookeeper/paths.ts";
import { AlterIsrWriter } from "./alter-isr-writer.ts";
import { ClientChannel, type Services } from "./client-channel.ts";
import { ControlPlane, readTopicOverrides } from "./control-plane.ts";
import { requestControlledShutdown } from "./controlled-shutdown.ts";
import { Coordinators } from "./coordinators.ts";
import type { BrokerEnvironment } from "./environment.ts";
import { HostedPartitions } from "./hosted-partitions.ts";
import { shrinkIsrsForever } from "./isr-expiration.ts";
import { MetadataCache } from "./metadata-cache.ts";
import { MetadataHandler } from "./metadata-handler.ts";
import { ReplicaManager } from "./replica-manager.ts";
import { ZkIsrWriter } from "./zk-isr-writer.ts";

export class Broker {
  private brokerEpoch = NO_EPOCH;
  private isRunning = false;
  private readonly zk: ZkClient;
  private readonly controller: Controller;
  private readonly channels = new Set<ClientChannel>();

  constructor(private readonly environment: BrokerEnvironment) {
    const { context, config, switches } = environment;
    this.zk = new ZkClient(context, {
      sessionTimeoutUs: msToUs(config["zookeeper.session.timeout.ms"]),
      onExpiry: switches.resignBeforeNewSession ? (renew) => this.controller.expire(renew) : undefined,
      onNewSession: () => this.rejoin(),
    });
    this.controller = new Controller(environment, this.zk);
    spawn(unlessExpired(this.start()), (started) => {
      if (started === undefined) context.exit("its ZooKeeper session expired while it was starting");
    });
  }

  private *start(): Task<boolean> {
    const { environment, zk, controller } = this;
    const { context, config, switches } = environment;
    const connectTimeoutMs = config["zookeeper.connection.timeout.ms"] ?? config["zookeeper.session.timeout.ms"];
    const giveUp = context.after(msToUs(connectTimeoutMs), () => context.exit("it could not reach ZooKeeper"));
    yield* zk.untilConnected();
    giveUp.cancel();

    const overrides = yield* readTopicOverrides(zk, yield* zk.children(TOPIC_CONFIGS));
    const logs = new LogManager(context, config, switches, new Map(overrides));
    const replicas = this.serve(logs);
    if (!switches.controllerEventQueue) yield* controller.standAndWait();
    else if (!switches.registerBeforeController) controller.reelect();
    while (!(yield* this.register())) {
      if (switches.registrationConflictAborts) {
        yield* this.shutDown(logs, replicas, "its last registration is still in ZooKeeper");
        return false;
      }
      yield* context.sleep(msToUs(config["zookeeper.session.timeout.ms"]));
    }
    controller.reelect();
    this.isRunning = true;
    for (const channel of this.channels) channel.release();
    context.onTerminate(() => spawn(this.stop(logs, replicas)));
    context.emit({ kind: "broker-started" });
    return true;
  }

  private serve(logs: LogManager): ReplicaManager {
    const { environment, zk, controller } = this;
    const { context, switches } = environment;
    const brokerEpoch = (): number => this.brokerEpoch;
    const metadata = new MetadataCache();
    const hosted = new HostedPartitions(environment, metadata);
    const coordinators = new Coordinators(hosted, zk.sessionId);
    const replicas = new ReplicaManager(hosted, logs, (partition) => coordinators.onRole(partition));
    const isrWriter = switches.isrViaController ? new AlterIsrWriter(hosted, brokerEpoch) : new ZkIsrWriter(hosted, zk);
    spawn(shrinkIsrsForever(hosted, isrWriter));
    const services: Services = {
      hosted,
      controller,
      coordinators,
      isrWriter,
      controlPlane: new ControlPlane(hosted, replicas, logs, zk, brokerEpoch),
      metadataHandler: new MetadataHandler(
        environment,
        metadata,
        new Admin(zk, switches, (purpose) => context.random(purpose)),
      ),
    };
    context.listen((socket) => {
      const channel = new ClientChannel(services, socket, (closed) => this.channels.delete(closed));
      this.channels.add(channel);
      if (switches.serveAfterRegistration && !this.isRunning) channel.hold();
      return channel;
    });
    return replicas;
  }

  /** Returns false if another session, such as this broker's before a crash, holds the registration. */
  private *register(): Task<boolean> {
    const { zk, environment } = this;
    const path = brokerPath(environment.brokerId);
    const data: BrokerRegistration = { rack: environment.config["broker.rack"] };
    const node = (yield* zk.call({ op: "create", path, data, mode: "ephemeral" })).node ?? (yield* zk.get(path));
    if (node === undefined) return yield* this.register();
    if (node.ephemeralOwner !== zk.sessionId) return false;
    this.brokerEpoch = node.czxid;
    return true;
  }

  /** After its session has expired, a broker registers again and looks at who the controller is. Its roles stay. */
  private rejoin(): void {
    if (!this.isRunning) return;
    const { controller } = this;
    const { controllerEventQueue, resignBeforeNewSession } = this.environment.switches;
    const register = this.register();
    // With one thread for both, a broker that wins the election takes over while it is itself unregistered.
    if (!controllerEventQueue) controller.reelect();
    if (controllerEventQueue && !resignBeforeNewSession) spawn(register);
    else controller.put(() => register);
    controller.reelect();
  }

  private *stop(logs: LogManager, replicas: ReplicaManager): Task {
    if (this.environment.config["controlled.shutdown.enable"]) {
      yield* unlessExpired(requestControlledShutdown(this.environment, this.zk, () => this.brokerEpoch));
    }
    yield* this.shutDown(logs, replicas, "stopped");
  }

  private *shutDown(logs: LogManager, replicas: ReplicaManager, reason: string): Task {
    const { context } = this.environment;
    this.isRunning = false;
    context.listen(undefined);
    for (const channel of this.channels) channel.close();
    replicas.shutDown();
    yield* context.sleep(logs.flushAll() - context.nowUs);
    logs.markCleanShutdown();
    this.controller.stop();
    yield* this.zk.close();
    context.exit(reason);
  }
}

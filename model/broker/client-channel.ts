// The broker's end of one connection. It works on one request at a time, so a parked request
// delays all that follow it. Follows SocketServer and KafkaApis.

import type { Timer } from "../../sim/scheduler.ts";
import type { Socket, SocketHandler } from "../../sim/socket.ts";
import { young } from "../../sim/young.ts";
import type { Controller } from "../controller/controller.ts";
import {
  fetchResponseBytes,
  MESSAGE_BYTES,
  type ProducePartitionResponse,
  type Request,
  type Response,
} from "../protocol/messages.ts";
import type { ControlPlane } from "./control-plane.ts";
import type { Coordinators } from "./coordinators.ts";
import { FetchSession } from "./fetch-session.ts";
import type { HostedPartitions } from "./hosted-partitions.ts";
import type { MetadataHandler } from "./metadata-handler.ts";
import { listOffsets, offsetForLeaderEpoch } from "./offset-lookups.ts";
import type { IsrWriter } from "./partition.ts";
import { ProduceHandler } from "./produce.ts";

/** The parts of a broker that requests go to. */
export interface Services {
  readonly hosted: HostedPartitions;
  readonly isrWriter: IsrWriter;
  readonly controlPlane: ControlPlane;
  readonly metadataHandler: MetadataHandler;
  readonly controller: Controller;
  readonly coordinators: Coordinators;
}

export class ClientChannel implements SocketHandler {
  private readonly queue: Request[] = [];
  private busy = false;
  private isHeld = false;
  private peerHasClosed = false;
  private produce: ProduceHandler | undefined = undefined;
  private fetch: FetchSession | undefined = undefined;
  /** Starts the next request in a step of its own, so that it never runs inside another's completion. */
  private readonly next: Timer;

  constructor(
    private readonly services: Services,
    private readonly socket: Socket,
    private readonly onClose: (channel: ClientChannel) => void,
  ) {
    this.next = services.hosted.environment.context.timer(() => {
      const request = this.queue.shift();
      if (request !== undefined) this.dispatch(request);
    });
  }

  /** Queues all requests until `release`. */
  hold(): void {
    this.isHeld = true;
    this.busy = true;
  }

  release(): void {
    if (this.isHeld) this.finish();
    this.isHeld = false;
  }

  received(request: unknown): void {
    if (this.busy) {
      this.queue.push(request as Request);
      return;
    }
    this.busy = true;
    this.dispatch(request as Request);
  }

  /** Requests already received are still carried out, until a response finds that nobody is there. */
  closed(): void {
    this.peerHasClosed = true;
    if (!this.busy) this.close();
  }

  close(): void {
    this.queue.length = 0;
    this.socket.close();
    // This may run inside a partition's walk over its watchers, which closing the session would disturb.
    const { fetch } = this;
    if (fetch !== undefined) this.services.hosted.environment.context.after(0, () => fetch.close());
    this.onClose(this);
  }

  private dispatch(request: Request): void {
    const { hosted, isrWriter, controlPlane, metadataHandler, controller, coordinators } = this.services;
    switch (request.api) {
      case "Fetch":
        this.fetch ??= new FetchSession(hosted, isrWriter, this.respond);
        this.fetch.handle(request);
        return;
      case "Produce":
        this.produce ??= new ProduceHandler(hosted, (partitions, acks) => this.finishProduce(partitions, acks));
        if (request.transactionalId === null) this.produce.handle(request);
        else coordinators.produceInTransaction(request, this.produce);
        return;
      case "ListOffsets":
        this.respond(listOffsets(hosted, request));
        return;
      case "OffsetForLeaderEpoch":
        this.respond(offsetForLeaderEpoch(hosted, request));
        return;
      case "Metadata":
        metadataHandler.handle(request, this.respond);
        return;
      case "ApiVersions":
        this.respond(request);
        return;
      case "LeaderAndIsr":
      case "UpdateMetadata":
      case "StopReplica":
        controlPlane.handle(request, this.respond);
        return;
      case "ControlledShutdown":
        controller.controlledShutdown(request, this.respond);
        return;
      case "AlterIsr":
        controller.alterIsr(request, this.respond);
        return;
      case "FindCoordinator":
        metadataHandler.findCoordinator(request, this.respond);
        return;
      default:
        coordinators.handle(request, this.respond);
    }
  }

  /** With acks=0 there is no response, and closing the connection is the only way to signal an error. */
  private finishProduce(partitions: readonly ProducePartitionResponse[], acks: number): void {
    if (acks !== 0) this.respond({ api: "Produce", partitions });
    else if (partitions.some(({ error }) => error !== "NONE")) this.close();
    else this.finish();
  }

  private readonly respond = young((response: Response): void => {
    if (this.peerHasClosed) {
      this.close();
      return;
    }
    this.socket.send(response, response.api === "Fetch" ? fetchResponseBytes(response) : MESSAGE_BYTES);
    this.finish();
  });

  private finish(): void {
    if (this.queue.length > 0) this.next.setIn(0);
    else if (this.peerHasClosed) this.close();
    else this.busy = false;
  }
}

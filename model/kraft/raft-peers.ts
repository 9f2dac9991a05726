// A node's requests to the voters: one at a time to each, with a backoff after a failure. Follows RequestManager.

import { MS, msToUs } from "../../sim/time.ts";
import { BrokerConnection } from "../protocol/connection.ts";
import type { QuorumApis } from "../protocol/kraft-messages.ts";
import type { ResponseTo } from "../protocol/messages.ts";
import { CONTROLLER_PORT } from "../protocol/names.ts";
import type { NodeEnvironment } from "./environment.ts";

export type QuorumRequest = QuorumApis[keyof QuorumApis][0];

interface Peer {
  readonly connection: BrokerConnection;
  /** The request whose response is wanted. */
  awaited: QuorumRequest | undefined;
}

export class RaftPeers {
  /** The other voters. */
  readonly ids: readonly number[];
  readonly backoffUs: number;
  private readonly peers: ReadonlyMap<number, Peer>;

  constructor(private readonly environment: NodeEnvironment) {
    const { context, config, voterIds, brokerId } = environment;
    const options = { requestTimeoutUs: msToUs(config["controller.quorum.request.timeout.ms"]), port: CONTROLLER_PORT };
    this.ids = voterIds.filter((id) => id !== brokerId);
    this.backoffUs = Math.max(MS, msToUs(config["controller.quorum.retry.backoff.ms"]));
    this.peers = new Map(
      this.ids.map((id) => [id, { connection: new BrokerConnection(context, id, options), awaited: undefined }]),
    );
  }

  /** After a change of role, the responses to earlier requests are ignored. */
  forgetAll(): void {
    for (const peer of this.peers.values()) peer.awaited = undefined;
  }

  /** Does nothing if the voter has yet to answer the last request. The callback gets undefined if no response comes. */
  send<R extends QuorumRequest>(
    voterId: number,
    request: R,
    callback: (response: ResponseTo<R> | undefined) => void,
  ): void {
    const peer = this.peers.get(voterId) as Peer;
    if (peer.awaited !== undefined) return;
    peer.awaited = request;
    peer.connection.send(request, (response) => {
      if (peer.awaited !== request) return;
      peer.awaited = undefined;
      callback(response);
    });
  }

  /** Sends the request again after each failure, for as long as it is wanted. */
  sendUntilAnswered<R extends QuorumRequest>(
    voterId: number,
    request: R,
    isWanted: () => boolean,
    callback: (response: ResponseTo<R>) => void,
  ): void {
    if (!isWanted()) return;
    this.send(voterId, request, (response) => {
      if (response !== undefined) callback(response);
      else
        this.environment.context.after(this.backoffUs, () =>
          this.sendUntilAnswered(voterId, request, isWanted, callback),
        );
    });
  }
}

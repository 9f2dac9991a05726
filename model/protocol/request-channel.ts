// A server's end of one connection. It works on one request at a time, so a parked request
// delays all that follow it. Follows SocketServer.

import type { Timer } from "../../sim/scheduler.ts";
import type { Socket, SocketHandler } from "../../sim/socket.ts";
import { young } from "../../sim/young.ts";
import type { ModelContext } from "./events.ts";
import { fetchResponseBytes, MESSAGE_BYTES, type Request, type Response } from "./messages.ts";

export abstract class RequestChannel implements SocketHandler {
  private readonly queue: Request[] = [];
  private busy = false;
  private isHeld = false;
  private peerHasClosed = false;
  /** The first write to a closed peer succeeds, and brings the reset that fails the second. */
  private isReset = false;
  /** Starts the next request in a step of its own, so that it never runs inside another's completion. */
  private readonly next: Timer;

  constructor(
    context: ModelContext,
    protected readonly socket: Socket,
  ) {
    this.next = context.timer(() => {
      const request = this.queue.shift();
      if (request !== undefined) this.dispatch(request);
    }, "relay");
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
  }

  /** It must lead to one call of `respond`, `finish` or `close`. */
  protected abstract dispatch(request: Request): void;

  protected readonly respond = young((response: Response): void => this.transmit(response));

  protected transmit(response: Response): void {
    if (this.peerHasClosed) {
      if (this.isReset) this.close();
      else this.finish();
      this.isReset = true;
      return;
    }
    this.socket.send(response, response.api === "Fetch" ? fetchResponseBytes(response) : MESSAGE_BYTES);
    this.finish();
  }

  protected finish(): void {
    if (this.queue.length > 0) this.next.setIn(0);
    else if (this.peerHasClosed) this.close();
    else this.busy = false;
  }
}

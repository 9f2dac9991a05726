// One end of an ordered connection, like TCP's.
//
// What one end sends reaches the other in order, or not at all from some point on. Closing an end
// discards what it has not received, but what it has already sent can still arrive, however late.

import type { Host } from "./host.ts";
import type { Link } from "./link.ts";
import type { Process } from "./process.ts";
import type { Scheduler, Timer } from "./scheduler.ts";

export interface SocketHandler {
  /** The connection is established. Only the end that asked for it hears this. */
  opened?(): void;
  received(message: unknown): void;
  /** The peer closed, reset or refused the connection. An end never hears of its own `close()`. */
  closed(): void;
  /** Everything sent so far has been delivered. Called only after `notifyWhenDrained()`. */
  drained?(): void;
}

type PacketKind = "connect" | "accept" | "data" | "close";

interface Packet {
  readonly kind: PacketKind;
  readonly message: unknown;
  readonly sizeBytes: number;
  readonly sentUs: number;
  readonly causeStep: number;
  /** The sender's power cycle: a power cut destroys whatever the host had yet to deliver. */
  readonly bootCount: number;
  readonly arrivalUs: number;
  next: Packet | undefined;
}

const HEADER_BYTES = 40;

export class Socket {
  /** Bytes sent and not yet delivered. */
  queuedBytes = 0;
  private peer: Socket = this;
  private process: Process | undefined = undefined;
  private handler: SocketHandler | undefined = undefined;
  private open = true;
  private closeSentInBoot = -1;
  private wantsDrained = false;
  private isFull = false;
  private head: Packet | undefined = undefined;
  private tail: Packet | undefined = undefined;
  private readonly scheduler: Scheduler;
  private readonly delivery: Timer;

  private constructor(
    readonly host: Host,
    private readonly link: Link,
    private readonly connectionId: number,
    private readonly isClient: boolean,
  ) {
    this.scheduler = host.world.scheduler;
    this.delivery = this.scheduler.timer(() => this.deliverHead(), "relay");
  }

  static connect(process: Process, server: Host, port: number, handler: SocketHandler): Socket {
    const { network } = server.world;
    const connectionId = network.nextConnectionId++;
    const near = new Socket(process.host, network.link(process.host, server), connectionId, true);
    const far = new Socket(server, network.link(server, process.host), connectionId, false);
    near.peer = far;
    far.peer = near;
    near.bind(process);
    near.handler = handler;
    near.enqueue("connect", port, 0);
    return near;
  }

  get peerHost(): Host {
    return this.peer.host;
  }

  /** The message must not change afterwards. Sending on a closed socket does nothing. */
  send(message: unknown, sizeBytes: number): void {
    if (!this.open) return;
    this.host.world.network.onSent?.(message, this.isClient, this.host.name);
    this.enqueue("data", message, sizeBytes);
  }

  notifyWhenDrained(): void {
    this.wantsDrained = true;
  }

  /** While this end's receive buffer is full, what the peer sends waits on its side. */
  setFull(isFull: boolean): void {
    const { head, delivery } = this.peer;
    if (this.isFull && !isFull && head !== undefined) delivery.setNoLaterThan(head.arrivalUs);
    this.isFull = isFull;
  }

  close(): void {
    if (this.open) this.sendClose();
    this.vanish();
  }

  /** Closes without telling the peer, as when the power fails. */
  vanish(): void {
    this.open = false;
    this.setFull(false);
    this.process?.sockets.delete(this);
    this.process = undefined;
    this.handler = undefined;
  }

  /** Something in the network resets the connection: both ends hear of it, and all in flight is lost. */
  reset(): void {
    for (const end of [this, this.peer]) {
      end.head = undefined;
      end.tail = undefined;
      end.queuedBytes = 0;
      end.delivery.cancel();
      end.process?.after(0, () => end.closeFromOutside());
    }
    // Neither end may send in the instant before it hears.
    this.open = false;
    this.peer.open = false;
  }

  private closeFromOutside(): void {
    const handler = this.handler;
    this.vanish();
    handler?.closed();
  }

  private bind(process: Process): void {
    this.process = process;
    process.sockets.add(this);
  }

  private sendClose(): void {
    if (this.closeSentInBoot === this.host.bootCount) return;
    this.closeSentInBoot = this.host.bootCount;
    this.enqueue("close", undefined, 0);
  }

  private enqueue(kind: PacketKind, message: unknown, sizeBytes: number): void {
    const packet: Packet = {
      kind,
      message,
      sizeBytes,
      sentUs: this.scheduler.nowUs,
      causeStep: this.scheduler.step,
      bootCount: this.host.bootCount,
      arrivalUs: this.link.transmit(sizeBytes + HEADER_BYTES),
      next: undefined,
    };
    this.queuedBytes += sizeBytes;
    if (this.tail === undefined) {
      this.head = packet;
      this.delivery.setAt(packet.arrivalUs);
    } else {
      this.tail.next = packet;
    }
    this.tail = packet;
  }

  private deliverHead(): void {
    const packet = this.head;
    if (packet === undefined) return;
    const survived = packet.bootCount === this.host.bootCount;
    if (survived && this.mustWait(packet)) return;
    this.head = packet.next;
    this.queuedBytes -= packet.sizeBytes;
    if (this.head === undefined) this.tail = undefined;
    else this.delivery.setAt(this.head.arrivalUs);
    if (this.wantsDrained && this.head === undefined) {
      this.wantsDrained = false;
      this.process?.after(0, () => this.handler?.drained?.());
    }
    if (!survived) return;
    if (!this.open && packet.kind === "data" && this.peer.handler !== undefined)
      this.host.world.network.onLateArrival?.(packet.message, this.host.name, packet.sentUs);
    this.peer.receive(packet);
  }

  /** If the packet cannot be delivered now, arranges for another try and says so. */
  private mustWait(packet: Packet): boolean {
    if (!this.peer.host.powered) {
      this.link.stall(this.delivery);
      return true;
    }
    if (this.link.rules.length > 0 && this.heldByRule(packet)) return true;
    // The operating system completes a handshake even for a paused process.
    const receiver = this.peer.process;
    if (receiver?.paused) {
      receiver.hold(this.delivery);
      return true;
    }
    return this.peer.isFull;
  }

  private heldByRule(packet: Packet): boolean {
    for (const rule of this.link.rules) {
      if (rule.kind === "slow") continue;
      if (rule.kind === "hold") {
        if (packet.kind !== "data" || !rule.matches(packet, this.isClient)) continue;
        this.host.world.network.onHeld?.(packet.message, this.isClient, this.host.name);
        if (rule.forUs !== undefined) {
          if (packet.arrivalUs + rule.forUs <= this.scheduler.nowUs) continue;
          this.delivery.setAt(packet.arrivalUs + rule.forUs);
        }
      }
      this.link.stall(this.delivery);
      return true;
    }
    return false;
  }

  private receive(packet: Packet): void {
    if (packet.kind === "connect") {
      this.accept(packet.message as number);
    } else if (this.handler === undefined) {
      // A rebooted host answers traffic for a connection that it no longer knows with a reset.
      if (packet.kind !== "close") this.sendClose();
    } else {
      this.scheduler.causeStep = packet.causeStep;
      if (this.host.world.tracer !== undefined) this.trace(packet);
      if (packet.kind === "data") this.handler.received(packet.message);
      else if (packet.kind === "accept") this.handler.opened?.();
      else this.closeFromOutside();
    }
  }

  private accept(port: number): void {
    const process = this.host.process;
    const listener = process?.listeners[port];
    if (process === undefined || listener === undefined) {
      this.close();
      return;
    }
    this.bind(process);
    this.enqueue("accept", undefined, 0);
    this.handler = listener(this);
  }

  private trace({ kind, message, sentUs, causeStep }: Packet): void {
    const { step, nowUs } = this.scheduler;
    const stamp = { step, timeUs: nowUs, node: this.host.name, cause: causeStep };
    const route = { from: this.peer.host.name, connection: this.connectionId };
    const direction = this.isClient ? "response" : "request";
    this.host.world.tracer?.(
      kind === "data"
        ? { type: "message", ...stamp, ...route, sentUs, direction, message }
        : { type: kind === "accept" ? "connected" : "disconnected", ...stamp, ...route },
    );
  }
}

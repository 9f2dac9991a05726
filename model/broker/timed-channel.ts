// A broker's connection in a run with the capacity model: each request and response takes its turn on the broker's threads.
//
// A parked request holds no thread. A write that blocks holds an I/O thread. A read that misses the page cache
// holds the network thread, which is where Kafka transfers a log's file to the socket.

import type { Socket } from "../../sim/socket.ts";
import type { Task } from "../../sim/task.ts";
import type { TaskQueue } from "../../sim/task-queue.ts";
import { bytesNs } from "../capacity/costs.ts";
import type { BrokerThreads } from "../capacity/threads.ts";
import { OS_SOCKET_BUFFER_BYTES } from "../protocol/connection.ts";
import {
  type FetchResponse,
  type ProduceRequest,
  type Request,
  type Response,
  requestBytes,
} from "../protocol/messages.ts";
import { NO_BROKER } from "../protocol/names.ts";
import { totalBytes } from "../protocol/records.ts";
import { storedCodec } from "../replica/recompression.ts";
import { ClientChannel, type Services } from "./client-channel.ts";

export class TimedChannel extends ClientChannel {
  private readonly networkThread: TaskQueue;
  /** The bytes of the requests that have arrived, and wait for the one before to finish. */
  private unreadBytes = 0;
  private isClosed = false;

  constructor(
    services: Services,
    socket: Socket,
    onClose: (channel: ClientChannel) => void,
    private readonly threads: BrokerThreads,
    private readonly isTls: boolean,
  ) {
    super(services, socket, onClose);
    this.networkThread = threads.accept(isTls);
  }

  override received(request: unknown): void {
    this.noteUnread(requestBytes(request as Request));
    super.received(request);
  }

  override close(): void {
    this.isClosed = true;
    super.close();
  }

  protected override dispatch(request: Request): void {
    this.noteUnread(-requestBytes(request));
    this.networkThread.put(() =>
      this.threads.metered(this.isTls ? "tlsBusyUs" : "plaintextBusyUs", this.read(request)),
    );
  }

  protected override transmit(response: Response): void {
    this.networkThread.put(() =>
      this.threads.metered(this.isTls ? "tlsBusyUs" : "plaintextBusyUs", this.write(response)),
    );
  }

  /** A full receive buffer is all that holds back a producer with acks=0. */
  private noteUnread(sizeBytes: number): void {
    const bufferBytes = this.services.hosted.environment.config["socket.receive.buffer.bytes"];
    this.unreadBytes += sizeBytes;
    this.socket.setFull(this.unreadBytes > (bufferBytes < 0 ? OS_SOCKET_BUFFER_BYTES : bufferBytes));
  }

  private *read(request: Request): Task {
    const { threads } = this;
    yield* threads.until(
      threads.computeUntilUs(threads.costs.messageNs + threads.socketNs(requestBytes(request), this.isTls)),
    );
    yield* threads.enqueue(() => this.handle(request));
  }

  private *handle(request: Request): Task {
    const { threads } = this;
    const { requestNs, partitionNs } = threads.costs;
    // A fetch session spares the wire, but the broker still looks at every partition in it.
    const fetchedCount = request.api === "Fetch" ? Math.max(request.partitions.length, this.fetch?.size ?? 0) : 0;
    const ownNs = request.api === "Produce" ? this.appendNs(request) : fetchedCount * partitionNs;
    yield* threads.until(threads.computeUntilUs(requestNs + ownNs));
    if (this.isClosed) return;
    super.dispatch(request);
    for (const { partition } of request.api === "Produce" ? request.partitions : [])
      yield* threads.until(this.services.hosted.byName.get(partition)?.log.appendReturnsAtUs ?? 0);
  }

  /** A leader unpacks every compressed batch to validate it, even one that it stores as it came. */
  private appendNs({ partitions }: ProduceRequest): number {
    const { costs, usage } = this.threads;
    const { byName, environment } = this.services.hosted;
    let durationNs = 0;
    for (const { partition: name, batch } of partitions) {
      const { records, compression, sizeBytes } = batch;
      const partition = byName.get(name);
      durationNs += costs.partitionNs;
      if (!partition?.isLeader) continue;
      const rawBytes = compression?.rawBytes ?? sizeBytes;
      durationNs += records.length * costs.recordNs + bytesNs(sizeBytes, costs.copyBytesPerSecond);
      if (compression) durationNs += bytesNs(rawBytes, environment.codecs[compression.codec].decompressBytesPerSecond);
      const codec = storedCodec(batch, partition.log.config, environment.switches);
      if (codec === "as-sent" || codec === "uncompressed") continue;
      durationNs += bytesNs(rawBytes, environment.codecs[codec].compressBytesPerSecond);
      usage.recompressedBatches++;
    }
    return durationNs;
  }

  private *write(response: Response): Task {
    const { threads } = this;
    const copyNs = response.api === "Fetch" ? yield* this.transfer(response) : 0;
    yield* threads.until(threads.computeUntilUs(threads.costs.messageNs + copyNs));
    super.transmit(response);
  }

  /** Brings the records into the page cache, and returns the cost of copying them. Without TLS the kernel sends them from there. */
  private *transfer({ partitions }: FetchResponse): Task<number> {
    const { threads } = this;
    const { usage, costs } = threads;
    const { drive } = this.services.hosted.environment.context.disk;
    let sizeBytes = 0;
    for (const { batches } of partitions) {
      const { doneAtUs = 0, coldBytes = 0 } = drive?.read(batches) ?? {};
      yield* threads.until(doneAtUs);
      usage.coldBytes += coldBytes;
      sizeBytes += totalBytes(batches);
    }
    usage.fetchedBytes += sizeBytes;
    if (this.fetch?.replicaId !== NO_BROKER) usage.replicatedBytes += sizeBytes;
    if (!this.isTls) return 0;
    usage.copiedBytes += 2 * sizeBytes;
    return bytesNs(sizeBytes, costs.copyBytesPerSecond) + threads.socketNs(sizeBytes, true);
  }
}

import { MalformedError } from "./encoding/bytes.ts";

/** Kafka's default `socket.request.max.bytes`. */
export const MAX_FRAME_BYTES = 100 * 1024 * 1024;

/** Cuts a stream of bytes into frames, each of which starts with its length. */
export class FrameReader {
  private chunks: Buffer[] = [];
  private heldBytes = 0;
  private neededBytes = 4;

  /** Gives each frame that is now whole. Throws MalformedError on a length that is not allowed, without waiting for more. */
  *push(chunk: Buffer): Generator<Buffer> {
    this.chunks.push(chunk);
    this.heldBytes += chunk.length;
    while (this.heldBytes >= this.neededBytes) {
      const held = this.chunks.length === 1 ? (this.chunks[0] as Buffer) : Buffer.concat(this.chunks);
      const length = held.readInt32BE(0);
      if (length < 0 || length > MAX_FRAME_BYTES)
        throw new MalformedError(`a frame of ${length} bytes is outside the limit of ${MAX_FRAME_BYTES}`);
      const isWhole = held.length >= 4 + length;
      const rest = isWhole ? held.subarray(4 + length) : held;
      this.chunks = rest.length === 0 ? [] : [rest];
      this.heldBytes = rest.length;
      this.neededBytes = isWhole ? 4 : 4 + length;
      if (isWhole) yield held.subarray(4, 4 + length);
    }
  }
}

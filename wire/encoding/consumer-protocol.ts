// The subscriptions and assignments that members of a group pass to each other as bytes. A real client's bytes are kept
// as they came. They are read as well, where they can be, for offset expiry, the history, and simulated members.

import type { MemberAssignment, MemberSubscription } from "../../model/protocol/group-messages.ts";
import { NO_GENERATION } from "../../model/protocol/group-messages.ts";
import { partitionNames } from "./by-topic.ts";
import { Input, MalformedError, Output } from "./bytes.ts";
import { array, bytes, fixed, int32, mapped, nullableBytes, since, string, struct, type Type } from "./schema.ts";

/** The newest that the model has every field of. A later one only adds fields at its end. */
const VERSION = 2;
/** Enough for 60,000 partitions. */
const MAX_BYTES = 256 * 1024;

function opaque<T extends object>(layout: Type<T>, unreadable: T): Type<T & { readonly bytes?: string | undefined }> {
  const read = (buffer: Buffer): T => {
    if (buffer.length > MAX_BYTES)
      throw new MalformedError(`a member's ${buffer.length} bytes are past the limit of ${MAX_BYTES}`);
    try {
      const input = new Input(buffer);
      return layout.read(input, { version: input.int(2), isFlexible: false });
    } catch (error) {
      if (error instanceof MalformedError) return unreadable;
      throw error;
    }
  };
  const write = (value: T): Buffer => {
    const output = new Output();
    output.int(2, VERSION);
    layout.write(output, value, { version: VERSION, isFlexible: false });
    return output.written;
  };
  return mapped<Buffer, T & { readonly bytes?: string | undefined }>(
    bytes,
    (buffer) => ({ ...read(buffer), bytes: buffer.toString("latin1") }),
    (value) => (value.bytes === undefined ? write(value) : Buffer.from(value.bytes, "latin1")),
  );
}

const userData = fixed(nullableBytes, null);

export const subscription: Type<MemberSubscription> = opaque(
  struct({
    topics: array(string),
    userData,
    ownedPartitions: since(1, partitionNames, []),
    generationId: since(2, int32, NO_GENERATION),
  }),
  { topics: [], ownedPartitions: [], generationId: NO_GENERATION },
);

export const assignment: Type<MemberAssignment> = opaque(struct({ partitions: partitionNames, userData }), {
  partitions: [],
});

export const NO_SUBSCRIPTION: MemberSubscription = {
  topics: [],
  ownedPartitions: [],
  generationId: NO_GENERATION,
  bytes: "",
};
export const NO_ASSIGNMENT: MemberAssignment = { partitions: [], bytes: "" };

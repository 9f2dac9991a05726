// The types from which the tables of requests and responses are built. One table describes every version of a message.

import { ERRORS, type ErrorName } from "../../model/protocol/errors.ts";
import { type Input, MalformedError, type Output } from "./bytes.ts";

export interface MessageVersion {
  readonly version: number;
  /** KIP-482: lengths are varints, and each struct ends in tagged fields. */
  readonly isFlexible: boolean;
}

export interface Type<T> {
  read(input: Input, messageVersion: MessageVersion): T;
  write(output: Output, value: T, messageVersion: MessageVersion): void;
}

type Fields = Readonly<Record<string, Type<unknown>>>;
type ValueOf<Field> = Field extends Type<infer T> ? T : never;
type FixedKeys<Table> = { [Key in keyof Table]: ValueOf<Table[Key]> extends undefined ? Key : never }[keyof Table];
export type Struct<Table> = { readonly [Key in Exclude<keyof Table, FixedKeys<Table>>]: ValueOf<Table[Key]> };

const MAX_STRING_BYTES = 32_767;

function integer(sizeBytes: 1 | 2 | 4): Type<number> {
  return { read: (input) => input.int(sizeBytes), write: (output, value) => output.int(sizeBytes, value) };
}

export const int8: Type<number> = integer(1);
export const int16: Type<number> = integer(2);
export const int32: Type<number> = integer(4);
export const int64: Type<number> = { read: (input) => input.int64(), write: (output, value) => output.int64(value) };

export function mapped<Wire, T>(type: Type<Wire>, from: (wire: Wire) => T, to: (value: T) => Wire): Type<T> {
  return {
    read: (input, messageVersion) => from(type.read(input, messageVersion)),
    write: (output, value, messageVersion) => type.write(output, to(value), messageVersion),
  };
}

export const boolean: Type<boolean> = mapped(int8, Boolean, Number);

/** A length of -1 stands for null. */
function sized<T>(
  sizeBytes: 2 | 4,
  lengthOf: (value: T) => number,
  read: (input: Input, length: number, messageVersion: MessageVersion) => T,
  write: Type<T>["write"],
): Type<T | null> {
  return {
    read(input, messageVersion): T | null {
      const length = messageVersion.isFlexible ? input.unsignedVarint() - 1 : input.int(sizeBytes);
      return length === -1 ? null : read(input, length, messageVersion);
    },
    write(output, value, messageVersion): void {
      const length = value === null ? -1 : lengthOf(value);
      if (messageVersion.isFlexible) output.unsignedVarint(length + 1);
      else output.int(sizeBytes, length);
      if (value !== null) write(output, value, messageVersion);
    },
  };
}

function required<T>(type: Type<T | null>): Type<T> {
  const refuseNull = (value: T | null): T => {
    if (value === null) throw new MalformedError("a required field is null");
    return value;
  };
  return mapped(type, refuseNull, (value) => value);
}

function stringBytes(length: number): number {
  if (length > MAX_STRING_BYTES) throw new MalformedError(`a string of ${length} bytes is too long`);
  return length;
}

export const nullableString: Type<string | null> = sized<string>(
  2,
  (value) => stringBytes(Buffer.byteLength(value)),
  (input, length) => input.text(stringBytes(length), "utf8"),
  (output, value) => output.bytes(Buffer.from(value)),
);
export const string: Type<string> = required(nullableString);

export const nullableBytes: Type<Buffer | null> = sized<Buffer>(
  4,
  ({ length }) => length,
  (input, length) => input.bytes(length),
  (output, value) => output.bytes(value),
);
export const bytes: Type<Buffer> = required(nullableBytes);

/** The most topics, groups or settings in one list of a request. Each can cost the broker far more than its bytes. */
export const MAX_NAMES = 10_000;

export function nullableArray<T>(item: Type<T>, maxCount?: number): Type<readonly T[] | null> {
  return sized<readonly T[]>(
    4,
    ({ length }) => length,
    (input, length, messageVersion) => input.list(length, () => item.read(input, messageVersion), maxCount),
    (output, values, messageVersion) => {
      for (const value of values) item.write(output, value, messageVersion);
    },
  );
}

export function array<T>(item: Type<T>, maxCount?: number): Type<readonly T[]> {
  return required(nullableArray(item, maxCount));
}

/** Tagged fields are passed over when read, and none is written. */
export function struct<Table extends Fields>(table: Table): Type<Struct<Table>> {
  const fields = Object.entries(table);
  return {
    read(input, messageVersion): Struct<Table> {
      const values: Record<string, unknown> = {};
      for (const [name, type] of fields) values[name] = type.read(input, messageVersion);
      if (messageVersion.isFlexible) skipTaggedFields(input);
      return values as Struct<Table>;
    },
    write(output, values, messageVersion): void {
      for (const [name, type] of fields) type.write(output, (values as Record<string, unknown>)[name], messageVersion);
      if (messageVersion.isFlexible) output.unsignedVarint(0);
    },
  };
}

export function skipTaggedFields(input: Input): void {
  input.list(input.unsignedVarint(), () => {
    input.unsignedVarint();
    input.bytes(input.unsignedVarint());
  });
}

/** A field that only some versions have. In the others it reads as `otherwise`. */
export function between<T>(first: number, last: number, type: Type<T>, otherwise?: T): Type<T> {
  const isIn = ({ version }: MessageVersion): boolean => version >= first && version <= last;
  return {
    read: (input, messageVersion) => (isIn(messageVersion) ? type.read(input, messageVersion) : (otherwise as T)),
    write: (output, value, messageVersion) =>
      isIn(messageVersion) ? type.write(output, value, messageVersion) : undefined,
  };
}

export function since<T>(first: number, type: Type<T>, otherwise?: T): Type<T> {
  return between(first, Number.POSITIVE_INFINITY, type, otherwise);
}

/** A field that the model has no use for. It is written with this value, and dropped when read. */
export function fixed<T>(type: Type<T>, value: T): Type<undefined> {
  return mapped(
    type,
    () => undefined,
    () => value,
  );
}

export const noThrottle: Type<undefined> = fixed(int32, 0);
/** Kafka's value for "the client's permissions were not looked up". */
export const noOperations: Type<undefined> = fixed(int32, -(2 ** 31));

/** What a broker says instead to a client of the versions here, which are all from before these errors. */
const OLDER_ERRORS: Partial<Record<ErrorName, ErrorName>> = {
  PRODUCER_FENCED: "INVALID_PRODUCER_EPOCH",
  TRANSACTION_ABORTABLE: "INVALID_TXN_STATE",
};

export const error: Type<ErrorName> = mapped(
  int16,
  (code) => (Object.keys(ERRORS) as ErrorName[]).find((name) => ERRORS[name][0] === code) as ErrorName,
  (name) => ERRORS[OLDER_ERRORS[name] ?? name][0],
);

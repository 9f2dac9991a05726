// A trace as a table of numbers, one row for each thing that happened, in order. A million events
// make about two million rows, which as objects would take seconds to load.

/** What a row is, and the columns that it uses besides `timeUs`, `node` and `cause`. */
export const Kind = {
  /** `peer` sent it `spanUs` earlier. `name` is the API (for ZooKeeper, with its first operation) and `error` its first; `partition`, `offset` and `value` (a count of records) are of its first partition. A Kafka request has its `version`. */
  Request: 0,
  Response: 1,
  /** The connection to `peer` has closed. */
  Disconnect: 2,
  /** `value` is the send id and `name` the topic. `offset` is its source's send id, and `partition` is set on a health check. */
  Send: 3,
  /** `value` is the send id, with `partition`, `offset` and `error`. */
  Result: 4,
  Retry: 5,
  /** One record or marker: `partition`, `offset`, `epoch`, `value` (a send id or a `Marker`), and `peer` for a transactional producer. */
  Append: 6,
  Replicate: 7,
  /** `value` is the send id, with `partition` and `offset`. The database stores it for `peer`. */
  Read: 8,
  Store: 9,
  Compact: 10,
  /** `partition` and `offset`. */
  HighWatermark: 11,
  Flush: 12,
  /** `partition` and `offset`, for the group `peer`. */
  Commit: 13,
  /** `partition` and `offset`, as answered by `peer`, whose id is `value`. */
  EndOffset: 14,
  /** `name` is the application's step. */
  Transaction: 15,
  /** `name` is the state of the transactional id `peer`, in producer epoch `epoch`. `error` is the reason for a fence. */
  TransactionState: 16,
  /** `name` is the kind of a broker's housekeeping. */
  Chore: 17,
  /** The metadata that a node was last given for `partition`: `value` is the leader, with `epoch`, and `name` the ISR. */
  Told: 18,
  /** A leader now takes the ISR of `partition` to be `name`. */
  OwnIsr: 19,
  /** `value` is its place among the recording's milestones. */
  Milestone: 20,
  /** A broker has refused the record `value`, or a client has misnumbered it. `name` says which. */
  Mishap: 21,
  /** `name` says whether the coordinator accepted or served `offset` of `partition`, for the group `peer`. */
  OffsetAnswer: 22,
} as const;
export type Kind = (typeof Kind)[keyof typeof Kind];
export const KIND_COUNT: number = Object.keys(Kind).length;

/** An empty cell of the table. */
export const NONE = -1;

/** In place of a send id, in a log. */
export const Marker = { Abort: -2, Commit: -3 } as const;

/** `node`, `peer`, `partition`, `name` and `error` are places in the recording's list of words. `cause` is an earlier row. */
const COLUMN_TYPES = {
  kind: Uint8Array,
  timeUs: Float64Array,
  cause: Int32Array,
  node: Int32Array,
  peer: Int32Array,
  partition: Int32Array,
  name: Int32Array,
  error: Int32Array,
  offset: Int32Array,
  value: Int32Array,
  epoch: Int32Array,
  spanUs: Float64Array,
  version: Int8Array,
} as const;

export type Column = keyof typeof COLUMN_TYPES;
export const COLUMNS = Object.keys(COLUMN_TYPES) as Column[];
export type Rows = { readonly [Name in Column]: Uint8Array | Int8Array | Int32Array | Float64Array };

export function mapColumns(make: (column: Column) => Rows[Column]): Rows {
  return Object.fromEntries(COLUMNS.map((column) => [column, make(column)])) as Rows;
}

export function blankRows(count: number): Rows {
  return mapColumns((column) => new COLUMN_TYPES[column](count));
}

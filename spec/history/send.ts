// The life of each call to `send`. A run can have millions, so they are kept as rows of numbers
// outside the garbage-collected heap, and a `Send` is a view of one row, made when it is wanted.

import type { SendError } from "../../model/producer/records.ts";
import type { RetryEvent } from "../../model/protocol/events.ts";
import type { TopicPartition } from "../../model/protocol/names.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { young } from "../../sim/young.ts";
import type { Entry, SendEvent } from "./events.ts";
import type { Transaction } from "./transaction.ts";

/** One process of a producer. Each restart is a new one. */
export interface Sender {
  readonly name: string;
  /** How many of its sends have no result yet. */
  pendingCount: number;
  /** When the process ended, or -1. */
  endedUs: number;
  /** The transaction that it has begun and not ended. */
  transaction: Transaction | undefined;
}

/** One leader's writing of a record. */
export interface LeaderAppend {
  readonly timeUs: number;
  readonly node: string;
  readonly offset: number;
  readonly leaderEpoch: number;
}

const Time = { Sent: 0, Result: 1, Appended: 2, Committed: 3, Count: 4 } as const;
const Field = {
  Sender: 0,
  Partition: 1,
  Result: 2,
  Offset: 3,
  ExpiredOffset: 4,
  Leader: 5,
  AppendedOffset: 6,
  LeaderEpoch: 7,
  Source: 8,
  Transaction: 9,
  Count: 10,
} as const;

const ROWS_PER_PAGE = 128;

/** Gives each distinct value a small number. */
export class Interned<T> {
  readonly values: T[] = [];
  private readonly numbers = new Map<T, number>();

  numberOf(value: T): number {
    return getOrCreate(this.numbers, value, this.append);
  }

  private readonly append = young((value: T): number => this.values.push(value) - 1);
}

/** Every number in a row starts as -1, which means that it has not happened. */
export class SendTable {
  count = 0;
  /** The health checks, and what workers made from them. */
  readonly healthCheckIds = new Set<number>();
  readonly transactions: Transaction[] = [];
  readonly laterAppends = new Map<number, LeaderAppend[]>();
  readonly firstRetries = new Map<number, Entry<RetryEvent>>();
  /** How often a record other than a health check was sent again. */
  retryCount = 0;
  readonly senders = new Interned<Sender>();
  /** Partitions, brokers and errors. */
  readonly names = new Interned<string>();
  private readonly times: Float64Array[] = [];
  private readonly fields: Int32Array[] = [];

  /** Undefined for an id that is no send's, such as that of an offset with no record. */
  get(id: number | undefined): Send | undefined {
    return id !== undefined && id >= 0 && id < this.count ? new Send(this, id) : undefined;
  }

  filter(predicate: (send: Send) => boolean): Send[] {
    const sends: Send[] = [];
    for (let id = 0; id < this.count; id++) if (predicate(new Send(this, id))) sends.push(new Send(this, id));
    return sends;
  }

  /** The first send of the record that this one repeats or was made from, however many steps back; or else itself. */
  originOf(id: number): number {
    const sourceId = this.field(id, Field.Source);
    return sourceId < 0 ? id : this.originOf(sourceId);
  }

  add(sender: Sender, { probeOf, sourceId }: SendEvent, timeUs: number): void {
    const id = this.count++;
    if (id % ROWS_PER_PAGE === 0) {
      this.times.push(new Float64Array(ROWS_PER_PAGE * Time.Count).fill(-1));
      this.fields.push(new Int32Array(ROWS_PER_PAGE * Field.Count).fill(-1));
    }
    this.setTime(id, Time.Sent, timeUs);
    this.setField(id, Field.Sender, this.senders.numberOf(sender));
    const { transaction } = sender;
    if (transaction !== undefined) {
      transaction.sendIds.push(id);
      this.setField(id, Field.Transaction, this.transactions.lastIndexOf(transaction));
    }
    if (sourceId !== undefined) {
      this.setField(id, Field.Source, sourceId);
      if (this.healthCheckIds.has(sourceId)) this.healthCheckIds.add(id);
    }
    if (probeOf === undefined) return;
    this.healthCheckIds.add(id);
    this.setField(id, Field.Partition, this.names.numberOf(probeOf));
  }

  recordResult(
    id: number,
    error: SendError,
    partition: TopicPartition | undefined,
    offset: number,
    timeUs: number,
  ): void {
    this.setTime(id, Time.Result, timeUs);
    this.setField(id, Field.Result, this.names.numberOf(error));
    this.setField(id, Field.Offset, offset);
    if (partition !== undefined && this.field(id, Field.Partition) < 0)
      this.setField(id, Field.Partition, this.names.numberOf(partition));
  }

  recordAppend(id: number, partition: TopicPartition, append: LeaderAppend): void {
    if (this.time(id, Time.Appended) >= 0) {
      getOrCreate(this.laterAppends, id, (): LeaderAppend[] => []).push(append);
      return;
    }
    this.setTime(id, Time.Appended, append.timeUs);
    this.setField(id, Field.Partition, this.names.numberOf(partition));
    this.setField(id, Field.Leader, this.names.numberOf(append.node));
    this.setField(id, Field.AppendedOffset, append.offset);
    this.setField(id, Field.LeaderEpoch, append.leaderEpoch);
  }

  /** Returns whether it was the first time. */
  recordCommit(id: number, timeUs: number): boolean {
    const isFirst = this.time(id, Time.Committed) < 0;
    if (isFirst) this.setTime(id, Time.Committed, timeUs);
    return isFirst;
  }

  recordExpiry(id: number, offset: number): void {
    this.setField(id, Field.ExpiredOffset, offset);
  }

  time(id: number, column: number): number {
    return (this.times[(id / ROWS_PER_PAGE) | 0] as Float64Array)[(id % ROWS_PER_PAGE) * Time.Count + column] as number;
  }

  field(id: number, column: number): number {
    return (this.fields[(id / ROWS_PER_PAGE) | 0] as Int32Array)[(id % ROWS_PER_PAGE) * Field.Count + column] as number;
  }

  private setTime(id: number, column: number, value: number): void {
    (this.times[(id / ROWS_PER_PAGE) | 0] as Float64Array)[(id % ROWS_PER_PAGE) * Time.Count + column] = value;
  }

  private setField(id: number, column: number, value: number): void {
    (this.fields[(id / ROWS_PER_PAGE) | 0] as Int32Array)[(id % ROWS_PER_PAGE) * Field.Count + column] = value;
  }
}

/** Two views of one row are not the same object: compare their ids. */
export class Send {
  constructor(
    private readonly table: SendTable,
    readonly id: number,
  ) {}

  get sender(): Sender {
    return this.table.senders.values[this.table.field(this.id, Field.Sender)] as Sender;
  }

  get isHealthCheck(): boolean {
    return this.table.healthCheckIds.has(this.id);
  }

  /** The send that this one repeats, or the record from which a worker made it. */
  get source(): Send | undefined {
    return this.table.get(this.table.field(this.id, Field.Source));
  }

  /** The same for an application's first send of a record and for its resends. No worker reads its own output. */
  get recordId(): number {
    const { source } = this;
    return source !== undefined && source.sender.name === this.sender.name ? source.id : this.id;
  }

  get transaction(): Transaction | undefined {
    const index = this.table.field(this.id, Field.Transaction);
    return index < 0 ? undefined : this.table.transactions[index];
  }

  get sentUs(): number {
    return this.table.time(this.id, Time.Sent);
  }

  get partition(): TopicPartition | undefined {
    return this.name(Field.Partition);
  }

  /** Undefined until the callback runs. If its producer crashes first, it never does. */
  get result(): SendError | undefined {
    return this.name(Field.Result) as SendError | undefined;
  }

  get isAcked(): boolean {
    return this.result === "NONE";
  }

  /** The application has been told that the record is there to be read. */
  get isConfirmed(): boolean {
    const { transaction } = this;
    return this.isAcked && (transaction === undefined || transaction.outcome === "committed");
  }

  get resultUs(): number {
    return this.table.time(this.id, Time.Result);
  }

  /** The offset that the producer was told. */
  get offset(): number {
    return this.table.field(this.id, Field.Offset);
  }

  /** When a leader's high watermark first passed the record. */
  get committedUs(): number {
    return this.table.time(this.id, Time.Committed);
  }

  /** The offset at which retention deleted the record from some replica. */
  get expiredOffset(): number {
    return this.table.field(this.id, Field.ExpiredOffset);
  }

  /** Each time that a leader wrote the record, in order. */
  get appends(): LeaderAppend[] {
    const { table, id } = this;
    const node = this.name(Field.Leader);
    if (node === undefined) return [];
    const first = {
      timeUs: table.time(id, Time.Appended),
      node,
      offset: table.field(id, Field.AppendedOffset),
      leaderEpoch: table.field(id, Field.LeaderEpoch),
    };
    return [first, ...(table.laterAppends.get(id) ?? [])];
  }

  get firstRetry(): Entry<RetryEvent> | undefined {
    return this.table.firstRetries.get(this.id);
  }

  /** The last time that a leader wrote the record at this offset. */
  appendAt(offset: number): LeaderAppend | undefined {
    return this.appends.findLast((append) => append.offset === offset);
  }

  private name(column: number): string | undefined {
    const number = this.table.field(this.id, column);
    return number < 0 ? undefined : this.table.names.values[number];
  }
}

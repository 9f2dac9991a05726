// Turns a run into the tables that measures read. Each kind of event is one, as are `request`, `response` and
// `flush`. Their rows have the `node`, the `phase`, and the seconds since the start (`at`) and since the first
// fault (`sinceFault`). The other tables are worked out here, or in record-facts.ts.

import type { AssignmentEvent } from "../model/protocol/events.ts";
import { isInternal } from "../model/protocol/names.ts";
import type { RunResult } from "../report/result.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { SECOND } from "../sim/time.ts";
import type { TraceEntry } from "../sim/trace.ts";
import { ANOMALY_KINDS } from "../spec/detect/instances.ts";
import type { RunEvent } from "../spec/history/events.ts";
import type { Row, Tally } from "./measure.ts";
import { RecordFacts } from "./record-facts.ts";

/** These come from a run's result, and need no trace. */
const RESULT_TABLES: readonly string[] = ["result", "segment", "lookup"];

export class Facts {
  private readonly tables: ReadonlySet<string>;
  private readonly records: RecordFacts | undefined;
  private phase = "start-up";
  private firstFaultUs = Number.NaN;

  constructor(
    private readonly scenario: Scenario,
    private readonly tallies: readonly Tally[],
  ) {
    this.tables = new Set(tallies.map(({ measure }) => measure.table));
    if (["record", "read", "store", "poll"].some((table) => this.tables.has(table))) this.records = new RecordFacts();
  }

  get needsTrace(): boolean {
    return [...this.tables].some((table) => !RESULT_TABLES.includes(table));
  }

  readonly observe = (entry: TraceEntry<RunEvent>): void => {
    if (entry.type === "message" && this.tables.has(entry.direction))
      this.add(entry.direction, { ...(entry.message as Row), from: entry.from, ...this.stamp(entry) });
    if (entry.type === "flush") this.add("flush", { partition: entry.directory, ...this.stamp(entry) });
    if (entry.type !== "event") return;
    const { event } = entry;
    if (event.kind === "phase") this.phase = event.phase;
    if (event.kind === "fault-start" && Number.isNaN(this.firstFaultUs)) this.firstFaultUs = entry.timeUs;
    if (event.kind === "assignment" && !isInternal(event.topic)) this.addPlacement(event);
    const extra = this.records?.observe(entry, () => this.stamp(entry));
    if (this.tables.has(event.kind)) this.add(event.kind, { ...event, ...extra, ...this.stamp(entry) });
  };

  /** Takes undefined for a scenario that Kafka refuses. */
  finish(result: RunResult | undefined): void {
    const counts = ANOMALY_KINDS.map((kind) => [
      kind,
      result?.anomalies.find((each) => each.kind === kind)?.count ?? 0,
    ]);
    this.add(
      "result",
      result === undefined ? { refused: 1 } : { ...result, refused: 0, anomalies: Object.fromEntries(counts) },
    );
    for (const row of this.records?.records.values() ?? []) this.add("record", row);
    for (const row of this.records?.polls.values() ?? []) this.add("poll", row);
    for (const inspection of result?.inspections ?? []) {
      if (inspection.kind !== "replica") continue;
      for (const segment of inspection.segments)
        this.add("segment", {
          ...segment,
          isNamedByFirstOffset: Number.parseInt(segment.file, 10) === segment.firstOffset,
        });
      if (inspection.lookup !== undefined) this.add("lookup", { ...inspection.lookup });
    }
  }

  private stamp({ node, timeUs }: TraceEntry<RunEvent>): Row {
    return { node, phase: this.phase, at: timeUs / SECOND, sinceFault: (timeUs - this.firstFaultUs) / SECOND };
  }

  private add(table: string, row: Row): void {
    for (const tally of this.tallies) if (tally.measure.table === table) tally.add(row);
  }

  /** Brokers are taken to be numbered from 1, with no gaps. */
  private addPlacement({ replicas: assignment }: AssignmentEvent): void {
    const { brokers = 3 } = this.scenario;
    const count = typeof brokers === "number" ? brokers : brokers.length;
    const rackOf = (id: number): unknown =>
      typeof brokers === "number" ? id : brokers.find((each) => each.id === id)?.rack;
    for (const replicas of assignment) {
      const [leader = 0] = replicas;
      this.add("placement", {
        leader,
        brokers: new Set(replicas).size,
        racks: new Set(replicas.map(rackOf)).size,
        isAdjacent: replicas.every((id, index) => (id - leader + count) % count === index),
      });
    }
  }
}

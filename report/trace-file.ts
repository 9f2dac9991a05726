// The trace file: one JSON document, with one entry to a line so that it can be written as the run goes.

import { z } from "zod";
import { type KafkaRecord, NO_SEND } from "../model/protocol/records.ts";
import type { Scenario } from "../scenarios/schema/scenario.ts";
import { canonicalScenario } from "../scenarios/schema/schema.ts";
import type { TraceEntry } from "../sim/trace.ts";
import type { RunEvent } from "../spec/history/events.ts";
import type { RunResult } from "./result.ts";
import { VERSION } from "./version.ts";

const TRACE_FORMAT = 1;

type SavedResult = Omit<RunResult, "scenario">;

export interface Trace {
  readonly format: typeof TRACE_FORMAT;
  /** The simulator that made it. */
  readonly version: string;
  /** Absent if the simulator that made it wrote no `flush` entries. */
  readonly hasFlushes?: boolean;
  readonly scenario: Scenario;
  /** A record in them has its send id only. */
  readonly entries: readonly TraceEntry<RunEvent>[];
  /** Null if the run ended without a verdict. */
  readonly result: SavedResult | null;
}

export class TraceWriter {
  private separator = "";

  constructor(
    scenario: Scenario,
    private readonly write: (text: string) => void,
  ) {
    write(
      `{"highwater":"trace","format":${TRACE_FORMAT},"version":"${VERSION}","hasFlushes":true,"scenario":${JSON.stringify(scenario)},"entries":[\n`,
    );
  }

  readonly add = (entry: TraceEntry<RunEvent>): void => {
    this.write(this.separator + JSON.stringify(entry, withoutPayloads));
    this.separator = ",\n";
  };

  finish(result: RunResult | undefined): void {
    this.write(`\n],"result":${JSON.stringify(result === undefined ? null : { ...result, scenario: undefined })}}\n`);
  }
}

/**
 * A record appears in every message and append that carries it, so its key and value are left out. The judge needs a coordinator's.
 * A broker's table of versions, sent on every connection, follows from its release.
 */
function withoutPayloads(key: string, value: unknown): unknown {
  if (key === "apiRanges") return undefined;
  return key === "records" && Array.isArray(value)
    ? value.map((record: KafkaRecord) => (record.sendId === NO_SEND ? record : { sendId: record.sendId }))
    : value;
}

const envelope = z.object({
  highwater: z.literal("trace"),
  format: z.literal(TRACE_FORMAT),
  version: z.string(),
  hasFlushes: z.boolean().optional(),
  scenario: z.unknown(),
  entries: z.array(z.looseObject({ type: z.string(), step: z.number(), timeUs: z.number(), node: z.string() })),
  result: z.looseObject({ digest: z.string() }).nullable(),
});

/** Throws if the text is not a whole trace in a format that this version reads. */
export function parseTrace(text: string): Trace {
  const parsed = envelope.safeParse(JSON.parse(text));
  if (!parsed.success)
    throw new Error(`not a highwater trace in format ${TRACE_FORMAT}: ${z.prettifyError(parsed.error)}`);
  const trace = { ...parsed.data, scenario: canonicalScenario(parsed.data.scenario) } as unknown as Trace;
  const { result, version } = trace;
  return result === null || result.undecided !== undefined
    ? trace
    : { ...trace, result: fromOlderJudge(result, version) };
}

/** Up to 0.2.0 a result had no evidence, and nothing undecided. All that it had is kept, and its story names no events. */
function fromOlderJudge(result: SavedResult, version: string): SavedResult {
  const why = `it is that of an older version, ${version}, which examined less; run the scenario again`;
  return {
    ...result,
    anomalies: result.anomalies.map((anomaly) => ({
      ...anomaly,
      undecidedCount: 0,
      evidence: [],
      topics: [],
      knownFlaws: [],
      unattributedCount: 0,
    })),
    undecided: [
      { what: "whether this verdict stands", why },
      ...result.unfiredFaults.map(({ index, reason }) => ({
        what: `fault ${index + 1}`,
        why: `it never fired, because ${reason}`,
      })),
    ],
    failedSends: [],
  };
}

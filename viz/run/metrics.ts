// The figures that the small charts plot, for one partition.

import { bisectRight } from "d3";
import { MS } from "../../sim/time.ts";
import type { Partition } from "./partition.ts";
import type { Run } from "./run.ts";

export interface Metric {
  readonly name: string;
  /** Its value for the rows after the first, up to and including the second. Undefined leaves a gap. */
  readonly over: (afterRow: number, row: number) => number | undefined;
}

export interface Chart {
  readonly title: string;
  readonly metrics: readonly Metric[];
  readonly startsAtZero: boolean;
}

export function chartsOf(run: Run, partition: Partition): Chart[] {
  const ofLeader = (row: number, series: "logEnd" | "highWatermark"): number | undefined => {
    const leader = partition.leaderAt(row);
    return leader && (leader[series].at(row) ?? 0);
  };
  const lag = (end: number | undefined, offsets: readonly (number | undefined)[]): number | undefined => {
    const known = offsets.filter((offset) => offset !== undefined);
    return end === undefined || known.length === 0 ? undefined : Math.max(0, end - Math.min(...known));
  };

  const readers = (row: number): (number | undefined)[] => [
    ...[...partition.commits.values()].map((commits) => commits.at(row)),
    ...[...partition.positions].map(([name, position]) =>
      partition.commits.has(run.groupOf.get(name) ?? "") ? undefined : position.at(row),
    ),
  ];
  const lags: Metric[] = [
    {
      name: "follower",
      over: (_, row) =>
        lag(
          ofLeader(row, "logEnd"),
          partition.replicasAt(row).map(({ logEnd }) => logEnd.at(row) ?? 0),
        ),
    },
    { name: "consumer", over: (_, row) => lag(ofLeader(row, "highWatermark"), readers(row)) },
  ];
  return [
    {
      title: "Leader's offsets",
      startsAtZero: false,
      metrics: [
        { name: "LEO", over: (_, row) => ofLeader(row, "logEnd") },
        { name: "HW", over: (_, row) => ofLeader(row, "highWatermark") },
      ],
    },
    {
      title: "ISR size",
      startsAtZero: true,
      metrics: [{ name: "on record", over: (_, row) => partition.state.at(row)?.isr.length }],
    },
    { title: "Worst lag", startsAtZero: true, metrics: partition.positions.size > 0 ? lags : lags.slice(0, 1) },
    {
      title: "Send latency, ms",
      startsAtZero: true,
      metrics: [{ name: "worst", over: worstLatencyMs(run, partition) }],
    },
  ];
}

/** From the call to its acknowledgement. */
function worstLatencyMs({ rows, sendRows }: Run, { resultRows }: Partition): Metric["over"] {
  const latenciesUs = Float64Array.from(resultRows, (row) => {
    const sentUs = rows.timeUs[sendRows[rows.value[row] as number] as number] as number;
    return (rows.error[row] as number) < 0 ? (rows.timeUs[row] as number) - sentUs : -1;
  });
  return (afterRow, row) => {
    let worstUs = -1;
    const end = bisectRight(resultRows, row);
    for (let index = bisectRight(resultRows, afterRow); index < end; index++)
      worstUs = Math.max(worstUs, latenciesUs[index] as number);
    return worstUs < 0 ? undefined : worstUs / MS;
  };
}

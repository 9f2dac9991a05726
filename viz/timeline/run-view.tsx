// Everything that is shown of one run.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { clock } from "../../report/words/phrases.ts";
import { groupLanes } from "../lanes/group-lanes.ts";
import { nodeLanes, withCopies } from "../lanes/node-lanes.ts";
import { transactionLanes } from "../lanes/transaction-lanes.ts";
import { type Life, lifeOf } from "../run/life.ts";
import { chartsOf } from "../run/metrics.ts";
import type { Run } from "../run/run.ts";
import { type Pin, pinAt, withMissingRecord } from "../run/story.ts";
import { BeliefTable } from "./belief-table.tsx";
import { Chart } from "./chart.tsx";
import type { Navigation } from "./gestures.ts";
import { Inspector } from "./inspector.tsx";
import { Lanes } from "./lanes.tsx";
import { Legend, LOG_KEY, laneKey } from "./legend.tsx";
import { Logs } from "./logs.tsx";
import { atRow, atTime, type Change, type Cursor, panned, type View, zoomed } from "./view.ts";

interface Props {
  readonly runs: readonly Run[];
  readonly side: number;
  readonly view: View;
  readonly change: Change;
  readonly pins: readonly Pin[];
  readonly life: Life | undefined;
  /** The event that the caption tells of. */
  readonly eventRow: number;
}

export function RunView({ runs, side, view, change, pins, life, eventRow }: Props): JSX.Element {
  const run = runs[side] as Run;
  const { hiddenNodes, timeUs } = view;
  const partition = run.partition(view.partition);
  const row = run.settled((view.cursors[side] as Cursor).row);
  const plainLanes = useMemo(() => nodeLanes(run, partition, hiddenNodes), [run, partition, hiddenNodes]);
  const lanes = useMemo(() => withCopies(run, plainLanes, life), [run, plainLanes, life]);
  const key = useMemo(() => laneKey(plainLanes), [plainLanes]);
  const tagged = useMemo(() => withMissingRecord(run, pins, life), [run, pins, life]);
  const groups = useMemo(() => groupLanes(run, partition.name), [run, partition]);
  const transactions = useMemo(() => transactionLanes(run), [run]);
  const charts = useMemo(() => chartsOf(run, partition), [run, partition]);

  const onRow = (target: number): void => change((old) => atRow(old, runs, side, target));
  const navigation: Navigation = {
    move: (factor, aboutUs, fraction) => change((old) => panned(zoomed(old, runs, factor, aboutUs), runs, fraction)),
    toTime: (targetUs) => change((old) => atTime(old, runs, targetUs)),
    toRow: (target) => change((old) => ({ ...atRow(old, runs, side, target), tab: "causes" })),
  };
  const onRecord = (sendId: number | undefined): void => {
    const home = sendId === undefined ? undefined : lifeOf(run, sendId)?.partition;
    change((old) => ({ ...old, sendId, partition: home ?? old.partition, tab: "record" }));
  };
  const onOffset = ({ currentTarget: { valueAsNumber } }: JSX.TargetedEvent<HTMLInputElement>): void =>
    change((old) => ({ ...old, offset: valueAsNumber >= 0 ? Math.floor(valueAsNumber) : undefined }));

  const told = pins.filter((pin) => pin.row === eventRow);
  const current = told[0] ?? pinAt(run, eventRow);
  const logsHeading = `Logs of ${partition.name} at ${clock(timeUs)}`;
  const extras = [["Consumer groups", groups] as const, ["Transactions", transactions] as const];
  return (
    <div
      class="run-view"
      data-story={JSON.stringify(pins.map(({ timeUs: atUs, text }, index) => `${index + 1}. ${clock(atUs)}: ${text}`))}
    >
      <div class="timeline card">
        <p class="caption" aria-live="polite">
          {told.map((pin) => (
            <span class="badge">{pins.indexOf(pin) + 1}</span>
          ))}
          <span>
            <time>{clock(current.timeUs)}</time> {told.map(({ text }) => text).join("; ") || current.text}
          </span>
        </p>
        <Lanes name={`Lanes for ${partition.name}`} {...{ lanes, view, navigation, run, current }} pins={tagged} />
        <Legend entries={key} />
      </div>
      <Inspector
        {...{ run, pins, life, onRow, onRecord }}
        tab={view.tab}
        showsZooKeeper={view.traffic.includes("zookeeper")}
        row={eventRow}
        onTab={(tab) => change((old) => ({ ...old, tab }))}
      />
      <div class="state card">
        <div>
          <div class="heading">
            <h2>{logsHeading}</h2>
            <label>
              Go to offset{" "}
              <input type="number" min="0" placeholder="auto" value={view.offset ?? ""} onInput={onOffset} />
            </label>
          </div>
          <Logs
            {...{ run, partition, row, life, onRecord }}
            onRow={navigation.toRow}
            offset={view.offset}
            heading={logsHeading}
          />
          {!run.recording.hasFlushes && <p class="quiet">This trace was saved without flushes.</p>}
        </div>
        <div class="belief-panel">
          <h2>What each node believes</h2>
          <BeliefTable {...{ run, partition, row, hiddenNodes }} heading="What each node believes" />
        </div>
        <Legend entries={LOG_KEY} />
      </div>
      <div class="extras">
        {extras.map(
          ([name, own]) =>
            own.length > 0 && (
              <div class="card" key={name}>
                <h2>{name}</h2>
                <Lanes name={name} heading={name} lanes={own} view={view} navigation={navigation} />
              </div>
            ),
        )}
        <div class="charts card">
          {charts.map((figures) => (
            <Chart key={figures.title} {...{ run, figures, view, row, navigation }} />
          ))}
        </div>
      </div>
    </div>
  );
}

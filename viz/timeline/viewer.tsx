// The timeline of one run, or of two side by side under one cursor.

import { bisectRight } from "d3";
import type { ComponentChildren, JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { firstDifference } from "../run/difference.ts";
import { lifeOf } from "../run/life.ts";
import type { Run } from "../run/run.ts";
import { stepsOf } from "../run/steps.ts";
import type { Pin } from "../run/story.ts";
import { DifferenceNote, viewOfDifference } from "./difference-note.tsx";
import { exportSvg } from "./export-svg.ts";
import { download, fileStem } from "./fields.tsx";
import { Patterns } from "./marks.tsx";
import { RunView } from "./run-view.tsx";
import { Summary } from "./summary.tsx";
import { Transport } from "./transport.tsx";
import { type Cursor, openingView, storyPins, type View } from "./view.ts";

interface Props {
  /** The view starts afresh when this is another array. */
  readonly runs: readonly Run[];
  readonly title: string;
  readonly names?: readonly string[];
  /** A story to tell of a lone run, in place of its own. */
  readonly pins?: readonly Pin[] | undefined;
  /** Changes the view that the runs open with. It is given the view of the runs before them, if there were any. */
  readonly open?: (opening: View, previous: View | undefined) => View;
  /** More controls, under the bar. */
  readonly tools?: (view: View) => ComponentChildren;
}

export function Viewer({ runs, title, names, pins: given, open, tools }: Props): JSX.Element {
  const root = useRef<HTMLDivElement>(null);
  const difference = useMemo(() => runs[0] && runs[1] && firstDifference(runs[0], runs[1]), [runs]);
  const opening = (previous?: View): View => {
    const usual = difference ? viewOfDifference(openingView(runs), runs, difference) : openingView(runs);
    return open?.(usual, previous) ?? usual;
  };
  // Kept outside the component's state, so that no render pairs new runs with an old view.
  const state = useRef<{ runs: readonly Run[]; view: View }>();
  if (state.current?.runs !== runs) state.current = { runs, view: opening(state.current?.view) };
  const own = state.current;
  const [, redraw] = useState<View>();
  const change = useMemo(
    () => (next: (old: View) => View) => {
      own.view = next(own.view);
      redraw(own.view);
    },
    [own],
  );
  const { view } = own;
  const { anomaly, sendId, grain, partition, traffic, hiddenNodes } = view;

  const pins = useMemo(() => runs.map((run) => given ?? storyPins(run, anomaly)), [runs, given, anomaly]);
  const lives = useMemo(
    () => runs.map((run) => (sendId === undefined ? undefined : lifeOf(run, sendId))),
    [runs, sendId],
  );
  const storySteps = useMemo(() => pins.map((each) => Int32Array.from(each, ({ row }) => row).sort()), [pins]);
  const steps = useMemo(
    () =>
      runs.map((run, side) => stepsOf(run, { grain, partition, traffic, hiddenNodes }, pins[side] ?? [], lives[side])),
    [runs, pins, lives, grain, partition, traffic, hiddenNodes],
  );
  const eventRow = (side: number): number => {
    const [{ row, isOnRow }, stops] = [view.cursors[side] as Cursor, steps[side] as Int32Array];
    return isOnRow ? row : (stops[bisectRight(stops, row) - 1] ?? 0);
  };
  const onExport = (): void =>
    download(`${fileStem(title)}.svg`, "image/svg+xml", exportSvg(root.current as Element, title));
  return (
    <div ref={root} class={runs.length > 1 ? "viewer compared" : "viewer"}>
      <Patterns />
      <div class="sides">
        {runs.map((run, side) => (
          <Summary
            run={run}
            name={names?.[side]}
            anomaly={anomaly}
            onAnomaly={(kind) => change(() => openingView(runs, kind))}
          />
        ))}
      </div>
      {runs.length > 1 && <DifferenceNote {...{ runs, difference, change }} />}
      <Transport {...{ runs, view, change, steps, storySteps, onExport }} onReset={() => change(() => opening())} />
      {tools?.(view)}
      <div class="sides">
        {runs.map((_, side) => (
          <RunView
            {...{ runs, side, view, change }}
            pins={pins[side] ?? []}
            life={lives[side]}
            eventRow={eventRow(side)}
          />
        ))}
      </div>
    </div>
  );
}

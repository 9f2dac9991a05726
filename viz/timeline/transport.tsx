// The bar that plays, steps, zooms, filters and exports.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { clock } from "../../report/words/phrases.ts";
import { CONTROLLER_LANE, nodesOf } from "../lanes/node-lanes.ts";
import type { Run } from "../run/run.ts";
import { GRAINS, type Grain } from "../run/steps.ts";
import { TRAFFIC, TRAFFIC_KINDS } from "../run/traffic.ts";
import { Choice, named } from "./fields.tsx";
import { type Command, keyName, useKeys } from "./keys.ts";
import { usePlayback } from "./playback.ts";
import { atTime, type Change, endOf, panned, spanning, stepped, type View, zoomed } from "./view.ts";

const SPEEDS = ["0.25", "1", "4"];

interface Props {
  readonly runs: readonly Run[];
  readonly view: View;
  readonly change: Change;
  readonly steps: readonly Int32Array[];
  readonly storySteps: readonly Int32Array[];
  readonly onReset: () => void;
  readonly onExport: () => void;
}

export function Transport({ runs, view, change, steps, storySteps, onReset, onExport }: Props): JSX.Element {
  const playback = usePlayback(runs, view, change);
  const endUs = endOf(runs);
  const command = (label: string, keys: string[], next: (old: View) => View): Command => ({
    label,
    keys,
    act: () => change(next),
  });
  const step = (label: string, keys: string[], stops: readonly Int32Array[], direction: 1 | -1): Command => ({
    label,
    keys,
    act: () => {
      playback.pause();
      change((old) => stepped(old, runs, stops, direction));
    },
  });
  const commands = {
    play: { label: playback.isPlaying ? "Pause" : "Play", keys: [" "], act: playback.toggle },
    back: step("Back", ["ArrowLeft"], steps, -1),
    forward: step("Step", ["ArrowRight"], steps, 1),
    storyBack: step("Previous step of the story", ["Shift+ArrowLeft", "p"], storySteps, -1),
    storyForward: step("Next step of the story", ["Shift+ArrowRight", "n"], storySteps, 1),
    start: command("To the start", ["Home"], (old) => atTime(old, runs, 0)),
    end: command("To the end", ["End"], (old) => atTime(old, runs, endUs)),
    zoomIn: command("Zoom in", ["+", "="], (old) => zoomed(old, runs, 3)),
    zoomOut: command("Zoom out", ["-"], (old) => zoomed(old, runs, 1 / 3)),
    panLeft: command("Pan left", ["["], (old) => panned(old, runs, -0.25)),
    panRight: command("Pan right", ["]"], (old) => panned(old, runs, 0.25)),
    all: command("Whole run", ["0"], (old) => spanning(old, runs, 0, endUs)),
    reset: { label: "Reset view", keys: ["r"], act: onReset },
  };
  useKeys(Object.values(commands));
  const button = (each: Command, face?: string): JSX.Element => (
    <button
      type="button"
      class={each === commands.play ? "primary play" : undefined}
      aria-label={each.label}
      title={`${each.label} (${keyName(each)})`}
      onClick={each.act}
    >
      {face ?? each.label}
    </button>
  );
  const partitionChoice = useMemo(() => {
    const names = [...new Set(runs.flatMap((run) => run.partitionNames))];
    const onChoice = (partition: string): void => change((old) => ({ ...old, partition, offset: undefined }));
    return <Choice label="Partition" value={view.partition} options={named(names)} onChoice={onChoice} />;
  }, [runs, view.partition, change]);
  const filters = useMemo(
    () => <Filters runs={runs} view={view} change={change} />,
    [runs, view.traffic, view.hiddenNodes, change],
  );
  const percent = (timeUs: number): string => `${(100 * timeUs) / endUs}%`;
  return (
    <div class="transport">
      <span class="joined">
        {button(commands.back, "‹ Back")}
        {button(commands.play)}
        {button(commands.forward, "Step ›")}
      </span>
      <Choice
        label="Step by"
        value={view.grain}
        options={Object.entries(GRAINS) as [Grain, string][]}
        onChoice={(grain) => change((old) => ({ ...old, grain }))}
      />
      <span class="joined">
        {button(commands.zoomOut, "−")}
        {button(commands.zoomIn, "+")}
        {button(commands.all)}
        {button(commands.reset)}
      </span>
      {partitionChoice}
      {filters}
      <details class="menu keys">
        {" "}
        <summary>Keys</summary>
        <div>
          <dl>
            {Object.values(commands).map((each) => (
              <>
                <dt>
                  <kbd>{keyName(each)}</kbd>
                </dt>
                <dd>{each.label}</dd>
              </>
            ))}
          </dl>
          <p class="quiet">Drag the lanes to pan, and the axis to scrub. Pinch, or hold Ctrl and scroll, to zoom.</p>
        </div>
      </details>
      <button type="button" onClick={onExport}>
        Export SVG
      </button>
      <div class="controls progress">
        <div class="scrubber">
          <span style={{ left: percent(view.fromUs), width: percent(view.toUs - view.fromUs) }} />
          <input
            type="range"
            aria-label="Time"
            aria-valuetext={clock(view.timeUs)}
            min="0"
            max={endUs}
            value={view.timeUs}
            onInput={({ currentTarget: { valueAsNumber } }) => change((old) => atTime(old, runs, valueAsNumber))}
          />
        </div>
        <Choice
          label="Speed"
          value={String(playback.speed)}
          options={SPEEDS.map((speed) => [speed, `${speed}×`])}
          onChoice={(speed) => playback.setSpeed(Number(speed))}
        />{" "}
      </div>
    </div>
  );
}

function Filters({
  runs,
  view: { traffic, hiddenNodes },
  change,
}: Pick<Props, "runs" | "view" | "change">): JSX.Element {
  const toggled = <Item,>(items: readonly Item[], item: Item): Item[] =>
    items.includes(item) ? items.filter((each) => each !== item) : [...items, item];
  const box = (label: string, isOn: boolean, next: (old: View) => View): JSX.Element => (
    <label>
      <input type="checkbox" checked={isOn} onChange={() => change(next)} /> {label}
    </label>
  );
  return (
    <details class="menu">
      <summary>{hiddenNodes.length === 0 ? "Filters" : `Filters (${hiddenNodes.length}  hidden)`}</summary>
      <div>
        <fieldset>
          <legend>Messages</legend>
          {TRAFFIC_KINDS.map((kind) =>
            box(TRAFFIC[kind], traffic.includes(kind), (old) => ({ ...old, traffic: toggled(old.traffic, kind) })),
          )}
        </fieldset>
        <fieldset>
          <legend>Lanes</legend>
          {[...new Set([CONTROLLER_LANE, ...runs.flatMap(nodesOf)])].map((node) =>
            box(node, !hiddenNodes.includes(node), (old) => ({ ...old, hiddenNodes: toggled(old.hiddenNodes, node) })),
          )}
        </fieldset>
      </div>
    </details>
  );
}

// Lanes of bands on a time axis, with the cursor. All but the cursor is kept between frames.

import { scaleLinear } from "d3";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { clock } from "../../report/words/phrases.ts";
import type { Lane } from "../lanes/lane.ts";
import { Kind } from "../recording/rows.ts";
import type { Run } from "../run/run.ts";
import type { Pin } from "../run/story.ts";
import { Arrows, arrow, HISTOGRAM_HEIGHT, isCloseUp, type LanePlace } from "./arrows.tsx";
import { Bands } from "./bands.tsx";
import { type Navigation, useGestures } from "./gestures.ts";
import { Picture, timeTicks } from "./marks.tsx";
import { shortened, textWidth, useWidth } from "./measure.ts";
import { Pins } from "./pins.tsx";
import type { View } from "./view.ts";

const AXIS_HEIGHT = 26;
const LABEL_ROOM = 18;
const PIN_ROOM = 26;
const DETAIL_HEIGHT = 13;
const NO_PINS: readonly Pin[] = [];

interface Props {
  readonly name: string;
  readonly heading?: string;
  readonly lanes: readonly Lane[];
  readonly view: View;
  readonly navigation: Navigation;
  readonly pins?: readonly Pin[];
  /** Given for the lanes of nodes, between which messages pass. */
  readonly run?: Run;
  /** The event at the cursor, and its lane. */
  readonly current?: Pin | undefined;
}

export function Lanes({ name, heading, lanes, view, navigation, pins = NO_PINS, run, current }: Props): JSX.Element {
  const [frame, width] = useWidth();
  const { fromUs, toUs, timeUs, traffic } = view;
  const gutter = width < 560 ? 70 : 92;
  const x = useMemo(() => scaleLinear([fromUs, toUs], [gutter, width - 12]), [fromUs, toUs, gutter, width]);
  useGestures(frame, x, navigation);

  const { body, flags, places, height } = useMemo(() => {
    const places = new Map<string, LanePlace>();
    const [grounds, tracks, flags]: [JSX.Element[], JSX.Element[], JSX.Element[]] = [[], [], []];
    let y = AXIS_HEIGHT;
    for (const [index, lane] of lanes.entries()) {
      const [laneTop, details = []] = [y, lane.details];
      y += pins.some(({ node }) => node === lane.name) ? PIN_ROOM : 4;
      const top = y;
      for (const { bands, isThin } of lane.tracks) {
        tracks.push(<Bands bands={bands} x={x} top={y} height={isThin ? 16 : 21} />);
        y += isThin ? 18 : 23;
      }
      y = Math.max(
        y + (run === undefined ? 2 : isCloseUp(x) ? LABEL_ROOM : HISTOGRAM_HEIGHT),
        top + (details.length === 0 ? 0 : 17 + DETAIL_HEIGHT * details.length),
      );
      places.set(lane.name, { top, height: lane.tracks[0]?.isThin ? 16 : 21, bottom: y });
      flags.push(<Pins pins={pins} lane={lane.name} x={x} base={top} />);
      grounds.push(
        <g class="lane" data-lane={lane.name}>
          <title>{[lane.name, ...details].join(", ")}</title>
          <rect class={index % 2 ? "ground" : "ground shaded"} y={laneTop} width={width} height={y - laneTop} />
          <text class="name" x="4" y={top + 13}>
            {shortened(lane.name, gutter - 6)}
          </text>
          {details.map((line, place) => (
            <text class="detail soft small" x="4" y={top + 26 + DETAIL_HEIGHT * place}>
              {shortened(line, gutter + 8)}
            </text>
          ))}
        </g>,
      );
    }
    const grid = timeTicks(x, 100).map(({ at }) => `M${at},${AXIS_HEIGHT}V${y}`);
    const arrows = run && width > 0 && <Arrows run={run} traffic={traffic} places={places} x={x} />;
    const body = (
      <g>
        {grounds}
        <path class="grid" d={grid.join("")} />
        {isCloseUp(x) ? [tracks, arrows] : [arrows, tracks]}
      </g>
    );
    return { body, flags: <g>{flags}</g>, places, height: y + 2 };
  }, [lanes, pins, run, traffic, x, gutter, width]);

  const at = x(timeUs);
  const flagWidth = textWidth(clock(timeUs)) + 12;
  const flagLeft = Math.min(at - flagWidth / 2, width - flagWidth);
  const isInSight = timeUs >= fromUs && timeUs <= toUs;
  const isNow = isInSight && current?.timeUs === timeUs;
  const place = isNow ? places.get(current.node) : undefined;
  const isMessage = isNow && run !== undefined && run.cell("kind", current.row) <= Kind.Response;
  const isClear = (tick: number): boolean =>
    !isInSight || Math.abs(tick - flagLeft - flagWidth / 2) > flagWidth / 2 + 22;
  return (
    <div ref={frame} class="frame">
      {width > 0 && (
        <Picture
          class="lanes"
          label={`${name}, from ${clock(fromUs)} to ${clock(toUs)}`}
          heading={heading}
          size={[width, height]}
        >
          {body}
          <g class="axis">
            <rect width={width} height={AXIS_HEIGHT} />
            {timeTicks(x, 100).map(({ at: tick, label }) => (
              <text class="soft" x={tick} y="17" text-anchor={tick > width - 36 ? "end" : "middle"}>
                {isClear(tick) ? label : ""}
              </text>
            ))}
          </g>
          {isInSight && (
            <g class="cursor">
              <path d={`M${at},20V${height}`} />
              <rect x={flagLeft} y="3" width={flagWidth} height="19" rx="4" />
              <text x={flagLeft + 6} y="17">
                {clock(timeUs)}
              </text>
              {place && <circle cx={at} cy={place.top + place.height / 2} r="5" />}
            </g>
          )}
          {flags}
          {isMessage && <g class="current">{arrow({ run, places, x }, current.row, [])}</g>}
        </Picture>
      )}
    </div>
  );
}

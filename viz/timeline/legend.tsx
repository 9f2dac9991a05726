import type { JSX } from "preact";
import type { Lane, Look } from "../lanes/lane.ts";
import { Cross, Diamond, Picture } from "./marks.tsx";
import { textWidth, useWidth } from "./measure.ts";

type Entry = readonly [label: string, swatch: JSX.Element];

const swatch = (classes: string): JSX.Element => (
  <g class={classes}>
    <rect y="2" width="20" height="12" rx="2" />
  </g>
);
const line = (classes: string): JSX.Element => (
  <g class={`arrow ${classes}`}>
    <path class="shaft" d="M0,8h16" />
    <path class="head" d="M21,8l-7,-3v6z" />
  </g>
);

const LANE_KEY: readonly Entry[] = [
  ["leader", swatch("band leader hue-0")],
  ["in the ISR", swatch("band in-sync hue-0")],
  ["out of it", swatch("band out-of-sync")],
  ["down", swatch("band down")],
  ["paused, cut off", swatch("band fault")],
  ["has the record", swatch("band copy")],
  ["drops it", <Cross x={12} y={8} />],
  ["request", line("request")],
  ["response", line("response")],
  ["many: zoom in", <path class="histogram" d="M0,14v-4h3v4zm5,0v-8h3v8zm5,0v-6h3v6zm5,0v-8h3v8z" />],
];

const marked = (classes: string): JSX.Element => (
  <g class={classes}>
    <rect x="6" y="2" width="14" height="12" rx="2" />
    <Diamond x={6} y={8} />
  </g>
);

const RARE_LOOKS: readonly (readonly [Look, Entry])[] = [
  ["action", ["operator's change", marked("band action")]],
  ["refused", ["refused", marked("band refused")]],
  ["throttled", ["throttled", swatch("band throttled")]],
  ["gone", ["gone for good", swatch("band gone")]],
];

/** What few runs have is in the key only if these lanes have it. */
export function laneKey(lanes: readonly Lane[]): Entry[] {
  const looks = new Set(lanes.flatMap(({ tracks }) => tracks.flatMap(({ bands }) => bands.map(({ look }) => look))));
  return [...LANE_KEY, ...RARE_LOOKS.flatMap(([look, entry]) => (looks.has(look) ? [entry] : []))];
}

export const LOG_KEY: readonly Entry[] = [
  ["#record, e: leader epoch, T: transactional", swatch("cell hue-0")],
  ["removed", swatch("cell cut")],
  ["HW: high watermark", <path class="rule hw" d="M14,0v16" />],
  ["LEO: log end", <path class="rule leo" d="M14,0v16" />],
  ["LSO: last stable offset", <path class="rule lso" d="M14,0v16" />],
  ["flushed to disk", <path class="rule flushed" d="M0,9h20" />],
];

export function Legend({ entries }: { readonly entries: readonly Entry[] }): JSX.Element {
  const [frame, width] = useWidth();
  let [x, y] = [4, 4];
  const items = entries.map(([label, mark]) => {
    const itemWidth = 0.88 * textWidth(label) + 34;
    if (x > 4 && x + itemWidth > width) [x, y] = [4, y + 18];
    x += itemWidth;
    return (
      <g transform={`translate(${x - itemWidth},${y})`}>
        {mark}
        <text class="soft small" x="25" y="12">
          {label}
        </text>
      </g>
    );
  });
  return (
    <div ref={frame} class="frame">
      {width > 0 && (
        <Picture class="legend" label={`Key: ${entries.map(([label]) => label).join("; ")}`} size={[width, y + 18]}>
          {items}
        </Picture>
      )}
    </div>
  );
}

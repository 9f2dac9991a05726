import type { JSX } from "preact";
import { clock } from "../../report/words/phrases.ts";
import { floorIndex } from "../../sim/collections.ts";
import type { Band, Look } from "../lanes/lane.ts";
import { Cross, Diamond, hueClass, type TimeScale } from "./marks.tsx";
import { textWidth } from "./measure.ts";

const MIN_WIDTH = 2.5;
const WIDE = 150;
/** Where several bands share a few pixels, one of these is never the one left out. */
const URGENT: readonly Look[] = ["anomaly", "failed", "down", "gone", "fault", "deposed", "refused"];
/** These may take no time, so each starts with a diamond. */
const MARKED: readonly Look[] = ["action", "refused"];

interface Shown {
  readonly band: Band;
  readonly left: number;
  readonly right: number;
}

interface Label {
  readonly text: string;
  readonly x: number;
  readonly anchor: "start" | "end";
  readonly isAside: boolean;
}

interface Props {
  readonly bands: readonly Band[];
  readonly x: TimeScale;
  readonly top: number;
  readonly height: number;
}

export function Bands({ bands, x, top, height }: Props): JSX.Element {
  const [fromUs = 0, toUs = 0] = x.domain();
  const shown: Shown[] = [];
  const edges = new Map<Look, number>();
  for (
    let index = Math.max(
      0,
      floorIndex(bands, ({ startUs }) => startUs, fromUs),
    );
    index < bands.length;
    index++
  ) {
    const band = bands[index] as Band;
    if (band.startUs > toUs) break;
    if (band.endUs < fromUs) continue;
    const left = x(Math.max(band.startUs, fromUs));
    const right = x(Math.min(band.endUs, toUs));
    if (right - left < MIN_WIDTH && right < (edges.get(band.look) ?? 0)) continue;
    edges.set(band.look, Math.max(right, left + 2 * MIN_WIDTH));
    shown.push({ band, left, right: Math.max(right, left + MIN_WIDTH) });
  }
  const rank = ({ band, left, right }: Shown): number =>
    right - left > 2 * MIN_WIDTH ? 1 : URGENT.includes(band.look) ? 2 : 0;
  const labels = labelsOf(shown, x(fromUs), x(toUs));
  const middle = top + height / 2;
  return (
    <g>
      {shown
        .sort((one, other) => rank(one) - rank(other))
        .map(({ band, left, right }) => {
          const hasDiamond = MARKED.includes(band.look) && band.startUs >= fromUs;
          const label = labels.get(band);
          return (
            <g class={`band ${band.look} ${hueClass(band.hue)}`} data-row={band.row}>
              <title>{`${band.title ?? band.labels[0]}: ${timesOf(band)}`}</title>
              {(!hasDiamond || right - left > 2 * MIN_WIDTH) && (
                <rect x={left} y={top} width={right - left} height={height} rx="2" />
              )}
              {hasDiamond && <Diamond x={left} y={middle} />}
              {label && (
                <text class={label.isAside ? "aside" : undefined} x={label.x} y={middle + 4} text-anchor={label.anchor}>
                  {label.text}
                </text>
              )}
              {band.crossRow !== undefined && band.endUs <= toUs && (
                <g data-row={band.crossRow}>
                  <Cross x={right} y={middle} />
                </g>
              )}
            </g>
          );
        })}
    </g>
  );
}

function timesOf({ startUs, endUs }: Band): string {
  return startUs === endUs ? clock(startUs) : `${clock(startUs)} to ${clock(endUs)}`;
}

/** Takes the bands in order of time. An anomaly or a mark that is too brief to hold its words has them alongside, if nothing else is there. */
function labelsOf(shown: readonly Shown[], min: number, max: number): Map<Band, Label> {
  const labels = new Map<Band, Label>();
  let edge = min;
  for (const [index, { band, left, right }] of shown.entries()) {
    const isMarked = MARKED.includes(band.look);
    const gap = isMarked ? 9 : 4;
    const places: [room: number, label: Omit<Label, "text">][] = [
      [right - left < 14 ? 0 : right - left - gap - 4, { x: left + gap + 1, anchor: "start", isAside: false }],
    ];
    if (isMarked || band.look === "anomaly") {
      const next = shown.slice(index + 1).find((other) => isMarked || other.right > right + MIN_WIDTH);
      const start = Math.max(right + 4, left + gap);
      places.push([(next === undefined ? max : next.left - gap) - start, { x: start, anchor: "start", isAside: true }]);
    }
    if (isMarked) places.push([left - gap - edge, { x: left - gap, anchor: "end", isAside: true }]);
    const fits = ([room]: (typeof places)[number], text: string): boolean => room > 0 && textWidth(text) < room;
    // A brief mark takes its fullest words wherever they fit. Any other band keeps its words inside if it can.
    const choices =
      isMarked && right - left < WIDE
        ? band.labels.flatMap((text) => places.map((place) => [place, text] as const))
        : places.flatMap((place) => band.labels.map((text) => [place, text] as const));
    const [place, text = ""] = choices.find(([each, words]) => fits(each, words)) ?? [];
    if (place !== undefined) labels.set(band, { ...place[1], text });
    edge = Math.max(right, place?.[1].anchor === "start" ? place[1].x + textWidth(text) : 0) + gap;
  }
  return labels;
}

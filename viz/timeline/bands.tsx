import type { JSX } from "preact";
import { clock } from "../../report/words/phrases.ts";
import { floorIndex } from "../../sim/collections.ts";
import type { Band, Look } from "../lanes/lane.ts";
import { Cross, hueClass, type TimeScale } from "./marks.tsx";
import { textWidth } from "./measure.ts";

const MIN_WIDTH = 2.5;
/** Where several bands share a few pixels, one of these is never the one left out. */
const URGENT: readonly Look[] = ["anomaly", "failed", "down", "fault", "deposed"];

interface Props {
  readonly bands: readonly Band[];
  readonly x: TimeScale;
  readonly top: number;
  readonly height: number;
}

export function Bands({ bands, x, top, height }: Props): JSX.Element {
  const [fromUs = 0, toUs = 0] = x.domain();
  const shown: { band: Band; left: number; right: number }[] = [];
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
  const rank = ({ band, left, right }: (typeof shown)[number]): number =>
    right - left > 2 * MIN_WIDTH ? 1 : URGENT.includes(band.look) ? 2 : 0;
  const middle = top + height / 2;
  return (
    <g>
      {shown
        .sort((one, other) => rank(one) - rank(other))
        .map(({ band, left, right }) => {
          const label = right - left < 14 ? undefined : band.labels.find((each) => textWidth(each) + 8 < right - left);
          // An anomaly too brief to hold its label has it alongside, if nothing else is there.
          const room =
            band.look === "anomaly" && !label
              ? Math.min(
                  x(toUs),
                  ...shown.filter((other) => other.right > right + MIN_WIDTH).map((other) => other.left),
                ) - right
              : 0;
          const aside = room > 0 ? band.labels.find((each) => textWidth(each) + 8 < room) : undefined;
          return (
            <g class={`band ${band.look} ${hueClass(band.hue)}`} data-row={band.row}>
              <title>{`${band.labels[0]}: ${clock(band.startUs)} to ${clock(band.endUs)}`}</title>
              <rect x={left} y={top} width={right - left} height={height} rx="2" />
              {label && (
                <text x={left + 5} y={middle + 4}>
                  {label}
                </text>
              )}
              {aside && (
                <text class="aside" x={right + 4} y={middle + 4}>
                  {aside}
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

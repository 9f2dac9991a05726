// One figure against the values of the first field. Each combination of the other fields is a series.

import { extent, format, groups, line, max, scaleLinear, scalePoint, symbol, symbolsFill } from "d3";
import type { JSX } from "preact";
import { median, type Sample, type SweepPoint, type SweepResult } from "../../experiments/sweep/summary.ts";
import { figure } from "../../report/words/phrases.ts";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [400, 220, 48, 16, 180];
const HUES = 6;
const MAX_TICKS = 8;

export interface Series {
  readonly label: string;
  /** By the value of the first field. */
  readonly points: readonly (readonly [value: string, point: SweepPoint])[];
}

export function seriesOf({ fields: [first = "", ...others], points }: SweepResult): Series[] {
  const labelOf = ({ values }: SweepPoint): string => others.map((field) => `${field}=${values[field]}`).join(", ");
  return groups(points, labelOf).map(([label, own]) => ({
    label,
    points: own.map((point) => [point.values[first] ?? "", point]),
  }));
}

function Mark({ index, x, y }: { readonly index: number; readonly x: number; readonly y: number }): JSX.Element {
  return (
    <path
      class="mark"
      transform={`translate(${x},${y})`}
      d={symbol(symbolsFill[index % symbolsFill.length], 55)() ?? ""}
    />
  );
}

export function Key({ series }: { readonly series: readonly Series[] }): JSX.Element {
  return (
    <p class="controls">
      {series.length > 1 &&
        series.map(({ label }, index) => (
          <span>
            <svg class={`swatch hue-${index % HUES}`} viewBox="-8 -8 16 16" aria-hidden="true">
              <Mark index={index} x={0} y={0} />
            </svg>
            {label}
          </span>
        ))}
    </p>
  );
}

interface Props {
  readonly title: string;
  readonly about: string;
  readonly field: string;
  readonly series: readonly Series[];
  readonly pick: (run: Sample) => number | undefined;
}

export function SweepChart({ title, about, field, series, pick }: Props): JSX.Element {
  const labels = series[0]?.points.map(([value]) => value) ?? [];
  const x = scalePoint(labels, [LEFT, WIDTH - 8]).padding(0.5);
  // Series stand a little apart, so that equal values do not hide each other.
  const spread = Math.min(9, x.step() / (2 * series.length));
  const plots = series.map(({ points }, index) =>
    points.map(([label, { runs }]) => {
      const values = runs.flatMap((run) => pick(run) ?? []);
      const [low = 0, high = 0] = extent(values);
      return { at: (x(label) ?? 0) + spread * (index - (series.length - 1) / 2), middle: median(values), low, high };
    }),
  );
  const y = scaleLinear([0, max(plots.flat(), ({ high }) => high) || 1], [BOTTOM, TOP]).nice(4);
  const path = line<(typeof plots)[number][number]>(
    ({ at }) => at,
    ({ middle = 0 }) => y(middle),
  ).defined(({ middle }) => middle !== undefined);
  const stride = Math.ceil(labels.length / MAX_TICKS);
  const room = Math.max(3, Math.floor((stride * x.step()) / 7));
  return (
    <figure class="card">
      <figcaption>
        <h2>{title}</h2>
        <span class="quiet">{about}</span>
      </figcaption>
      <svg
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="img"
        aria-label={`${title} by ${field}. The table below has the figures.`}
      >
        {y.ticks(4).map((tick) => (
          <>
            <path class="grid" d={`M${LEFT},${y(tick)}H${WIDTH - 8}`} />
            <text x={LEFT - 6} y={y(tick) + 4} text-anchor="end">
              {format(tick < 1e4 ? ",~f" : "~s")(tick)}
            </text>
          </>
        ))}
        {labels
          .filter((_, index) => index % stride === 0)
          .map((label) => (
            <text x={x(label)} y={BOTTOM + 17} text-anchor="middle">
              {label.length > room ? `${label.slice(0, room - 1)}…` : label}
            </text>
          ))}
        <text x={(LEFT + WIDTH) / 2} y={HEIGHT - 5} text-anchor="middle">
          {field}
        </text>
        {plots.map((marks, index) => (
          <g class={`hue-${index % HUES}`}>
            <path class="trend" d={path(marks) ?? ""} />
            {marks.map(({ at, middle, low, high }) =>
              middle === undefined ? undefined : (
                <g>
                  <title>{`${figure(middle)} (${figure(low)} to ${figure(high)})`}</title>
                  <path class="range" d={`M${at - 3},${y(low)}h6M${at},${y(low)}V${y(high)}M${at - 3},${y(high)}h6`} />
                  <Mark index={index} x={at} y={y(middle)} />
                </g>
              ),
            )}
          </g>
        ))}
      </svg>
    </figure>
  );
}

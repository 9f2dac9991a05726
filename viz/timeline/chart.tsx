import { curveStepAfter, extent, format, line, range, scaleLinear } from "d3";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Chart as Figures } from "../run/metrics.ts";
import type { Run } from "../run/run.ts";
import { type Navigation, useGestures } from "./gestures.ts";
import { Picture, timeTicks } from "./marks.tsx";
import { textWidth, useWidth } from "./measure.ts";
import type { View } from "./view.ts";

const [LEFT, TOP, BOTTOM, HEIGHT] = [42, 42, 108, 126];
const UNITS_PER_SAMPLE = 1.5;
const RECENT_UNITS = 12;
const figure = format(",.1~f");

interface Props {
  readonly run: Run;
  readonly figures: Figures;
  readonly view: View;
  readonly row: number;
  readonly navigation: Navigation;
}

/** It covers the same span as the lanes. Its key gives each value at the cursor. */
export function Chart({ run, figures, view: { fromUs, toUs, timeUs }, row, navigation }: Props): JSX.Element {
  const [frame, width] = useWidth();
  const x = useMemo(() => scaleLinear([fromUs, toUs], [LEFT, width - 10]), [fromUs, toUs, width]);
  useGestures(frame, x, navigation);
  const rowBefore = (at: number): number => run.rowAt(x.invert(at - UNITS_PER_SAMPLE));
  const body = useMemo(() => {
    const places = range(LEFT, width - 9, UNITS_PER_SAMPLE).filter(
      (at) => x.invert(at - UNITS_PER_SAMPLE) <= run.endUs,
    );
    const samples = figures.metrics.map(({ over }) => places.map((at) => over(rowBefore(at), run.rowAt(x.invert(at)))));
    const [low = 0, high = 1] = extent(samples.flat().filter((value) => value !== undefined));
    const floor = figures.startsAtZero ? 0 : low;
    const y = scaleLinear([floor, Math.max(high, floor + 1)], [BOTTOM, TOP]).nice(2);
    const path = line<number | undefined>()
      .defined((value) => value !== undefined)
      .x((_, index) => places[index] as number)
      .y((value) => y(value as number))
      .curve(curveStepAfter)
      .digits(1);
    return (
      <g>
        {y
          .ticks(2)
          .filter(Number.isInteger)
          .map((tick) => (
            <>
              <path class="grid" d={`M${LEFT},${y(tick)}H${width - 10}`} />
              <text class="soft small" x={LEFT - 5} y={y(tick) + 4} text-anchor="end">
                {format(tick < 1e4 ? "d" : ".4~s")(tick)}
              </text>
            </>
          ))}
        {timeTicks(x, 60).map(({ at, label }) => (
          <text class="soft small" x={at} y={HEIGHT - 4} text-anchor={at > width - 30 ? "end" : "middle"}>
            {label}
          </text>
        ))}
        {samples.map((values, index) => (
          <path class={`plot plot-${index}`} d={path(values) ?? ""} />
        ))}
      </g>
    );
  }, [run, figures, x, width]);
  const keys = figures.metrics.map(({ name, over }) => {
    // A figure that has values only now and then gives its latest.
    const value = over(rowBefore(x(timeUs)), row) ?? over(rowBefore(x(timeUs) - RECENT_UNITS), row);
    return `${name} ${value === undefined ? "–" : figure(value)}`;
  });
  const keyLeft = (index: number): number => 4 + (index === 0 ? 0 : textWidth(keys[0] ?? "") + 28);
  return (
    <div ref={frame} class="frame">
      {width > 0 && (
        <Picture class="chart" label={`${figures.title}: ${keys.join(", ")}`} size={[width, HEIGHT]}>
          <text class="name" x="4" y="13">
            {figures.title}
          </text>
          {keys.map((key, index) => (
            <>
              <path class={`plot plot-${index}`} d={`M${keyLeft(index)},25h16`} />
              <text x={keyLeft(index) + 21} y="29">
                {key}
              </text>
            </>
          ))}
          {body}
          {timeUs >= fromUs && timeUs <= toUs && (
            <g class="cursor">
              <path d={`M${x(timeUs)},${TOP - 4}V${BOTTOM + 4}`} />
            </g>
          )}
        </Picture>
      )}
    </div>
  );
}

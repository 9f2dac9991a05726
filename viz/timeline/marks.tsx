// The small things that several pictures share.

import type { ScaleLinear } from "d3";
import type { ComponentChildren, JSX } from "preact";
import { SECOND } from "../../sim/time.ts";

export type TimeScale = ScaleLinear<number, number>;

const HUES = 6;

export function hueClass(hue: number | undefined): string {
  return hue === undefined || hue < 0 ? "" : `hue-${hue % HUES}`;
}

/** Hatching carries meaning where colour cannot. It is on the page once, and goes into each export. */
export function Patterns(): JSX.Element {
  const hatch = (id: string, angle: number): JSX.Element => (
    <pattern id={id} width="7" height="7" patternUnits="userSpaceOnUse" patternTransform={`rotate(${angle})`}>
      <rect class={`${id}-ground`} width="7" height="7" />
      <rect class={`${id}-line`} width="2" height="7" />
    </pattern>
  );
  return (
    <svg class="patterns" aria-hidden="true">
      <defs>
        {hatch("hatch-down", 45)}
        {hatch("hatch-fault", -45)}
        {hatch("hatch-deposed", 90)}
        {hatch("hatch-throttled", 0)}
      </defs>
    </svg>
  );
}

interface PictureProps extends JSX.SVGAttributes<SVGSVGElement> {
  /** What a screen reader says of it. */
  readonly label: string;
  /** Its heading in an export. */
  readonly heading?: string | undefined;
  readonly size: readonly [width: number, height: number];
  readonly children: ComponentChildren;
}

export function Picture({ label, heading, size: [width, height], children, ...rest }: PictureProps): JSX.Element {
  return (
    <svg role="img" aria-label={label} data-heading={heading ?? ""} viewBox={`0 0 ${width} ${height}`} {...rest}>
      {children}
    </svg>
  );
}

/** Ticks in seconds, with as many decimals as tell them apart. */
export function timeTicks(x: TimeScale, spacing: number): { readonly at: number; readonly label: string }[] {
  const [left = 0, right = 0] = x.range();
  const count = Math.max(2, (right - left) / spacing);
  const seconds = x.copy().domain(x.domain().map((timeUs) => timeUs / SECOND));
  const format = seconds.tickFormat(count);
  return seconds.ticks(count).map((tick) => ({ at: seconds(tick), label: `${format(tick)} s` }));
}

export function Cross({ x, y }: { readonly x: number; readonly y: number }): JSX.Element {
  const path = `M${x - 5},${y - 5}l10,10m0,-10l-10,10`;
  return (
    <>
      <path class="cross-halo" d={path} />
      <path class="cross" d={path} />
    </>
  );
}

export function Diamond({ x, y }: { readonly x: number; readonly y: number }): JSX.Element {
  return <path class="diamond" d={`M${x - 6},${y}l6,-7l6,7l-6,7z`} />;
}

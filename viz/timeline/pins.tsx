import { sum } from "d3";
import type { JSX } from "preact";
import type { Pin } from "../run/story.ts";
import type { TimeScale } from "./marks.tsx";
import { type Extent, spread, textWidth } from "./measure.ts";

const SIZE = 20;

interface Props {
  /** The whole story, so that each pin has its number. */
  readonly pins: readonly Pin[];
  readonly lane: string;
  readonly x: TimeScale;
  /** The top of the lane's first track. */
  readonly base: number;
}

/** A numbered pin for each step of the story, with a few words where there is room. */
export function Pins({ pins, lane, x, base }: Props): JSX.Element {
  const [min = 0, max = 0] = x.range();
  const own = pins
    .map((pin, index) => ({ pin, number: index + 1, at: x(pin.timeUs) }))
    .filter(({ pin, at }) => pin.node === lane && at >= min - 1 && at <= max + 1);
  const fits = (tags: readonly string[]): boolean => sum(tags, (tag) => SIZE + textWidth(tag) + 8) < 0.9 * max;
  const tags = [own.map(({ pin }) => pin.tag), own.map(({ pin }) => pin.tag.replace(/,.*/, ""))].find(fits) ?? [];
  // Pins sit above the lane's name, so their words may reach into its margin.
  let edge = 0;
  const wanted = own.map(({ at }, index): Extent & { isFlipped: boolean } => {
    const tagWidth = tags[index] ? textWidth(tags[index]) + 8 : 0;
    const room = (own[index + 1]?.at ?? max + SIZE / 2) - at - SIZE;
    const isFlipped = tagWidth > room && (at - SIZE / 2 - tagWidth >= edge || index === own.length - 1);
    const left = at - SIZE / 2 - (isFlipped ? tagWidth : 0);
    edge = Math.max(left, edge) + SIZE + tagWidth;
    return { left, width: SIZE + tagWidth, isFlipped };
  });
  const lefts = spread(wanted, 0, max + SIZE / 2);
  const y = base - 14;
  return (
    <g>
      {own.map(({ pin, number, at }, index) => {
        const { width, isFlipped } = wanted[index] as (typeof wanted)[number];
        const center = (lefts[index] as number) + (isFlipped ? width - SIZE / 2 : SIZE / 2);
        return (
          <g class={pin.isVerdict ? "pin verdict-pin" : "pin"} data-row={pin.row}>
            <title>{pin.text}</title>
            <path d={`M${center},${y}V${y + 10}L${at},${base}v5`} />
            <circle cx={center} cy={y} r="9" />
            <text class="number" x={center} y={y + 4}>
              {number}
            </text>
            <text class="tag" x={center + (isFlipped ? -12 : 12)} y={y + 4} text-anchor={isFlipped ? "end" : "start"}>
              {tags[index]}
            </text>
          </g>
        );
      })}
    </g>
  );
}

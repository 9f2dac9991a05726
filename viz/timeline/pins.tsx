import { sort, sum } from "d3";
import type { JSX } from "preact";
import type { Pin } from "../run/story.ts";
import type { TimeScale } from "./marks.tsx";
import { spread, textWidth } from "./measure.ts";

const SIZE = 20;
/** How far a pin may be pushed from its time to make room for words. */
const MAX_DRIFT = 72;

interface Placed {
  readonly pin: Pin;
  readonly number: number;
  readonly at: number;
  readonly tag: string;
  readonly center: number;
  /** Whether its words are on its left. */
  readonly isFlipped: boolean;
}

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
    .map(
      (pin, index): Placed => ({
        pin,
        number: index + 1,
        at: x(pin.timeUs),
        tag: "",
        center: 0,
        isFlipped: false,
      }),
    )
    .filter(({ pin, at }) => pin.node === lane && at >= min - 1 && at <= max + 1);
  const y = base - 14;
  return (
    <g>
      {fitted(own, max + SIZE / 2).map(({ pin, number, at, tag, center, isFlipped }) => (
        <g class={pin.isVerdict ? "pin verdict-pin" : "pin"} data-row={pin.row}>
          <title>{pin.text}</title>
          <path d={`M${center},${y}V${y + 9}L${at},${base}v5`} />
          <circle cx={center} cy={y} r="9" />
          <text class="number" x={center} y={y + 4}>
            {number}
          </text>
          <text class="tag" x={center + (isFlipped ? -12 : 12)} y={y + 4} text-anchor={isFlipped ? "end" : "start"}>
            {tag}
          </text>
        </g>
      ))}
    </g>
  );
}

function widthOf({ tag }: Placed): number {
  return SIZE + (tag ? textWidth(tag) + 8 : 0);
}

/** Gives each pin as many of its words as leave all the pins near their times, starting with those that explain most. */
function fitted(pins: readonly Placed[], right: number): Placed[] {
  const worstDrift = (placed: readonly Placed[]): number =>
    sum(placed, widthOf) > right
      ? Number.POSITIVE_INFINITY
      : Math.max(...placed.map(({ center, at }) => Math.abs(center - at)));
  let best = inLine(pins, right);
  const allowance = Math.min(right, Math.max(Math.min(MAX_DRIFT, right / 9), worstDrift(best)));
  for (const { pin } of sort(pins, (each) => each.pin.tag.priority)) {
    const layouts = pin.tag.words.map((tag) =>
      inLine(
        best.map((each) => (each.pin === pin ? { ...each, tag } : each)),
        right,
      ),
    );
    best = layouts.find((layout) => worstDrift(layout) <= allowance) ?? best;
  }
  return best;
}

/** Pins sit above the lane's name, so their words may reach into its margin. */
function inLine(pins: readonly Placed[], right: number): Placed[] {
  let edge = 0;
  const wanted = pins.map((each, index) => {
    const width = widthOf(each);
    const next = pins[index + 1];
    const isCrowded = Math.max(each.at - SIZE / 2, edge) + width > (next === undefined ? right : next.at - SIZE / 2);
    const isFlipped = isCrowded && (each.at + SIZE / 2 - width >= edge - SIZE || next === undefined);
    const left = isFlipped ? each.at + SIZE / 2 - width : each.at - SIZE / 2;
    edge = Math.max(left, edge) + width;
    return { left, width, isFlipped };
  });

  return spread(wanted, 0, right).map((left, index) => {
    const { width, isFlipped } = wanted[index] as (typeof wanted)[number];

    return { ...(pins[index] as Placed), isFlipped, center: left + (isFlipped ? width - SIZE / 2 : SIZE / 2) };
  });
}

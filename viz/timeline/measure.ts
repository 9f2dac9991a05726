// Sizes, for laying out SVG. A unit is a pixel at a root font size of 16, so pictures grow with the text on a projector.

import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** The width of the element in units; 0 until it is on the page. */
export function useWidth(): [RefObject<HTMLDivElement>, number] {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current as HTMLDivElement;
    const update = (): void => {
      const unitPx = Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
      setWidth(Math.floor(element.clientWidth / unitPx));
    };
    const observer = new ResizeObserver(() => requestAnimationFrame(update));
    observer.observe(element);
    update();
    return () => observer.disconnect();
  }, []);
  return [ref, width];
}

let ruler: CanvasRenderingContext2D | undefined;

/** Of the pictures' ordinary text, if it were bold. */
export function textWidth(text: string): number {
  if (ruler === undefined) {
    ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
    ruler.font = `600 12px ${getComputedStyle(document.body).fontFamily}`;
  }
  return ruler.measureText(text).width;
}

/** Cuts the middle out of a name that is too wide, since names often differ only at their ends. */
export function shortened(text: string, width: number): string {
  let result = text;
  for (let kept = Math.min(text.length, 40); kept > 2 && textWidth(result) > width; kept--)
    result = `${text.slice(0, kept - 3)}…${text.slice(-2)}`;
  return result;
}

export interface Extent {
  readonly left: number;
  readonly width: number;
}

/** The left edges that keep these, in their order, clear of each other and between the bounds. */
export function spread(wanted: readonly Extent[], min: number, max: number): number[] {
  let edge = min;
  const lefts = wanted.map(({ left, width }) => {
    const placed = Math.max(left, edge);
    edge = placed + width;
    return placed;
  });
  edge = max;
  for (let index = wanted.length - 1; index >= 0; index--) {
    edge = Math.min(lefts[index] as number, edge - (wanted[index] as Extent).width);
    lefts[index] = edge;
  }
  return lefts;
}

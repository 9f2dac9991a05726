// Pointer gestures on a picture with a time axis: drag to pan, pinch or Ctrl and the wheel to zoom, and drag the axis to scrub.

import { type D3DragEvent, type D3ZoomEvent, drag, pointer, select, zoom, zoomIdentity } from "d3";
import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { TimeScale } from "./marks.tsx";

export interface Navigation {
  /** Zooms by the factor about that time, and then pans by the fraction of the span. */
  readonly move: (factor: number, aboutUs: number, fraction: number) => void;
  readonly toTime: (timeUs: number) => void;
  readonly toRow: (row: number) => void;
}

/** `frame` holds the picture, which must be there once `x` has a width. */
export function useGestures(frame: RefObject<HTMLDivElement>, x: TimeScale, navigation: Navigation): void {
  const latest = useRef({ x, navigation });
  latest.current = { x, navigation };
  const [left = 0, right = 0] = x.range();
  const isReady = right > left;
  useEffect(() => {
    const picture = frame.current?.querySelector("svg");
    if (!picture) return undefined;
    let previous = zoomIdentity;
    const zooming = zoom<SVGSVGElement, unknown>()
      // The bare wheel and a single finger are left to scroll the page.
      .filter((event: MouseEvent | TouchEvent) =>
        "touches" in event
          ? event.touches.length > 1
          : event.type === "wheel"
            ? event.ctrlKey || event.metaKey
            : !event.button,
      )
      .wheelDelta(({ deltaY }: WheelEvent) => -Math.max(-0.7, Math.min(0.7, deltaY * 0.02)))
      .clickDistance(4)
      .on("zoom", ({ transform }: D3ZoomEvent<SVGSVGElement, unknown>) => {
        const { x: scale, navigation: own } = latest.current;
        const [start = 0, end = 0] = scale.range();
        const factor = transform.k / previous.k;
        const shift = transform.applyX(previous.invertX(start)) - start;
        previous = transform;
        own.move(factor, scale.invert(start), -shift / (end - start));
      })
      .on("end", () => {
        previous = zoomIdentity;
        select(picture).property("__zoom", zoomIdentity);
      });
    const scrubbing = drag<SVGGElement, unknown>().on(
      "start drag",
      ({ x: at }: D3DragEvent<SVGGElement, unknown, unknown>) => {
        const [fromUs = 0, toUs = 0] = latest.current.x.domain();
        latest.current.navigation.toTime(Math.max(fromUs, Math.min(toUs, latest.current.x.invert(at))));
      },
    );
    const selection = select(picture).call(zooming).on("dblclick.zoom", null);
    selection.select<SVGGElement>(".axis").call(scrubbing);
    selection.on("click", (event: MouseEvent) => {
      const { x: scale, navigation: own } = latest.current;
      const row = (event.target as Element).closest<SVGElement>("[data-row]")?.dataset.row;
      const [at] = pointer(event, picture);
      if (row !== undefined) own.toRow(Number(row));
      else if (at >= (scale.range()[0] ?? 0)) own.toTime(scale.invert(at));
    });
    picture.addEventListener("touchstart", keepTouch, { capture: true, passive: true });
    return () => void selection.on(".zoom click", null);
  }, [frame, isReady]);
}

/** A touch stays with the shape that it began on, even once zooming has taken that shape out of the picture. */
function keepTouch({ target, currentTarget: picture }: TouchEvent): void {
  select(target as Element).on("touchmove.kept touchend.kept touchcancel.kept", (event: TouchEvent) => {
    if ((target as Element).isConnected) return;
    picture?.dispatchEvent(
      new TouchEvent(event.type, { touches: [...event.touches], changedTouches: [...event.changedTouches] }),
    );
  });
}

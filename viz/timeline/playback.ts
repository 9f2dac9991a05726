import { useEffect, useRef, useState } from "preact/hooks";
import type { Run } from "../run/run.ts";
import { atTime, type Change, endOf, type View } from "./view.ts";

/** At normal speed the cursor takes this long to cross the span in sight, so zooming in is slow motion. */
const CROSSING_MS = 20_000;

export interface Playback {
  readonly isPlaying: boolean;
  readonly speed: number;
  readonly setSpeed: (speed: number) => void;
  readonly toggle: () => void;
  readonly pause: () => void;
}

export function usePlayback(runs: readonly Run[], view: View, change: Change): Playback {
  const [isPlaying, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(1);
  const isAtEnd = view.timeUs >= endOf(runs);
  const owedUs = useRef(0);
  useEffect(() => {
    if (isAtEnd) setPlaying(false);
    if (!isPlaying || isAtEnd) return undefined;
    let lastMs = performance.now();
    const advance = (): void => {
      const elapsedMs = Math.min(100, performance.now() - lastMs);
      lastMs = performance.now();
      change((old) => {
        const wantedUs = old.timeUs + owedUs.current + ((old.toUs - old.fromUs) * speed * elapsedMs) / CROSSING_MS;
        owedUs.current = wantedUs % 1;
        return atTime(old, runs, Math.floor(wantedUs));
      });
      frame = requestAnimationFrame(advance);
    };
    let frame = requestAnimationFrame(advance);
    return () => cancelAnimationFrame(frame);
  }, [isPlaying, isAtEnd, speed, runs, change]);
  const toggle = (): void => {
    if (isAtEnd) change((old) => atTime(old, runs, old.fromUs));
    setPlaying((was) => !was);
  };
  return { isPlaying, speed, setSpeed, toggle, pause: () => setPlaying(false) };
}

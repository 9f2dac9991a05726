// The scenarios being worked on. They live in the address, so a reload loses nothing and Back undoes a change.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Run } from "../run/run.ts";
import { messageOf } from "../timeline/guard.tsx";
import { fragmentOf, textsOf } from "./link.ts";

const FIRST_ENTRY = "kafka-1211-double-failover";
const TYPING_PAUSE_MS = 400;

export interface Draft {
  readonly text: string;
  /** The run of a trace file, which is shown until the text is changed. */
  readonly saved?: Run;
  /** Set when the run is the one before with a new future, so that the view stays where it is. */
  readonly keepsView?: boolean;
}

export interface Drafts {
  /** As typed. Empty until the address has been read. */
  readonly drafts: readonly Draft[];
  /** The same, once typing has paused. */
  readonly settled: readonly Draft[];
  readonly replace: (drafts: readonly Draft[]) => void;
  readonly type: (drafts: readonly Draft[]) => void;
}

export function useDrafts(onProblem: (message: string) => void): Drafts {
  const [drafts, setDrafts] = useState<readonly Draft[]>([]);
  const [settled, setSettled] = useState(drafts);
  const pause = useRef<number>();
  const adopt = (next: readonly Draft[]): void => {
    clearTimeout(pause.current);
    setDrafts(next);
    setSettled(next);
  };
  const save = async (next: readonly Draft[], how: "pushState" | "replaceState"): Promise<void> => {
    const fragment = await fragmentOf(next.map(({ text }) => text));
    if (!location.hash.startsWith("#lesson")) history[how](null, "", fragment);
  };
  useEffect(() => {
    const read = async (): Promise<void> => {
      if (location.hash.startsWith("#lesson")) return;
      const first = [{ text: CATALOGUE[FIRST_ENTRY] as string }];
      try {
        adopt(location.hash === "" ? first : (await textsOf(location.hash)).map((text) => ({ text })));
        onProblem("");
      } catch (error) {
        onProblem(messageOf(error));
        for (const set of [setDrafts, setSettled]) set((old) => (old.length > 0 ? old : first));
      }
    };
    void read();
    addEventListener("hashchange", read);
    return () => removeEventListener("hashchange", read);
  }, []);
  return {
    drafts,
    settled,
    replace: (next) => {
      // What was typed in the last moment has its own place in the history.
      const before = drafts === settled ? undefined : save(drafts, "replaceState");
      adopt(next);
      void Promise.resolve(before).then(() => save(next, "pushState"));
    },
    type: (next) => {
      setDrafts(next);
      clearTimeout(pause.current);
      pause.current = window.setTimeout(() => {
        setSettled(next);
        void save(next, "replaceState");
      }, TYPING_PAUSE_MS);
    },
  };
}

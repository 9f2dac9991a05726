// The scenarios being worked on. They live in the address, so a reload loses nothing and Back undoes a change.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Run } from "../run/run.ts";
import { messageOf } from "../timeline/guard.tsx";
import { fragmentOf, textsOf } from "./link.ts";

const FIRST_ENTRY = "kafka-1211-double-failover";
const TYPING_PAUSE_MS = 400;

/** The address that leads back to whatever the playground last held. */
export const RETURN = "#playground";

// These outlast the playground, for a visit to the lessons. Saves are made in turn, since each takes a moment.
let saving = Promise.resolve();
let lastFragment = "";

export function isLesson(): boolean {
  return location.hash.startsWith("#lesson");
}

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
  const unsaved = useRef<readonly Draft[]>();
  const adopt = (next: readonly Draft[]): void => {
    unsaved.current = undefined;
    clearTimeout(pause.current);
    setDrafts(next);
    setSettled(next);
  };
  const save = (next: readonly Draft[], how: "pushState" | "replaceState"): void => {
    saving = saving.then(async () => {
      lastFragment = await fragmentOf(next.map(({ text }) => text));
      if (!isLesson()) history[how](null, "", lastFragment);
    });
  };
  useEffect(() => {
    const read = async (): Promise<void> => {
      await saving;
      if (isLesson()) return;
      if (location.hash === RETURN) history.replaceState(null, "", lastFragment || "#");
      lastFragment = location.hash;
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
    return () => {
      removeEventListener("hashchange", read);
      clearTimeout(pause.current);
      if (unsaved.current) save(unsaved.current, "replaceState");
    };
  }, []);
  return {
    drafts,
    settled,
    replace: (next) => {
      // What was typed in the last moment has its own place in the history.
      if (drafts !== settled) save(drafts, "replaceState");
      adopt(next);
      save(next, "pushState");
    },
    type: (next) => {
      setDrafts(next);
      clearTimeout(pause.current);
      unsaved.current = next;
      pause.current = window.setTimeout(() => {
        unsaved.current = undefined;
        setSettled(next);
        save(next, "replaceState");
      }, TYPING_PAUSE_MS);
    },
  };
}

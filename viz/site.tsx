// The static site: the playground and the lessons, in one page.

import { type JSX, render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { VERSION } from "../scenarios/version.ts";
import { Lessons } from "./lessons/lessons.tsx";
import { Playground } from "./playground/playground.tsx";

function Site(): JSX.Element {
  const [fragment, setFragment] = useState(location.hash);
  /** Where the playground was left. */
  const left = useRef("#");
  useEffect(() => {
    addEventListener("hashchange", ({ oldURL }) => {
      const { hash } = new URL(oldURL);
      if (!hash.startsWith("#lesson")) left.current = hash || "#";
      setFragment(location.hash);
    });
  }, []);
  const isLesson = fragment.startsWith("#lesson");
  return (
    <>
      <nav class="controls site" aria-label="Site">
        <b>highwater {VERSION}</b>
        {isLesson ? <a href={left.current}>Playground</a> : <span aria-current="page">Playground</span>}
        {isLesson ? <span aria-current="page">Lessons</span> : <a href="#lesson">Lessons</a>}
      </nav>
      {isLesson ? <Lessons parameters={new URLSearchParams(fragment.slice(1))} /> : <Playground />}
    </>
  );
}

const main = document.querySelector("main") as HTMLElement;
main.replaceChildren();
render(<Site />, main);

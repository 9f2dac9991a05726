// The static site: the playground and the lessons, in one page.

import { type JSX, render } from "preact";
import { VERSION } from "../report/version.ts";
import { Lessons } from "./lessons/lessons.tsx";
import { isLesson, RETURN } from "./playground/drafts.ts";
import { Playground } from "./playground/playground.tsx";

function Site(): JSX.Element {
  return (
    <>
      <nav class="controls site" aria-label="Site">
        <b>highwater {VERSION}</b>
        {isLesson() ? <a href={RETURN}>Playground</a> : <span aria-current="page">Playground</span>}
        {isLesson() ? <span aria-current="page">Lessons</span> : <a href="#lesson">Lessons</a>}
      </nav>
      {isLesson() ? <Lessons parameters={new URLSearchParams(location.hash.slice(1))} /> : <Playground />}
    </>
  );
}

const main = document.querySelector("main") as HTMLElement;
main.replaceChildren();
render(<Site />, main);
addEventListener("hashchange", () => render(<Site />, main));

// Starts a page whose data is in the page.

import { type JSX, render } from "preact";
import { Alert, messageOf } from "./timeline/guard.tsx";

export function showData<Props extends object>(command: string, Page: (props: Props) => JSX.Element): void {
  document.addEventListener("DOMContentLoaded", () => {
    const main = document.querySelector("main") as HTMLElement;
    main.replaceChildren();
    try {
      render(<Page {...JSON.parse(document.getElementById("data")?.textContent ?? "")} />, main);
    } catch (error) {
      render(
        <Alert>
          The results in this file are damaged ({messageOf(error)}). Write it again with highwater {command} --html.
        </Alert>,
        main,
      );
    }
  });
}

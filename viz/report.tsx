// The page that `run --html` writes. Its recording is in the page, and it has no simulator.

import { type JSX, render } from "preact";
import { decodeRecording } from "./recording/codec.ts";
import { Run } from "./run/run.ts";
import { download, fileStem } from "./timeline/fields.tsx";
import { Alert, Guard, messageOf } from "./timeline/guard.tsx";
import { Viewer } from "./timeline/viewer.tsx";

function Report({ run }: { readonly run: Run }): JSX.Element {
  const { title = "A run of highwater", description, source } = run.recording;
  document.title = title;
  return (
    <>
      <h1>{title}</h1>
      <Guard subject={run}>
        <Viewer runs={[run]} title={title} />
      </Guard>
      <details class="card source">
        <summary>The scenario</summary>
        <p>{description}</p>
        <pre>{source}</pre>
        <button type="button" onClick={() => download(`${fileStem(title)}.yaml`, "text/yaml", source)}>
          Download the scenario
        </button>
      </details>
    </>
  );
}

async function load(): Promise<JSX.Element> {
  try {
    return <Report run={new Run(await decodeRecording(document.getElementById("recording")?.textContent ?? ""))} />;
  } catch (error) {
    return (
      <Alert>The run in this file is damaged ({messageOf(error)}). Write it again with highwater run --html.</Alert>
    );
  }
}

document.addEventListener("DOMContentLoaded", async () => {
  const page = await load();
  const main = document.querySelector("main") as HTMLElement;
  main.replaceChildren();
  render(page, main);
});

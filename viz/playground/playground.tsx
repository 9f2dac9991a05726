import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { parse } from "yaml";
import { parseScenario } from "../../scenarios/parse.ts";
import { CATEGORIES, categoryText } from "../../scenarios/schema/category.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import type { Run } from "../run/run.ts";
import { Choice, download, fileStem } from "../timeline/fields.tsx";
import { Alert, Guard, messageOf } from "../timeline/guard.tsx";
import { atTime, spanning, type View } from "../timeline/view.ts";
import { Viewer } from "../timeline/viewer.tsx";
import { comparisonsFor, namesOf } from "./comparisons.ts";
import { type Draft, useDrafts } from "./drafts.ts";
import { Editor } from "./editor.tsx";
import { withFaultAt, withOverridesInText } from "./edits.ts";
import { isTraceFile, textOf } from "./files.ts";
import { fragmentOf } from "./link.ts";
import { FaultControls, Settings } from "./settings.tsx";
import { simulate, useSimulation } from "./simulate.ts";

const SCENARIOS = new Map(Object.entries(CATALOGUE).map(([id, text]): [string, Scenario] => [id, parse(text)]));
/** By category, after those that show no failure. */
const ENTRIES = [undefined, ...CATEGORIES].flatMap((wanted) =>
  [...SCENARIOS].flatMap(([id, { title, category }]) =>
    category === wanted ? [[id, `${id}: ${title}`] as const] : [],
  ),
);

function headingOf(id: string): string | undefined {
  const scenario = SCENARIOS.get(id);
  return scenario && (scenario.category === undefined ? "no failure" : categoryText(scenario.category));
}

/** The simulator says what is wrong with one that does not parse. */
function scenarioOf({ text }: Draft): Scenario | undefined {
  try {
    return parseScenario(text);
  } catch {
    return undefined;
  }
}

export function Playground(): JSX.Element | null {
  const [problem, setProblem] = useState("");
  const [notice, setNotice] = useState("");
  const { drafts, settled, replace, type } = useDrafts(setProblem);
  const [chosenSide, setSide] = useState(0);
  const [isEditing, setEditing] = useState(false);
  const [earlier, setEarlier] = useState<string>();
  const side = Math.min(chosenSide, drafts.length - 1);
  const simulations = [
    useSimulation(settled[0]?.text, settled[0]?.saved),
    useSimulation(settled[1]?.text, settled[1]?.saved),
  ];
  const scenarios = useMemo(() => settled.map(scenarioOf), [settled]);
  const isBusy = drafts !== settled || simulations.some((each) => each.isBusy);
  const [first, second] = simulations.map(({ run }) => run);
  const runs = useMemo(() => [first, second].filter((run) => run !== undefined), [first, second]);
  const hasErrors = scenarios.includes(undefined) && !settled[0]?.saved;
  useEffect(() => setEditing((was) => was || hasErrors), [hasErrors]);
  const title = first?.recording.title ?? "A scenario";
  useEffect(() => {
    document.title = `${title} · highwater`;
  }, [title]);

  /** Every failure of something that the reader asked for ends as a message. */
  const attempt = async (action: () => void | Promise<void>): Promise<void> => {
    setProblem("");
    setNotice("");
    try {
      await action();
    } catch (error) {
      setNotice("");
      setProblem(messageOf(error).replace(/^--\w+[.:] ?/gm, ""));
    }
  };
  const load = (draft: Draft): void => {
    setEarlier(undefined);
    replace(side === 1 ? drafts.with(1, draft) : [draft]);
  };
  const openFile = (file: File | undefined): Promise<void> =>
    attempt(async () => {
      if (file === undefined) return;
      if (!(await isTraceFile(file))) return load({ text: await textOf(file) });
      setNotice(`Reading ${file.name}…`);
      const saved = await simulate(file);
      load({ text: saved.recording.source, saved });
      setNotice(`Showing ${file.name} as it was recorded. A change runs its scenario again.`);
    });
  useFileDrop(openFile);

  const draft = drafts[side];
  if (draft === undefined) return null;
  const edit = (rewrite: (text: string) => string, keepsView = false): Promise<void> =>
    attempt(() => {
      replace(drafts.with(side, { text: rewrite(draft.text), keepsView }));
      setEarlier(draft.text);
    });
  const comparisons = comparisonsFor(draft.text, scenarios[side], earlier);
  const compare = (index: string): Promise<void> =>
    attempt(() => {
      replace(
        comparisons[Number(index)]
          ?.texts()
          .map((text) => (text === draft.text ? { text, saved: draft.saved } : { text })) ?? drafts,
      );
      setSide(1);
    });
  const copyLink = (): Promise<void> =>
    attempt(async () => {
      history.replaceState(null, "", await fragmentOf(drafts.map(({ text }) => text)));
      const isCopied = await navigator.clipboard?.writeText(location.href).then(
        () => true,
        () => false,
      );
      setNotice(
        isCopied
          ? "The link is copied. It holds the whole scenario."
          : "Copy the link from the address bar. It holds the whole scenario.",
      );
    });
  const open = (opening: View, previous: View | undefined): View => {
    if (previous === undefined || !settled[side]?.keepsView) return opening;
    const kept = { ...previous, sendId: opening.sendId, anomaly: opening.anomaly };
    return atTime(spanning(kept, runs, kept.fromUs, kept.toUs), runs, kept.timeUs);
  };
  const run: Run | undefined = simulations[side]?.run;
  const failures = simulations.flatMap((each, index) =>
    each.problem
      ? [`${drafts.length > 1 ? `${"AB"[index]}: ` : ""}${each.problem.replace(/^(\d+):/gm, "Line $1:")}`]
      : [],
  );
  return (
    <div class="playground" aria-busy={isBusy}>
      <div class="card workbench">
        <div class="controls">
          <span class="entries">
            <Choice
              label="Catalogue"
              value={ENTRIES.find(([id]) => CATALOGUE[id] === draft.text)?.[0] ?? ""}
              options={[["", "Pick an entry…"], ...ENTRIES]}
              groupOf={headingOf}
              onChoice={(id) => id && attempt(() => load({ text: CATALOGUE[id] as string }))}
            />
          </span>
          <label class="button">
            Open a file
            <input
              class="unseen"
              type="file"
              onChange={({ currentTarget: input }) => openFile(input.files?.[0]).then(() => (input.value = ""))}
            />
          </label>
          <button type="button" aria-expanded={isEditing} onClick={() => setEditing(!isEditing)}>
            {isEditing ? "Hide YAML" : "Edit YAML"}
          </button>
          <button type="button" onClick={copyLink}>
            Copy link
          </button>
          <button
            type="button"
            onClick={() => download(`${fileStem(scenarios[side]?.title)}.yaml`, "text/yaml", draft.text)}
          >
            Download
          </button>
          {drafts.length > 1 ? (
            <button type="button" onClick={() => replace([draft])}>
              Stop comparing, keep {"AB"[side]}
            </button>
          ) : (
            <span class="entries">
              <Choice
                label="Compare with"
                value=""
                options={[
                  ["", "…"],
                  ...comparisons.map(({ label }, index): [string, string] => [String(index), label]),
                ]}
                onChoice={compare}
              />
            </span>
          )}
        </div>
        <div class="controls">
          {drafts.length > 1 && (
            <Choice
              label="Change"
              value={String(side)}
              options={[
                ["0", "run A"],
                ["1", "run B"],
              ]}
              onChoice={(value) => setSide(Number(value))}
            />
          )}
          <Settings
            scenario={scenarios[side]}
            onOverrides={(overrides) => edit((text) => withOverridesInText(text, overrides))}
          />
          <span class="quiet" role="status">
            {isBusy ? "Simulating…" : notice}
          </span>
        </div>
        {problem && <Alert>{problem}</Alert>}
      </div>
      <div class={isEditing ? "desk editing" : "desk"}>
        {isEditing && (
          <div class="sheet">
            <Editor key={side} text={draft.text} onEdit={(text) => type(drafts.with(side, { text }))} />
            {failures.length > 0 && <Alert>{failures.join("\n")}</Alert>}
          </div>
        )}
        <div>
          {failures.length > 0 && !isEditing && <Alert>{failures.join("\n")}</Alert>}
          {failures.length > 0 && runs.length > 0 && <p class="chip bad">Below is the last run that worked.</p>}
          <h1>{title}</h1>
          {runs.length > 0 && (
            <Guard subject={runs}>
              <Viewer
                {...{ runs, title, open }}
                names={runs.length > 1 ? namesOf(scenarios) : undefined}
                tools={({ timeUs }) =>
                  run && (
                    <FaultControls
                      {...{ run, timeUs }}
                      side={drafts.length > 1 ? "AB"[side] : undefined}
                      isReady={!isBusy && failures.length === 0}
                      onFault={(fault) => edit((text) => withFaultAt(text, run, timeUs, fault), true)}
                    />
                  )
                }
              />
            </Guard>
          )}
          <p class="quiet">{first?.recording.description}</p>
        </div>
      </div>
    </div>
  );
}

/** A file can be dropped anywhere on the page, the editor included. */
function useFileDrop(onFile: (file: File | undefined) => void): void {
  const latest = useRef(onFile);
  latest.current = onFile;
  useEffect(() => {
    const control = new AbortController();
    const listener = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.type === "drop") latest.current(event.dataTransfer.files[0]);
    };
    for (const name of ["dragover", "drop"] as const)
      addEventListener(name, listener, { capture: true, signal: control.signal });
    return () => control.abort();
  }, []);
}

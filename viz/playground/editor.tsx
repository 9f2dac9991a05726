import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, linter, lintGutter } from "@codemirror/lint";
import { tags } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { parseScenario } from "../../scenarios/parse.ts";
import { pathText, ScenarioError } from "../../scenarios/schema/errors.ts";

const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.comment, color: "var(--soft)", fontStyle: "italic" },
]);

function diagnose({ state: { doc } }: EditorView): Diagnostic[] {
  try {
    parseScenario(doc.toString());
    return [];
  } catch (error) {
    if (!(error instanceof ScenarioError)) throw error;
    return error.problems.map(({ path, message, line = 1 }) => {
      const { from, to } = doc.line(Math.min(line, doc.lines));
      return { from, to, severity: "error", message: [pathText(path), message].filter(Boolean).join(": ") };
    });
  }
}

interface Props {
  readonly text: string;
  readonly onEdit: (text: string) => void;
}

/** A text that comes from outside goes in as an edit, so that it can be undone. */
export function Editor({ text, onEdit }: Props): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>();
  const listener = useRef<Props["onEdit"] | undefined>();
  useLayoutEffect(() => {
    const view = new EditorView({
      parent: parent.current as HTMLDivElement,
      doc: text,
      extensions: [
        basicSetup,
        yaml(),
        syntaxHighlighting(COLOURS),
        linter(diagnose, { delay: 300 }),
        lintGutter(),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Scenario", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && listener.current?.(state.doc.toString())),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, []);
  useLayoutEffect(() => {
    const view = editor.current as EditorView;
    listener.current = undefined;
    if (!view.state.doc.eq(view.state.toText(text)))
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    listener.current = onEdit;
  }, [text, onEdit]);
  return <div ref={parent} class="editor" />;
}

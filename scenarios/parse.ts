// Reads a scenario from YAML or JSON text, and ties each problem to its line.

import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  visit,
  YAMLParseError,
} from "yaml";
import type { Plugins } from "../model/producer/plugins.ts";
import { planOf } from "./plan/plan.ts";
import { type Path, ScenarioError } from "./schema/errors.ts";
import { LIMITS } from "./schema/limits.ts";
import { canonicalOverrides, faultLinePath, type Overrides, withOverrides } from "./schema/overrides.ts";
import type { Scenario } from "./schema/scenario.ts";
import { canonicalScenario } from "./schema/schema.ts";
import { findWord } from "./schema/spelling.ts";

export interface ParseOptions extends Overrides {
  /** The name to give in errors. */
  readonly file?: string | undefined;
  /** The user's classes that the scenario's config may name. */
  readonly plugins?: Plugins | undefined;
  /** Takes the place of the check that it can run by itself, for a scenario that is to have real clients. */
  readonly check?: ((scenario: Scenario) => unknown) | undefined;
}

/** Returns the scenario with the overrides applied, having checked that it can run. Throws ScenarioError if not. */
export function parseScenario(text: string, options: ParseOptions = {}): Scenario {
  const overrides = canonicalOverrides(options);
  const refusal = (message: string, line?: number): ScenarioError =>
    new ScenarioError([{ path: [], message, line }], options.file);
  if (text.length > LIMITS.fileBytes) throw refusal(`the scenario is past the limit of ${LIMITS.fileBytes} bytes`);

  const lineCounter = new LineCounter();
  const [document, second] = documentsOf(text, lineCounter);
  if (document === undefined) throw refusal('the scenario is empty; it needs at least "release" and "topics"', 1);
  const [syntaxError] = document.errors;
  if (syntaxError !== undefined) {
    const { message } = syntaxError;
    // The parser finds a quote unclosed only at the end of the file.
    const offset = /closing.*quote/.test(message) ? startOfScalarAt(document, syntaxError.pos[0]) : syntaxError.pos[0];
    const { line } = lineCounter.linePos(offset);
    const hint = /^\s*\/\//m.test(text) ? ' (a comment starts with "#", not "//")' : "";
    throw refusal(`not valid ${/^\s*\{/.test(text) ? "JSON" : "YAML"}: ${message}${hint}`, line);
  }
  if (second !== undefined)
    throw refusal("a file holds one scenario, and a second starts here", lineCounter.linePos(second.range[0]).line);

  let data: unknown;
  try {
    data = plainData(document);
  } catch (error) {
    throw refusal(`not valid YAML: ${(error as Error).message}`, 1);
  }
  let ownFaultCount = 0;
  try {
    const written = canonicalScenario(data);
    ownFaultCount = written.faults?.length ?? 0;
    const scenario = withOverrides(written, overrides);
    if (options.check === undefined) planOf(scenario, options.plugins ?? {});
    else options.check(scenario);
    return scenario;
  } catch (error) {
    if (!(error instanceof ScenarioError)) throw error;
    const fromFlags = new Map(
      error.problems.flatMap(({ path, message }) => {
        const flag = flagBehind(path, overrides, ownFaultCount);
        return flag === undefined ? [] : [[message, { path: flag, message }] as const];
      }),
    );
    if (fromFlags.size > 0) throw new ScenarioError([...fromFlags.values()]);
    const problems = error.problems.map((problem) => ({
      ...problem,
      line: lineCounter.linePos(offsetOf(document, problem.path)).line,
    }));
    throw new ScenarioError(
      problems.sort((left, right) => left.line - right.line),
      options.file,
    );
  }
}

/** The flag that a problem comes from, if it is not the file's. */
function flagBehind(path: Path, { settings, faults, mode }: Overrides, ownFaultCount: number): Path | undefined {
  const [first, second, ...rest] = path;
  const line = first === "faults" && typeof second === "number" ? faults?.[second - ownFaultCount] : undefined;
  if (line !== undefined) return [...faultLinePath(line), ...rest];
  if (String(first).startsWith("--fault")) return path;
  if (first === "mode" && mode !== undefined) return ["--mode"];
  return path.at(-2) === "config" && settings?.[String(path.at(-1))] !== undefined
    ? ["--set", String(path.at(-1))]
    : undefined;
}

/** The YAML documents of a text, without the empty ones that a stray `---` or `...` leaves. */
export function documentsOf(text: string, lineCounter?: LineCounter): Document.Parsed[] {
  const documents = parseAllDocuments(tidied(text), {
    lineCounter,
    merge: true,
    // The library's own check compares each key with all before it.
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: "error",
  });
  for (const document of documents) reportRepeatedKeys(document);
  return documents.filter(
    ({ contents, errors }) => errors.length > 0 || !(isScalar(contents) && contents.value === null),
  );
}

/** Undoes what pasting from a page leaves, and the lone CR that YAML allows and its parser does not. Lines keep their numbers. */
export function tidied(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00a0", " ")
    .replace(/^```\w*$/gm, "");
}

function startOfScalarAt(document: Document, offset: number): number {
  let start = offset;
  visit(document, {
    Scalar(_key, { range }): void {
      if (range && range[0] < offset && offset <= range[1]) start = range[0];
    },
  });
  return start;
}

/** Numbers stay as written, since YAML would read the release 3.10 as 3.1 and round a long seed. */
function plainData(document: Document): unknown {
  visit(document, {
    Scalar(_key, node): void {
      if (typeof node.value === "number") node.value = node.source;
    },
  });
  return document.toJS({ maxAliasCount: LIMITS.aliases });
}

/** Where the path's last step is written; or, if it is not there, the nearest thing that holds it. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = isNode(node) ? (node.range?.[0] ?? 0) : 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    let marker: unknown;
    if (isMap(node)) {
      const keys = node.items.map(({ key }) => String(isScalar(key) ? key.value : key));
      const pair = node.items[keys.indexOf(findWord(String(step), keys) ?? "")];
      [marker, node] = [pair?.key, pair?.value];
    } else if (isSeq(node)) {
      node = node.items[Number(step)];
      marker = node;
    }
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

function reportRepeatedKeys(document: Document): void {
  visit(document, {
    Map(_key, { items }): void {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        const [start = 0] = key.range ?? [];
        if (seen.has(key.value))
          document.errors.push(new YAMLParseError([start, start + 1], "DUPLICATE_KEY", "Map keys must be unique"));
        seen.add(key.value);
      }
    },
  });
}

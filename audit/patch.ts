// A fix in the user's own terms: a diff of their files, and commands for what no file holds.

import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { SCOPES } from "../scenarios/schema/config-schema.ts";
import { findWord } from "../scenarios/schema/spelling.ts";
import { getOrCreate, groupBy } from "../sim/collections.ts";
import { type Change, EACH_BROKERS_RACK } from "./changes.ts";
import { keysOf } from "./config/keys.ts";
import { type ConfigFile, type Edit, entryOf, type Pair, REPLICATION_FACTOR, type Section } from "./config/reading.ts";
import { isSecretKey, mentionsSecret } from "./config/secrets.ts";

export interface Patch {
  /** A unified diff. It has no lines of context, since those could hold secrets. */
  readonly diff: string;
  /** What else there is to do. */
  readonly steps: readonly string[];
}

export function patchOf(files: readonly ConfigFile[], changes: readonly Change[]): Patch {
  const edits: Edit[] = [];
  const steps = new Set<string>();
  const additions = new Map<Section, Pair[]>();
  for (const { key, value, sections } of changes) {
    for (const section of sections) {
      const entry = section.blanks?.find((each) => each.key === key) ?? entryOf(section, key);
      if (entry?.value === value) continue;
      if (entry?.rewrite !== undefined) edits.push(entry.rewrite(value));
      else if (section.add !== undefined && entry?.place === undefined && key !== REPLICATION_FACTOR)
        getOrCreate(additions, section, (): Pair[] => []).push([key, value]);
      else if (key !== REPLICATION_FACTOR)
        steps.add(stepFor(section, key, value, section.isLive || entry?.place !== undefined));
    }
    const followUp = followUpOf(key, value, sections);
    if (followUp !== undefined) steps.add(followUp);
  }
  for (const [section, pairs] of additions) edits.push(section.add?.(pairs) as Edit);
  // Brokers that share a YAML anchor share its edit.
  const distinct = [...new Map(edits.map((edit) => [JSON.stringify(edit), edit])).values()];
  const byFile = groupBy(distinct, ({ file }) => file);
  return { diff: files.map((file) => diffOf(file, byFile.get(file.name) ?? [])).join(""), steps: [...steps] };
}

function diffOf({ name, text: written }: ConfigFile, edits: readonly Edit[]): string {
  if (edits.length === 0) return "";
  // Otherwise a line added at the end would put the last one in the diff.
  const text = written.endsWith("\n") ? written : `${written}\n`;
  const changed = edits
    .toSorted((left, right) => right.start - left.start)
    .reduce((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
  const diff = createTwoFilesPatch(name, name, text, changed, undefined, undefined, {
    context: 0,
    headerOptions: FILE_HEADERS_ONLY,
  });
  const added = edits.map((edit) => edit.text.trim().replace(/\s+/g, " ")).join(" ");
  return diff.replace(/^(?!\+\+\+|---)([+-])(.*)$/gm, (line, sign: string, rest: string) =>
    mayHoldSecret(rest) ? `${sign}(a line that may hold a secret${sign === "+" ? `, now with: ${added}` : ""})` : line,
  );
}

/** Other settings can share a line, as they do in a flow map. */
function mayHoldSecret(line: string): boolean {
  const keys = Array.from(line.matchAll(/[{,[]\s*["']?([\w.-]+)["']?(?::\s|=)/g), ([, key]) => key as string);
  const isPlain = (key: string): boolean =>
    SCOPES.some((scope) =>
      findWord(
        key.replace(/^(KAFKA_(CFG_)?|(producer\.|consumer\.)?(properties\.)?)/, ""),
        [...keysOf(scope)].filter((each) => !isSecretKey(each)),
      ),
    );
  return mentionsSecret(line) || !keys.every(isPlain);
}

/** Names in a command come from Kafka's own tools, and so are plain words. */
function stepFor(
  { scope, name, isLive, isClusterWide }: Section,
  key: string,
  value: string,
  isRunning: boolean,
): string {
  if (!isRunning || !/^(min\.insync|unclean)\./.test(key))
    return `Set ${key}=${value} on the ${scope}${scope === "broker" ? "s" : ""}.`;
  const entity = scope === "broker" && (isClusterWide || !isLive) ? "--entity-default" : `--entity-name ${name}`;
  return `kafka-configs.sh --bootstrap-server HOST:PORT --alter --entity-type ${scope}s ${entity} --add-config ${key}=${value}`;
}

function followUpOf(key: string, value: string, sections: readonly Section[]): string | undefined {
  if (key === REPLICATION_FACTOR)
    return `Give ${sections.map(({ name }) => name).join(", ")} ${value} replicas. A topic that exists needs kafka-reassign-partitions.sh for that.`;
  if (key.endsWith(REPLICATION_FACTOR))
    return "A replication factor applies only when a topic is created. One that exists needs kafka-reassign-partitions.sh.";
  if (value === EACH_BROKERS_RACK)
    return "Give each broker its own rack's name, and reassign the partitions that exist.";
  if (key === "enable.auto.offset.store")
    return "The application must then store each offset itself, after it has processed the record.";
  return undefined;
}

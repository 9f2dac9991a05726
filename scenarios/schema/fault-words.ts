// A fault on one line: the words of a scenario file without the punctuation, such as `kill leader(orders-0) for 10s`.

import { faultSchema, firstField } from "./fault-schema.ts";
import type { FaultSpec } from "./scenario.ts";
import { validated } from "./schema.ts";

/** A list, a target with brackets and a time with its unit are each one word, however they are spaced. */
export function wordsOf(line: string): string[] {
  return line
    .replace(/\s*([,(])\s*|\s+(?=\))/g, "$1")
    .replace(/(\b\d+) +(us|ms|s|m|h|[kmg]?(?:b|bit)\/s)(?![\w.-])/gi, "$1$2")
    .split(/[\s=:]+/)
    .filter(Boolean);
}

/** Throws ScenarioError if it is not valid. Without an `at`, it is at 0. A name with a dot is a key of its `config`. */
export function faultOf([kind, ...rest]: readonly string[]): FaultSpec {
  const fields: Record<string, unknown> = { do: kind, at: "0" };
  const config: Record<string, string> = {};
  const first = rest.length % 2 === 1 ? rest.shift() : undefined;
  const names = rest.filter((_, index) => index % 2 === 0).map((name) => name.toLowerCase());
  if (first !== undefined) fields[firstField(kind ?? "", names)] = first;
  for (let index = 0; index < rest.length; index += 2) {
    const [name = "", value = ""] = rest.slice(index);
    const isList = /^replicas$/i.test(name) && (value.includes(",") || /^reassign$/i.test(kind ?? ""));
    if (name.includes(".")) config[name] = value;
    else fields[name.toLowerCase()] = isList ? value.split(",") : value;
  }
  if (Object.keys(config).length > 0) fields.config = config;
  return validated(faultSchema, fields);
}

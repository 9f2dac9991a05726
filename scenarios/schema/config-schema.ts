import { z } from "zod";
import type { Scope } from "../../model/config/kafka-keys.ts";
import { kafkaKeys } from "../../model/config/resolve.ts";
import type { Config } from "./scenario.ts";
import { findWord, unknownWord } from "./spelling.ts";
import { keyedByWords, named, scalar } from "./values.ts";

export const SCOPES: readonly Scope[] = ["broker", "topic", "producer", "consumer"];

const value = z.preprocess(
  (item) => (Array.isArray(item) ? item.join(",") : item),
  scalar("a single value", (text) => text),
);

/** Kafka's keys for these scopes, from any release. Which of them the chosen release has is settled later. */
export function configOf(...scopes: Scope[]): z.ZodType<Config> {
  const keys = [...new Set(scopes.flatMap(kafkaKeys))];
  return keyedByWords(keys, (key) => complaint(key, scopes, keys), z.record(z.string(), value));
}

export const uncheckedConfig: z.ZodType<Config> = named(value);

function complaint(key: string, scopes: readonly Scope[], keys: readonly string[]): string {
  const homes = SCOPES.filter((scope) => findWord(key, kafkaKeys(scope)));
  const unknown = unknownWord(scopes.length === 1 ? `${scopes[0]} key` : "Kafka key", key, keys);
  const home = `${key} is a ${homes.join(" or ")} key`;
  if (homes.length === 0) return unknown;
  return scopes.includes("topic") && homes.includes("broker")
    ? `${unknown} (${home})`
    : `${home}, and belongs in that "config"`;
}

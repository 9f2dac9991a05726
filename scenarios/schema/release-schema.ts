import type { z } from "zod";
import { FEATURE_NAMES } from "../../model/config/cluster-levels.ts";
import { MODES, type Mode, RELEASES, RELEASES_TEXT, type Release } from "../../model/config/releases.ts";
import { quoted } from "./spelling.ts";
import { Refusal, scalar, word } from "./values.ts";

/** A patch of a release line, such as 2.8.2, and `0.11` for 0.11.0, name that line. */
export const releaseSchema: z.ZodType<Release> = scalar(`a release: ${RELEASES_TEXT}`, (value) => {
  const version = value.replace(/^v/i, "");
  const release = RELEASES.find((line) => `${version}.`.startsWith(`${line}.`) || `${version}.0` === line);
  return release ?? new Refusal(`there is no model of Kafka ${quoted(value)}; the releases are ${RELEASES_TEXT}`);
});

export const modeSchema: z.ZodType<Mode> = word("mode", MODES);

export const featureSchema: z.ZodType<string> = word("feature", FEATURE_NAMES);

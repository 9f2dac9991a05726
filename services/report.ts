// A run of real services as a person reads it: the usual report, and what only the services can tell.

import { types } from "node:util";
import { formatReport } from "../report/text.ts";
import { clock, counted, joinSections, listed, section } from "../report/words/phrases.ts";
import { printable } from "../report/words/printable.ts";
import type { FailureKind, ServicesResult } from "./run.ts";
import { withSourcePlaces } from "./system/bundle.ts";
import type { HandOver } from "./system/monitor.ts";

const MAX_LINES = 8;
const MAX_LINE_LENGTH = 200;

export const ERROR_TITLES: Readonly<Record<"check" | "crash", string>> = {
  check: "A check failed",
  crash: "A service crashed, with no fault in force",
};

const SKIP_ADVICE =
  "If it was rightly ignored, give it no recordId. If it was put aside, name the topic in deadLetters. If it was only late, raise patience.";

const ADVICE: Partial<Record<FailureKind, string>> = {
  "duplicate-write":
    "A repeat that Kafka allows is no failure if a service reads the topic or an outbox lists it. To allow it anyway, add duplicate-write to the scenario's expect.",
  "unpublished-record":
    "If a record need not be published, leave it out of the database's outbox for that topic. If it was only late, raise patience.",
};

function at(timeMs: number): string {
  return clock(timeMs * 1000);
}

/** kafkajs logs JSON, of which the message and the error say most. */
function brief(text: string): string {
  const [, message, error] = /"logger":"kafkajs","message":"(.*?)"(?:.*"error":"(.*?)")?/.exec(text) ?? [];
  return (message === undefined ? text : [message, error].filter(Boolean).join(": "))
    .replace(/\s+/g, " ")
    .slice(0, MAX_LINE_LENGTH);
}

export function describeRun(result: ServicesResult): string {
  const { failures, error, handOvers, log, recordFailures } = result;
  const thrown =
    types.isNativeError(error) || error instanceof Error
      ? withSourcePlaces(error.stack ?? error.message)
          .split("\n")
          .filter((line) => !line.includes("node_modules"))
      : [String(error)];
  const lines = log.slice(-MAX_LINES).map(({ timeMs, host, text }) => `${at(timeMs)}  ${host}  ${brief(text)}`);
  const culprit = ERROR_TITLES[failures.includes("check") && !failures.includes("crash") ? "check" : "crash"];
  return printable(
    joinSections([
      section(culprit, error === undefined ? [] : thrown),
      section(recordTitle(handOvers), [
        ...handOvers.slice(0, MAX_LINES).map(handOverLine),
        ...(result.storyOf === "skipped-record" && handOvers.length > 0 ? [SKIP_ADVICE] : []),
      ]),
      [formatReport({ ...result, metrics: {} }, { others: recordFailures })],
      failures.flatMap((kind) => ADVICE[kind] ?? []),
      section("The services last wrote", lines),
    ]),
  );
}

function recordTitle(handOvers: readonly HandOver[]): string {
  const { recordId, key, sendId } = handOvers[0] ?? {};
  const name = recordId ?? key ?? undefined;
  return `Record #${sendId}${name === undefined ? "" : ` (${name})`} was delivered ${["once", "twice"][handOvers.length - 1] ?? counted(handOvers.length, "time")}`;
}

function handOverLine({ timeMs, host, incarnation, partition, offset, effectsMs }: HandOver): string {
  const receiver = incarnation === 1 ? host : `${host} (after ${counted(incarnation - 1, "restart")})`;
  const effect = effectsMs.length === 0 ? "" : `, and acted on at ${listed(effectsMs.map(at))}`;
  return `${at(timeMs)}  to ${receiver}, from offset ${offset} of ${partition}${effect}`;
}

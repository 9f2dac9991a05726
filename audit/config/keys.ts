// Which keys each kind of process knows, and what it does with one that it does not.

import type { Scope } from "../../model/config/kafka-keys.ts";
import { RELEASES } from "../../model/config/releases.ts";
import { kafkaKeys, releaseHasKey } from "../../model/config/resolve.ts";
import { SCOPES } from "../../scenarios/schema/config-schema.ts";
import { closeWord } from "../../scenarios/schema/spelling.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { inJavaTerms, javaNameOf, LIBRDKAFKA_KEYS } from "./librdkafka.ts";
import {
  type Client,
  type Entry,
  PARTITIONS,
  REPLICATION_FACTOR,
  type Section,
  sourceOf,
  type Trap,
  trapAt,
} from "./reading.ts";
import { shownKey } from "./secrets.ts";

/** Keys that plugins, listeners and vendors add. Kafka passes them on, and the audit has no use for them. */
const EXTENSIONS =
  /^(listener\.name|confluent|spring|schema\.registry|basic\.auth|bearer\.auth|config\.providers|kafka\.metrics|kafka\.csv|super\.users|allow\.everyone|specific\.avro|auto\.register|use\.latest|sasl|ssl|jmx|log4j|rsm|rlmm|cruise|strimzi)\b/;

const KEY_SETS = new Map<string, ReadonlySet<string>>();

/** For the Java clients, the keys of the Scala consumer are left out, since librdkafka has inherited them. */
export function keysOf(scope: Scope, client: Client = "java"): ReadonlySet<string> {
  return getOrCreate(KEY_SETS, `${scope} ${client}`, () => {
    if (scope === "broker") return new Set(kafkaKeys(scope));
    if (scope === "topic") return new Set([...kafkaKeys(scope), REPLICATION_FACTOR, PARTITIONS]);
    if (client === "librdkafka") return new Set(LIBRDKAFKA_KEYS[scope]);
    return new Set(
      kafkaKeys(scope).filter((key) => RELEASES.some((each) => each !== "0.8.2" && releaseHasKey(each, scope, key))),
    );
  });
}

/** Keeps the entries that take effect, under their Java names, and reports the rest. */
export function vetKeys(section: Section, traps: Trap[]): Section {
  const { scope, client, isLive } = section;
  const kept = new Map<string, Entry>();
  for (const written of section.entries) {
    if (!keysOf(scope, client).has(written.key)) {
      if (!isLive && !EXTENSIONS.test(written.key)) traps.push(trapFor(written, section));
      continue;
    }
    const entry = client === "librdkafka" ? inJavaTerms(written) : written;
    const earlier = kept.get(entry.key);
    if (earlier?.place !== undefined && earlier.value !== entry.value)
      traps.push(
        trapAt(earlier.place, "no-effect", `${entry.key} is set again at ${sourceOf(entry.place)}, which wins.`),
      );
    kept.set(entry.key, entry);
  }
  return { ...section, entries: [...kept.values()] };
}

function trapFor({ key, value, place }: Entry, { scope, client }: Section): Trap {
  const own = keysOf(scope, client);
  const homes = SCOPES.filter((other) => keysOf(other, client).has(key));
  const equivalent = [javaNameOf(key), key.replace(/^log\./, ""), `log.${key}`].find((each) => own.has(each));
  const advice = equivalent === undefined ? "" : ` Its name for this is ${equivalent}.`;
  if (homes.length > 0)
    return trapAt(
      place,
      "wrong-file",
      `${key} is a ${homes.join(" or ")} key, and does nothing on a ${scope}.${advice}`,
    );
  const outcome =
    client === "librdkafka" ? "librdkafka refuses it" : `a ${scope} ${scope === "topic" ? "refuses" : "ignores"} it`;
  const meant = equivalent ?? closeWord(key, [...own]);
  if (meant === undefined)
    return trapAt(place, "no-effect", `Kafka has no such key as ${shownKey(value === "" ? "" : key)}, so ${outcome}.`);
  return trapAt(
    place,
    "misspelt",
    `${/^[\w.-]+$/.test(key) ? key : "This"} is not the key's name, so ${outcome}. Did you mean ${meant}?`,
  );
}

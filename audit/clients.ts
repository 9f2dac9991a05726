// What a producer or a consumer really runs with, once its client's defaults and rules have had their say.

import { producerConfig } from "../model/config/configs.ts";
import type { Release } from "../model/config/releases.ts";
import { releaseHasKey } from "../model/config/resolve.ts";
import { resolveSwitches } from "../model/config/switches.ts";
import type { CommitMode } from "../scenarios/schema/scenario.ts";
import { LIBRDKAFKA_DEFAULTS } from "./config/librdkafka.ts";
import { type Entry, entryOf, refusalAt, type Section, type Trap, trapAt } from "./config/reading.ts";
import { defaultsOf, textOf, textOfValue, type Values, valuesOf } from "./config/values.ts";
import type { Releases } from "./config/versions.ts";

const IN_FLIGHT = "max.in.flight.requests.per.connection";
const TIED_KEYS = ["acks", "enable.idempotence", "retries", IN_FLIGHT];
const LIBRDKAFKA = "librdkafka";
/** librdkafka ties these keys together as this release of the Java client does. */
const LIKE_LIBRDKAFKA: Release = "2.8";

function originOf({ client }: Section, clientRelease: Release): string {
  return client === LIBRDKAFKA ? LIBRDKAFKA : `the Java client ${clientRelease}`;
}

function clientDefaults(section: Section, side: "producer" | "consumer", clientRelease: Release): Entry[] {
  const origin = originOf(section, clientRelease);
  if (section.client !== LIBRDKAFKA) return defaultsOf(side, clientRelease, origin);
  return Object.entries(LIBRDKAFKA_DEFAULTS[side]).flatMap(([key, value]) =>
    value === null ? [] : { key, value, origin },
  );
}

/** Throws ScenarioError for settings with which the producer would not start. */
export function producerValues(
  section: Section,
  { clientRelease, hasIdempotenceBug }: Releases,
  traps: Trap[],
): Values {
  const isJava = section.client !== LIBRDKAFKA;
  const release = isJava ? clientRelease : LIKE_LIBRDKAFKA;
  const written = section.entries.filter(
    ({ key }) => !isJava || !TIED_KEYS.includes(key) || releaseHasKey(release, "producer", key),
  );
  const tied = written.filter(({ key }) => [...TIED_KEYS, "transactional.id"].includes(key));
  let origin = originOf(section, clientRelease);
  const config = producerConfig({
    release,
    switches: resolveSwitches(release),
    raw: new Map(tied.map(({ key, value }) => [key, value])),
    reporter: {
      refuse: (key, reason) => {
        throw refusalAt(entryOf(section, key)?.place, `the producer would not start: ${key} ${reason}`);
      },
      sideEffect: (key, effect) => {
        const { value, place } = entryOf(section, key) as Entry;
        traps.push(trapAt(place, "idempotence-off", `${key}=${value} ${effect}.`));
        origin += `, given ${key}=${value}`;
      },
      absent: () => undefined,
      unmodelled: () => undefined,
      replaced: () => undefined,
    },
  });
  const defaults = clientDefaults(section, "producer", clientRelease);
  const follows = (key: string): boolean => (isJava || config["enable.idempotence"]) && TIED_KEYS.includes(key);
  const implied = defaults
    .filter(({ key }) => follows(key))
    .map((entry) => ({
      ...entry,
      value: textOfValue(entry.key, config[entry.key as "acks"]),
      ...(entry.key === "enable.idempotence" && { origin }),
    }));
  const isBitten = isJava && hasIdempotenceBug && config["transactional.id"] === null;
  const bug = isBitten
    ? [{ key: "enable.idempotence", value: "false", origin: "this version of the Java client (KAFKA-13598)" }]
    : [];
  return valuesOf(defaults, implied, bug, written);
}

export function consumerValues(section: Section, clientRelease: Release): Values {
  const isClassic = entryOf(section, "group.protocol")?.value !== "consumer";
  const defaults = clientDefaults(section, "consumer", clientRelease);
  return valuesOf(
    defaults.filter(({ key }) => isClassic || !/^(session|heartbeat)\./.test(key)),
    section.entries,
  );
}

/** `byHand` is when the application commits if its client does not. */
export function commitModeOf(section: Section, values: Values, byHand: CommitMode | undefined): CommitMode {
  if (textOf(values, "enable.auto.commit") === "false") return byHand ?? section.commit?.value ?? "sync";
  if (section.client !== LIBRDKAFKA) return "auto";
  return textOf(values, "enable.auto.offset.store") === "false" ? "background-stored" : "background";
}

// Brokers in a Compose file. Each image has its own way of turning variables into keys.

import { keysOf } from "../keys.ts";
import {
  type Assumption,
  type Edit,
  type Entry,
  type Facts,
  type Pair,
  type Place,
  type Reading,
  type ReadOptions,
  type Section,
  type Trap,
  trapAt,
} from "../reading.ts";
import { assumptionAbout, type Filled, fill } from "./placeholders.ts";
import { at, type Tree, textOf } from "./yaml-tree.ts";

type Maker = "Apache" | "Confluent" | "Bitnami";

const IMAGES: readonly (readonly [Maker, RegExp])[] = [
  ["Bitnami", /bitnami\w*\/kafka$/],
  ["Confluent", /(^|\/)(cp-kafka|cp-server|cp-enterprise-kafka|confluent-local)$/],
  ["Apache", /(^|\/)kafka(-native)?$/],
];
const PREFIXES: Readonly<Record<Maker, string>> = { Apache: "KAFKA_", Confluent: "KAFKA_", Bitnami: "KAFKA_CFG_" };

/** Only a broker has one of these. */
const BROKER_VARIABLE = /^KAFKA_(CFG_)?(NODE_ID|BROKER_ID|PROCESS_ROLES|LISTENERS|ADVERTISED_LISTENERS)$/;
/** The images' own scripts read these. */
const SCRIPT_VARIABLE =
  /_(OPTS|LOGGERS|LOGLEVEL|FILENAME|CREDENTIALS)$|^KAFKA_(VERSION|JMX_\w+|CLUSTER_ID|CREATE_TOPICS|REST_\w+)$/;
/** Of the keys that bear on an audit, those that Bitnami's image also takes without its prefix. */
const BITNAMI_ALIASES =
  /^KAFKA_(BROKER_ID|NODE_ID|PROCESS_ROLES|CONTROLLER_QUORUM_VOTERS|(ADVERTISED_)?LISTENERS|LISTENER_SECURITY_PROTOCOL_MAP|INTER_BROKER_LISTENER_NAME|ZOOKEEPER_CONNECT|NUM_PARTITIONS|MESSAGE_MAX_BYTES|DELETE_TOPIC_ENABLE|LOG_(DIRS|FLUSH_INTERVAL_\w+|RETENTION_(BYTES|HOURS)|SEGMENT_BYTES)|\w+_REPLICATION_FACTOR|TRANSACTION_STATE_LOG_MIN_ISR)$/;
/** Kafka's sample server.properties, from which some images start, lowers these to 1. */
const SAMPLE_KEYS = [
  "offsets.topic.replication.factor",
  "transaction.state.log.replication.factor",
  "transaction.state.log.min.isr",
];

/** The Kafka version in each line of the Confluent Platform, from its minor number. */
const CONFLUENT_VERSIONS: Readonly<Record<string, (minor: number) => string>> = {
  3: (minor) => (minor < 3 ? `0.10.${minor}` : "0.11.0"),
  4: (minor) => `1.${minor}`,
  5: (minor) => `2.${minor}`,
  6: (minor) => `2.${minor + 6}`,
  7: (minor) => `3.${minor}`,
  8: (minor) => `4.${minor}`,
};

interface Variable {
  readonly name: string;
  readonly value: string;
  readonly place: Place;
  readonly rewrite: (value: string) => Edit;
}

/** Undefined if no service is a broker. */
export function readCompose(root: Tree, { env }: ReadOptions): Reading | undefined {
  const [sections, traps, assumptions] = [[] as Section[], [] as Trap[], [] as Assumption[]];
  const fillIn = (text: string, place: Place): Filled =>
    fill(text, "compose", (name) => env?.[name] || undefined, place);
  let facts: Facts = {};
  for (const [name, service] of at(root, "services")?.fields ?? []) {
    const variables = variablesOf(at(service, "environment"));
    const image = at(service, "image") ?? service;
    const [, repository = "", tag = ""] =
      /^(.*?)(?::([^:/@]*))?(?:@.*)?$/s.exec(
        textOf(image).replace(/\$\{[^}]*\}/g, (each) => fillIn(each, image.place).value ?? ""),
      ) ?? [];
    const maker = makerOf(repository, service, variables);
    if (maker === undefined) continue;
    const version = versionOf(maker, tag);
    if (version !== undefined) facts = { version: { value: version, place: image.place }, ...facts };
    const entries = variables.flatMap((variable): Entry[] => {
      const key = keyOf(variable, maker, traps);
      if (key === undefined) return [];
      const filled = fillIn(variable.value, variable.place);
      if (keysOf("broker").has(key) && !/listeners|^(sasl|ssl)\./.test(key))
        assumptions.push(...assumptionAbout(key, filled, variable.place));
      return filled.value === undefined
        ? []
        : [{ key, value: filled.value.trim(), place: variable.place, rewrite: variable.rewrite }];
    });
    const hasSample =
      maker === "Bitnami" || repository.endsWith("-local") || (maker === "Apache" && entries.length === 0);
    const sample = hasSample ? SAMPLE_KEYS.map((key) => ({ key, value: "1", origin: `the ${maker} image` })) : [];
    const section: Section = {
      scope: "broker",
      name,
      place: service.place,
      entries: [...sample, ...entries],
      add: (pairs) => addVariables(service, maker, pairs),
    };
    const count = Number(/^\d{1,2}$/.exec(at(service, "deploy", "replicas")?.text ?? "")?.[0] ?? 1);
    sections.push(...Array<Section>(count).fill(section));
    traps.push(...unreadParts(name, service));
  }
  const brokers = sections.filter(
    ({ entries }) => !entries.some(({ key, value }) => key === "process.roles" && !/broker/i.test(value)),
  );
  const place = brokers[0]?.place;
  return place && { sections, traps, assumptions, facts: { ...facts, brokers: { value: brokers.length, place } } };
}

/** A broker's image is often used for a one-off command too. */
function makerOf(repository: string, service: Tree, variables: readonly Variable[]): Maker | undefined {
  const maker = IMAGES.find(([, pattern]) => pattern.test(repository))?.[0];
  const sign = variables.find(({ name }) => BROKER_VARIABLE.test(name));
  if (sign === undefined) return (at(service, "command") ?? at(service, "entrypoint")) ? undefined : maker;
  return maker ?? (sign.name.startsWith(PREFIXES.Bitnami) ? "Bitnami" : "Apache");
}

function versionOf(maker: Maker, tag: string): string | undefined {
  const [version, major = "", minor] = /^(\d+)\.(\d+)(\.\d+)?(?![\d.]*-\d+\.)/.exec(tag) ?? [];
  return maker === "Confluent" ? CONFLUENT_VERSIONS[major]?.(Number(minor)) : version;
}

function variablesOf(environment: Tree | undefined): Variable[] {
  const ofMap = Array.from(environment?.fields ?? [], ([name, tree]) => ({
    name,
    // A variable with no value is taken from the shell.
    value: textOf(tree) || `\${${name}}`,
    place: tree.place,
    rewrite: (value: string): Edit => tree.rewrite(`"${value}"`),
  }));
  const ofList = (environment?.items ?? []).map((item) => {
    const [, name = "", value = `\${${name}}`] = /^([^=]*)(?:=(.*))?$/s.exec(textOf(item)) ?? [];
    return { name, value, place: item.place, rewrite: (changed: string): Edit => item.rewrite(`${name}=${changed}`) };
  });
  return [...ofMap, ...ofList];
}

/** Undefined for a variable that does not become a key. */
function keyOf({ name, place }: Variable, maker: Maker, traps: Trap[]): string | undefined {
  const bare = name.replace(/^KAFKA_(CFG_)?/i, "");
  const key = bare.toLowerCase().replace(/_{1,3}/g, (run) => [".", "_", "-"][run.length - 1] as string);
  if (!/^KAFKA_/i.test(name) || SCRIPT_VARIABLE.test(name)) return undefined;
  if (name === PREFIXES[maker] + bare || (maker === "Bitnami" && BITNAMI_ALIASES.test(name))) return key;
  if (keysOf("broker").has(key))
    traps.push(
      trapAt(
        place,
        "no-effect",
        `${name} does nothing on the ${maker} image. Write ${PREFIXES[maker]}${bare.toUpperCase()}.`,
      ),
    );
  return undefined;
}

function addVariables(service: Tree, maker: Maker, pairs: readonly Pair[]): Edit {
  const environment = at(service, "environment");
  const texts = pairs.map(([key, value]) => {
    const name = PREFIXES[maker] + key.toUpperCase().replaceAll(".", "_");
    return environment?.items ? `${name}=${value}` : `${name}: "${value}"`;
  });
  const flow = `{ ${texts.join(", ")} }`;
  if (environment === undefined) return service.insert([`environment: ${flow}`]);
  return environment.text === undefined ? environment.insert(texts) : environment.rewrite(flow);
}

function unreadParts(name: string, service: Tree): Trap[] {
  const mounts = (at(service, "volumes")?.items ?? []).filter((volume) =>
    /server\.properties|\/mnt\/shared\/config/.test(textOf(at(volume, "target") ?? volume)),
  );
  return [...["env_file", "extends"].flatMap((field) => at(service, field) ?? []), ...mounts].map(({ place }) =>
    trapAt(place, "not-read", `${name} gets settings from another file here, which is not read.`),
  );
}

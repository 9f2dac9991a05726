// Tells what kind each file is from what is in it, and hands it to its reader.

import type { ScenarioError } from "../../scenarios/schema/errors.ts";
import { getOrCreate } from "../../sim/collections.ts";
import { type ConfigFile, type Reading, type ReadOptions, refusalAt } from "../config/reading.ts";
import { readCompose } from "./compose.ts";
import { readDescribe } from "./describe.ts";
import { readKafkaProperties } from "./kafka-properties.ts";
import { readProperties } from "./properties.ts";
import { readSpring } from "./spring.ts";
import { documentOfProperties, documentOfYaml, isKafka, type SpringDocument } from "./spring-documents.ts";
import { readStrimzi, strimziResources } from "./strimzi.ts";
import { readYaml, type Tree } from "./yaml-tree.ts";

const KINDS = [
  "a broker's, producer's or consumer's .properties",
  "librdkafka properties",
  "Spring Boot YAML or properties, with spring.kafka settings",
  "Strimzi resources (Kafka, KafkaNodePool, KafkaTopic)",
  "a Compose file with an Apache, Confluent or Bitnami broker",
  "the output of kafka-topics.sh --describe or kafka-configs.sh --describe",
];

/** JSON, or a key with something nested under it. Flat YAML is read as properties. */
const LOOKS_LIKE_YAML =
  /^[ \t]*\{\s*"|^[ \t]*["']?[\w.-]+["']?[ \t]*:[ \t]*(\{|(&\S+[ \t]*)?(#.*)?\n([ \t]*(#.*)?\n)*[ \t]+[^\s=]+[ \t]*:)|^apiVersion:/m;

/** Throws ScenarioError for a file that is not valid, or is of no known kind. */
export function readFiles(files: readonly ConfigFile[], options: ReadOptions): Reading[] {
  const readings: Reading[] = [];
  const [resources, projects] = [[] as Tree[], [] as Tree[]];
  const applications = new Map<string, SpringDocument[]>();
  for (const file of files) {
    const content = contentOf(file, options);
    if (content === undefined) throw unknownKind(file.name);
    if ("sections" in content) readings.push(content);
    else if ("resources" in content) resources.push(...content.resources);
    else if ("project" in content) projects.push(content.project);
    // application.yml and application-prod.yml in one folder are one application.
    else
      getOrCreate(
        applications,
        file.name.replace(/^\.\/|application(-[^/\\]+)?\.\w+$/gi, ""),
        (): SpringDocument[] => [],
      ).push(...content.documents);
  }
  for (const documents of applications.values()) {
    const reading = readSpring(documents, options);
    if (reading === undefined) throw unknownKind(documents[0]?.place.file ?? "");
    readings.push(reading);
  }
  if (projects[0] !== undefined) {
    const reading = readCompose(projects, options);
    if (reading === undefined) throw unknownKind(projects[0].place.file);
    readings.push(reading);
  }
  return resources.length > 0 ? [...readings, readStrimzi(resources)] : readings;
}

function contentOf(
  file: ConfigFile,
  options: ReadOptions,
):
  | Reading
  | { readonly resources: Tree[] }
  | { readonly project: Tree }
  | { readonly documents: SpringDocument[] }
  | undefined {
  const described = readDescribe(file);
  if (described !== undefined) return described;
  if (LOOKS_LIKE_YAML.test(file.text)) {
    const trees = readYaml(file);
    const resources = strimziResources(trees);
    if (resources.length > 0) return { resources };
    if (trees[0]?.fields?.has("services")) return { project: trees[0] };
    return trees.length > 0 ? { documents: trees.map(documentOfYaml) } : undefined;
  }
  const documents = readProperties(file);
  const properties = documents.flat();
  const own = properties.some(({ key }) => isKafka(key))
    ? undefined
    : readKafkaProperties(file.name, properties, options);
  return own ?? (properties.length > 0 ? { documents: documents.flatMap(documentOfProperties) } : undefined);
}

function unknownKind(file: string): ScenarioError {
  return refusalAt(
    { file, line: 1 },
    `this is no kind of file that the audit knows. It reads:\n${KINDS.map((kind) => `  - ${kind}`).join("\n")}`,
  );
}

// The jars of a real Apache Kafka release, as a classpath. Maven resolves them once; the answer is cached.
// `node test/support/kafka-jars.mjs 4.1` prints one.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const POM = fileURLToPath(new URL("kafka-jars.pom.xml", import.meta.url));
const CACHE = fileURLToPath(new URL("../../node_modules/.cache/kafka-jars", import.meta.url));

const VERSIONS = `0.8.2.2 0.10.2.2 0.11.0.2 2.0.1 2.1.1 2.2.2 2.3.1 2.4.1 2.5.1 2.6.3 2.7.2 2.8.2
  3.0.2 3.1.2 3.2.3 3.3.2 3.4.1 3.5.2 3.6.2 3.7.2 3.8.1 3.9.2 4.0.2 4.1.2 4.2.2 4.3.2 4.4.0`.split(/\s+/);

const scalaOf = (version) =>
  version.startsWith("0.8.") ? "2.11" : /^(0\.|2\.[0-3]\.)/.test(version) ? "2.12" : "2.13";

/** The patch release that stands for each line, and the Scala version that it was built for. */
export const KAFKA_BUILDS = Object.fromEntries(
  VERSIONS.map((version) => [version.replace(/\.\d+$/, ""), { version, scala: scalaOf(version) }]),
);

/** The broker, the clients and the tools of `release`, with slf4j-simple as their logger. */
export function kafkaClasspath(release) {
  const build = KAFKA_BUILDS[release];
  if (!build) throw new Error(`No jars are known for Kafka ${release}. Use ${Object.keys(KAFKA_BUILDS).join(", ")}.`);
  const file = join(CACHE, `${build.version}.classpath`);
  if (!existsSync(file) || !readFileSync(file, "utf8").split(delimiter).every(existsSync)) resolveInto(file, build);
  return readFileSync(file, "utf8");
}

function resolveInto(file, { version, scala }) {
  mkdirSync(CACHE, { recursive: true });
  const draft = `${file}.${process.pid}`;
  const properties = [`-Dkafka.version=${version}`, `-Dscala.version=${scala}`, `-Dmdep.outputFile=${draft}`];
  const goal = ["--batch-mode", "--quiet", "--file", POM, ...properties, "dependency:build-classpath"];
  const { status, stdout, error } = spawnSync("mvn", goal, { encoding: "utf8" });
  if (status !== 0) throw new Error(`Maven could not resolve Kafka ${version}: ${error?.message ?? stdout}`);
  renameSync(draft, file);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(kafkaClasspath(process.argv[2]));

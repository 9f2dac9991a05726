// A JVM that answers questions with one release's jars. `java/Oracle.java` lists the questions.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { kafkaClasspath } from "../../support/kafka-jars.mjs";

const SOURCES = fileURLToPath(new URL("java", import.meta.url));
const ANSWER_TIMEOUT_MS = 120_000;

/** The sources that compile against one release only. The rest use reflection. */
const ONLY_FOR = { "ScalaAssignors.java": "0.8.2", "ScalaConfigs.java": "0.8.2", "ServerAssignors.java": "4.1" };

export class KafkaThrew extends Error {}

/** Calls `use` with `ask`, which takes a question's words and resolves to the answer's, or rejects with `KafkaThrew`. */
export async function withOracle(release, use) {
  const jars = kafkaClasspath(release);
  const folder = mkdtempSync(join(tmpdir(), "highwater-definitions-"));
  let jvm;
  try {
    const sources = readdirSync(SOURCES).filter((name) => (ONLY_FOR[name] ?? release) === release);
    const quick = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];
    const compile = [...quick.map((flag) => `-J${flag}`), "-proc:none", "-cp", jars, "-d", folder, ...sources];
    execFileSync("javac", compile, { cwd: SOURCES, stdio: "pipe" });
    const run = [...quick, "-Dorg.slf4j.simpleLogger.defaultLogLevel=off", "-cp", folder + delimiter + jars, "Oracle"];
    jvm = spawn("java", run, { cwd: folder });
    await once(jvm, "spawn");
    return await use(conversationWith(jvm));
  } finally {
    if (jvm?.kill("SIGKILL")) await once(jvm, "exit");
    rmSync(folder, { recursive: true });
  }
}

function conversationWith(jvm) {
  let complaints = "";
  jvm.stderr.on("data", (text) => {
    complaints += text;
  });
  const answers = createInterface({ input: jvm.stdout })[Symbol.asyncIterator]();
  return async (...words) => {
    jvm.stdin.write(`${words.join("\t")}\n`);
    const timer = setTimeout(() => jvm.kill("SIGKILL"), ANSWER_TIMEOUT_MS);
    const { value: line, done } = await answers.next();
    clearTimeout(timer);
    if (done) throw new Error(`The JVM did not answer "${words.join(" ")}". ${complaints}`);
    if (line.startsWith("!")) throw new KafkaThrew(line.slice(1));
    return line.split("\t");
  };
}

/** Reads an answer whose words are key=value. */
export function pairsOf(words) {
  return new Map(words.map((word) => [word.slice(0, word.indexOf("=")), word.slice(word.indexOf("=") + 1)]));
}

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
const ANSWER_TIMEOUT_MS = 300_000;

/** The sources that compile against one release only. The rest use reflection. */
const ONLY_FOR = { "ScalaAssignors.java": "0.8.2", "ScalaConfigs.java": "0.8.2", "ServerAssignors.java": "4.1" };

/** Calls `use` with `ask`, which takes a batch of questions and resolves to their answers. Each is a list of words. */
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
  // Writing to a JVM that has died fails too, but the missing answer says more.
  jvm.stdin.on("error", () => {});
  return async (questions) => {
    jvm.stdin.write(questions.map((words) => `${words.join("\t")}\n`).join(""));
    const timer = setTimeout(() => jvm.kill("SIGKILL"), ANSWER_TIMEOUT_MS);
    const lines = [];
    for (const _ of questions) lines.push((await answers.next()).value);
    clearTimeout(timer);
    if (lines.includes(undefined)) throw new Error(`The JVM did not answer "${questions[0][0]}". ${complaints}`);
    return lines.map((line) => line.split("\t"));
  };
}

/** The exception that Kafka answered with, if any. */
export function exceptionIn([word]) {
  return word.startsWith("!") ? word.slice(1) : undefined;
}

/** Reads an answer whose words are key=value. */
export function pairsOf(words) {
  if (exceptionIn(words)) throw new Error(`Kafka throws ${exceptionIn(words)}`);
  return new Map(words.map((word) => [word.slice(0, word.indexOf("=")), word.slice(word.indexOf("=") + 1)]));
}

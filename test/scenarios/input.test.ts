import { describe, expect, test } from "vitest";
import { parseScenario, runScenario, ScenarioError } from "../../cli/core.ts";
import { planOf } from "../../scenarios/plan/plan.ts";

const CLEAN = `release: "2.3"
duration: 3s
brokers: 3
topics:
  orders:
    replicas: 3
producers:
  shop:
    topic: orders
    config:
      acks: all
faults:
  - { at: 1s, do: pause, target: leader(orders-0), for: 1500ms }
`;

const run = (text, options) => runScenario(parseScenario(text, options));
const edited = (from, to) => {
  expect(CLEAN).toContain(from);
  return CLEAN.replace(from, to);
};

describe("gives the same run as the clean file", () => {
  const { digest } = run(CLEAN);
  test.each([
    ["an unquoted release", edited('"2.3"', "2.3")],
    ["a patch release", edited('"2.3"', "2.3.1")],
    ["acks as a number", edited("acks: all", "acks: -1")],
    ["acks as quoted text", edited("acks: all", 'acks: "-1"')],
    [
      "upper case",
      edited("acks: all", "ACKS: ALL")
        .replace("pause", "Pause")
        .replace("release", "Release")
        .replace("leader", "Leader"),
    ],
    ["other units and spacing", edited("1500ms", "1.5 seconds").replace("(orders-0)", " ( orders-0 )")],
    ["a compound time", edited("1500ms", "1s500ms")],
    ["CRLF and a BOM", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
    ["pasted from a page", `\`\`\`yaml\n${CLEAN.replaceAll(" ", "\u00a0")}\`\`\`\n`],
    ["a closing ---", `${CLEAN}---\n`],
    ["empty documents all round", `# before\n---\n...\n---\n# nothing\n---\n${CLEAN}...\n---\n# after\n`],
    ["a whole number with a point", edited("replicas: 3", "replicas: 3.0")],
    ["anchors in an x- block", `x-topic: &topic { replicas: 3 }\n${edited("replicas: 3", "<<: *topic")}`],
    [
      "x- blocks further in",
      edited("replicas: 3", "x-count: &count 3\n    replicas: *count")
        .replace("acks: all", "x-safe: &safe { acks: all }\n      <<: *safe")
        .replace("at: 1s", "x-why: a long collection, at: 1s"),
    ],
    ["CR alone", CLEAN.replaceAll("\n", "\r")],
    ["empty fields", `${CLEAN}consumers:\nswitches:\n`],
    ["JSON", JSON.stringify(parseScenario(CLEAN), undefined, "\t")],
    ["a key that this release lacks", edited("acks: all", "acks: all\n      timeout.ms: 1")],
  ])("%s", (_, text) => {
    expect(run(text).digest).toBe(digest);
  });

  test('acks: "1" and acks: 1', () => {
    expect(run(edited("acks: all", 'acks: "1"')).digest).toBe(run(edited("acks: all", "acks: 1")).digest);
  });
});

describe("refuses, naming the file, the line and the cause", () => {
  test.each([
    ["a misspelt key", "acks: all", "enable.idompotence: true", 11, 'did you mean "enable.idempotence"'],
    ["a key from another scope", "acks: all", "min.insync.replicas: 2", 11, "is a broker or topic key"],
    ["a properties line", "acks: all", "{ acks=all }", 11, 'in place of "="'],
    ["a key given twice", "acks: all", "acks: all\n      Acks: 1", 12, 'repeats "acks"'],
    ["acks=2", "acks: all", "acks: 2", 11, 'must be one of 0, 1, all, -1, not "2"'],
    ["a key with no value", "acks: all", "acks:", 11, "is missing"],
    ["timeouts that cannot be met", "acks: all", "delivery.timeout.ms: 10", 11, "linger.ms + request.timeout.ms"],
    ["a class that nobody supplies", "acks: all", "partitioner.class: com.acme.Mine", 11, 'unknown class "Mine"'],
    ["more replicas than brokers", "replicas: 3", "replicas: 4", 6, "4 replicas need 4 brokers"],
    ["an unknown broker in an assignment", "replicas: 3", "replicas: [[1, 7]]", 6, "unknown broker 7"],
    ["a flat assignment", "replicas: 3", "replicas: [1, 2]", 6, "must be a list"],
    ["an unknown broker as a target", "leader(orders-0)", "broker-9", 13, 'unknown broker "broker-9"'],
    ["an unknown partition", "orders-0", "orders-1", 13, "the last is orders-0"],
    ["an unknown topic", "topic: orders", "topic: order", 9, 'did you mean "orders"'],
    ["a misspelt field", "brokers:", "brokres:", 3, 'did you mean "brokers"'],
    ["a misspelt fault", "pause", "puase", 13, 'did you mean "pause"'],
    ["a field that the fault does not take", "for: 1500ms", "by: 1s", 13, "pause takes only"],
    ["a fault with no time", "at: 1s, ", "", 13, 'needs "at" or "when"'],
    ["a time with no unit", "3s", "3", 2, "with its unit"],
    ["a decimal comma", "3s", "3,5s", 2, "with its unit"],
    ["an unknown release", '"2.3"', "2.30", 1, 'no model of Kafka "2.30"'],
    ["a missing release", 'release: "2.3"', "seed: 1", 1, "release: is missing"],
    ["a seed too long to hold exactly", "brokers: 3", "seed: 12345678901234567890", 3, '"12345678901234567890"'],
    ["broken YAML", "    topic: orders", "\ttopic: orders", 9, "not valid YAML"],
    ["two documents", "faults:", "---\nfaults:", 12, "a second starts here"],
    ["a second document after an empty one", "faults:", "---\n---\nfaults:", 13, "a second starts here"],
    ["a comment from another language", "brokers: 3", "// three\nbrokers: 3", 3, 'starts with "#"'],
    ["a number that may be in thousands", "replicas: 3", "partitions: 1.000", 6, "a whole number"],
    ["a client named like a role", "shop:", "controller:", 8, "name is taken"],
    ["a format from the future", "brokers: 3", "format: 2", 3, "reads format 1"],
    [
      "a setting that is not simulated",
      "brokers: 3",
      "config: { log.message.format.version: 0.10.2 }",
      3,
      "only the message format of Kafka",
    ],
    [
      "conflicting switches",
      "brokers: 3",
      "switches: { truncateByLeaderEpoch: off, truncateOnFetch: on }",
      3,
      "cannot be on",
    ],
    ["too many brokers", "brokers: 3", "brokers: 100000", 3, "from 1 to 200"],
    ["too many partitions", "replicas: 3", "partitions: 1000000", 6, "from 1 to 100000"],
    ["too long a run", "3s", "400d", 2, "limit of 30 days"],
    [
      "too many records",
      "topic: orders",
      "topic: orders\n    rate: 1000000\n  more:\n    topic: orders",
      7,
      "limit of 3000000",
    ],
  ])("%s", (_, from, to, line, cause) => {
    const attempt = () => parseScenario(edited(from, to), { file: "mine.yaml" });
    expect(attempt).toThrow(ScenarioError);
    expect(attempt).toThrow(`mine.yaml:${line}: `);
    expect(attempt).toThrow(cause);
  });

  test("an empty file, a list, and aliases that multiply", () => {
    const bomb = Array.from(
      { length: 9 },
      (_, level) => `a${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`,
    ).join("\n");
    for (const text of ["", "# nothing\n", "---\n...\n---\n", "- 1", `a0: &a0 [x]\n${bomb}`])
      expect(() => parseScenario(text)).toThrow(ScenarioError);
  });
});

test("a topic may be called x-something, and many may share an anchor", () => {
  const topics = Array.from({ length: 200 }, (_, index) => `  x-${index}: *topic\n`).join("");
  const scenario = parseScenario(`x-topic: &topic { replicas: 2 }\n${edited("topics:\n", `topics:\n${topics}`)}`);
  expect(scenario.topics["x-199"]).toEqual({ replicas: 2 });
});

describe("names that differ only in case or separators", () => {
  const aimedAt = (target) =>
    planOf(
      parseScenario(`${edited("leader(orders-0)", target)}consumers:
  c1: { topic: orders, instances: 2 }
  c11: { topic: orders }
  Controller: { topic: orders }`),
      {},
    ).faults[0].targets;

  test.each([
    ["c11", { role: "node", name: "c11" }],
    ["c1-1", { role: "node", name: "c1-1" }],
    ["C12", { role: "node", name: "c1-2" }],
    ["Controller", { role: "node", name: "Controller" }],
    ["controller", { role: "controller" }],
  ])("%s finds its own", (name, target) => expect(aimedAt(name)).toEqual([target]));

  test("a spelling that could be either is refused", () => {
    expect(() => aimedAt("C1_1")).toThrow('the target "C1_1" could be "c1-1" or "c11"');
  });
});

test("a real key that has no effect is ignored with a note that says why", () => {
  const { notes } = run(edited("acks: all", "delivery.timeout.ms: 50000\n      client.id: shop"), {
    release: "0.10.2",
  });
  expect(notes).toEqual([
    "Kafka 0.10.2 has no delivery.timeout.ms, so it is ignored.",
    "client.id has no effect in the simulation.",
  ]);
});

test("a saved digest that no longer matches is pointed out", () => {
  const saved = (digest) => run(`${CLEAN}recorded: { version: 0.0.1, digest: "${digest}" }`).notes.join();
  expect(saved("0123456789abcdef")).toContain("saved by highwater 0.0.1");
  expect(saved(run(CLEAN).digest)).toBe("");
});

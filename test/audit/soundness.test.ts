// The enumeration against the simulator, in both directions. Set DEPLOYMENTS and DEPLOYMENT_SEED to try more.

import fc from "fast-check";
import { expect, test } from "vitest";
import { dataPathsOf } from "../../audit/enumeration/data-path.ts";
import { enumerate } from "../../audit/enumeration/enumerate.ts";
import { isMasked, isUnder } from "../../audit/enumeration/failure.ts";
import { importedScenario } from "../../audit/runs/import.ts";
import { proofsOf } from "../../audit/runs/proof.ts";
import { parseScenario } from "../../scenarios/parse.ts";
import { scenarioText } from "../../search/finding.ts";
import { summarizeRun } from "../../search/run-summary.ts";
import { oneOf, weighted } from "./choices.ts";
import { deployments, generatedDeployment } from "./deployments.ts";

const [numRuns, seed] = [process.env.DEPLOYMENTS ?? 8, process.env.DEPLOYMENT_SEED ?? 1].map(Number);
const audited = fc.sample(deployments, { numRuns, seed, unbiased: true }).map((drawn, index) => {
  const deployment = generatedDeployment(drawn);
  const failures = enumerate(deployment, dataPathsOf(deployment));
  return { index, release: deployment.release, deployment, failures };
});

const INSTANTS = oneOf("", "", " when append", " when ack", " when append after 1ms", " when ack after 3170ms");
const SPANS = [" for 300ms", " for 5s", " for 12s", " for 25s", " for 50s"];
const [BRIEF, ANY_LENGTH] = [oneOf(...SPANS), oneOf("", "", "", ...SPANS)];
const words = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === "string" ? oneOf(part) : part))).map((all) => all.join(""));

/** Each fault that the enumeration lets pass, on each node or rack, at a drawn instant. A verdict passes no more than these. */
function passedFaults({ index, deployment, failures }) {
  const dedicated = deployment.voters.filter(({ isBroker }) => !isBroker);
  const brokers = deployment.brokers.filter(({ isDown }) => !isDown).map(({ id }) => [`broker ${id}`, `broker-${id}`]);
  const nodes = [...brokers, ...dedicated.slice(0, 1).map(({ id }) => [`controller ${id}`, "controller-1"])];
  const racks = deployment.racks.map((rack) => [`rack ${rack}`, `rack(${rack})`]);
  const clients = ["producer", ...(deployment.consumers.length > 0 ? ["consumer"] : [])];
  const passes = (hazard, name) =>
    failures
      .filter((failure) => failure.kind !== "duplicate-processing" && isUnder(failure, hazard))
      .every(({ impacts }) => impacts.every(({ loss }) => loss && name && `${loss.unit} ${loss.name}` !== name));
  const on = (hazard, targets, faultOn) =>
    targets.filter(([name]) => passes(hazard, name)).map(([name, target]) => words(faultOn(target, name), INSTANTS));
  const takenDown = (target) => words(oneOf("kill ", "kill ", "stop "), target, ANY_LENGTH);
  const powerCut = (target) => words(`power-loss ${target} loses `, oneOf("all", "all", "some"), ANY_LENGTH);
  const faults = [
    ...on("broker-kill", nodes, takenDown),
    ...on("power-loss", nodes, powerCut),
    // A host that is destroyed loses its disk, and falls silent as in a power cut.
    ...on("disk-loss", brokers, (target, name) =>
      weighted([3, words(`wipe ${target}`, BRIEF)], [Number(passes("power-loss", name)), words(`destroy ${target}`)]),
    ),
    ...on("gc-pause", nodes, (target) => words(`pause ${target}`, BRIEF)),
    ...on("network-partition", nodes, (target) => words(`partition ${target}`, ANY_LENGTH)),
    ...on("rack-down", racks, takenDown),
    ...on("rack-down", racks, powerCut),
    ...on("rolling-restart", [[undefined, "brokers"]], () => "rolling-restart"),
    ...on(
      "client-crash",
      clients.map((client) => [undefined, client]),
      (target) => words(`kill ${target} for `, oneOf("300ms", "5s")),
    ),
  ];
  return fc.sample(fc.tuple(...faults), { seed: seed + index, numRuns: 1, unbiased: true })[0];
}

test("the generated deployments pass some faults and fail others", () => {
  const passed = audited.flatMap(passedFaults);
  expect(passed.filter((fault) => fault.includes("rack(")).length).toBeGreaterThan(3);
  expect(passed.filter((fault) => fault.startsWith("wipe")).length).toBeGreaterThan(3);
  expect(new Set(audited.flatMap(({ failures }) => failures.map(({ cause }) => cause))).size).toBeGreaterThan(4);
});

test.each(audited)(
  "deployment $index on $release: no run of a fault that passes fails on the imported cluster",
  (each) => {
    const text = scenarioText(importedScenario(each.deployment, undefined));
    const isQuorumEphemeral = each.failures.some(
      ({ cause, hazard }) => cause === "no-quorum" && hazard === "cluster-restart",
    );
    const outcomes = passedFaults(each).map((fault, run) => {
      const { signatures, untested } = summarizeRun(parseScenario(text, { seed: seed + run, faults: [fault] }));
      // No setting prevents these after a crash of a consumer, and they do not fail an audit.
      const isUsual = ({ excuse }) => fault.startsWith("kill consumer") && excuse === "commit-after-processing";
      // The quorum's storage is not simulated. The audit fails such a cluster, and its own runs of these are undecided too.
      const isOwnedUpTo = ({ what }) => isQuorumEphemeral && what.startsWith("the loss of the metadata log");
      const problems = [...signatures.filter((one) => !isUsual(one)), ...untested.filter((one) => !isOwnedUpTo(one))];
      return { fault, seed: seed + run, problems };
    });
    expect(
      outcomes.filter(({ problems }) => problems.length > 0),
      text,
    ).toEqual([]);
  },
);

test.each(audited)("deployment $index on $release: a run shows each failure", ({ deployment, failures }) => {
  for (const failure of failures.filter((each) => !isMasked(each, failures))) {
    const scenarioOf = proofsOf(failure, deployment);
    const shows = (attempt) =>
      summarizeRun(scenarioOf(1 + 97 * attempt)).signatures.some(({ kind }) => kind === failure.kind);
    expect(
      Array.from({ length: 12 }).some((_, attempt) => shows(attempt)),
      `${failure.cause} under ${failure.hazard}\n${scenarioText(scenarioOf(1))}`,
    ).toBe(true);
  }
});

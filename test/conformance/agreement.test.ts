// The comparison itself, which needs no Kafka.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { agreementOf, compare, differences } from "./agreement.mjs";
import { CONTROLS, generatedCases, namedCases } from "./suite.mjs";
import { unobservedIn } from "./unobserved.mjs";

type Entry = { readonly event: { readonly kind: string } };

describe("a real outcome", () => {
  const seed = { anomalies: "", states: "t-0 1@0:1,2", errors: ["failed A"], failoverMs: 2000, lostRecords: 0 };
  const seeds = [seed, { ...seed, errors: ["failed A", "retried B"], failoverMs: 2400 }];

  test.each([
    [{}, []],
    [{ errors: ["failed A", "retried B"], failoverMs: 2650 }, []],
    [{ anomalies: "duplicate-write (retries)" }, ["anomalies"]],
    [{ states: "t-0 1@1:1,2" }, ["states"]],
    [{ errors: ["failed A", "failed C"] }, ["errors"]],
    [{ errors: [] }, ["errors"]],
    [{ failoverMs: 2651 }, ["failover"]],
    [{ failoverMs: 1749 }, ["failover"]],
    [{ failoverMs: undefined }, ["failover"]],
    [{ lostRecords: 1 }, ["lost"]],
  ])("with %j differs in %j", (change, measures) => {
    expect(differences(agreementOf({ ...seed, ...change }, seeds, 20))).toEqual(measures);
  });
});

describe("a history from real 0.10.2 brokers that fail over twice", () => {
  const file = new URL("../fixtures/conformance/double-failover-0.10.2.json.gz", import.meta.url);
  const run = JSON.parse(gunzipSync(readFileSync(file)).toString());

  test("shows the checkers a promised loss, as the simulator does", () => {
    const agreement = compare(run);
    expect(agreement.anomalies.real).toBe("lost-write (promised)");
    expect(differences(agreement)).toEqual([]);
  });

  test("differs from a simulator that truncates by leader epoch", () => {
    expect(differences(compare(run, { truncateByLeaderEpoch: true }))).toContain("anomalies");
  });

  test("has all that the monitors must see", () => {
    expect(unobservedIn(run.entries)).toEqual([]);
  });

  test.each([
    ["append", "appends"],
    ["become-leader", "roles"],
    ["become-follower", "roles"],
    ["high-watermark", "high watermarks"],
    ["partition-state", "metadata records"],
  ])("without its %s events, is found to lack %s", (kind, missed) => {
    expect(unobservedIn(run.entries.filter(({ event }: Entry) => event.kind !== kind))).toContain(missed);
  });

  test("is found to lack the position of a consumer that reads without one", () => {
    const of = (kind: string) => ({ node: "billing", event: { kind, partition: "orders-0", offset: 0 } });
    expect(unobservedIn([...run.entries, of("read")])).toEqual(["consumers' positions"]);
    expect(unobservedIn([...run.entries, of("position"), of("read")])).toEqual([]);
  });

  test("is found to lack truncations if a leader's files have other records than it was seen to append", () => {
    const entries = structuredClone(run.entries);
    const { batches } = entries.findLast(({ event }: Entry) => event.kind === "final-log").event;
    batches.at(-1).records = batches[0].records;
    expect(unobservedIn(entries)).toEqual(["truncations"]);
  });
});

test("the suite has 30 generated cases, and a case for each control", () => {
  expect(generatedCases().cases).toHaveLength(30);
  expect(namedCases().map(({ id }) => id)).toEqual(expect.arrayContaining(CONTROLS.map(({ id }) => id)));
});

// A producer with very many partitions is judged by examples of them. None that could change a ruling may be left out.

import { expect, test } from "vitest";
import { planOf } from "../../scenarios/plan/plan.ts";
import { simulate } from "../../scenarios/run/simulate.ts";
import { canonicalScenario } from "../../scenarios/schema/schema.ts";
import { Judge } from "../../spec/judge/judge.ts";
import { partitionsWrittenBy } from "../../spec/judge/written-partitions.ts";

/** The names of the examples, once `edit` has changed the history. Brokers 1 and 2 share only the last partition. */
function examplesAfter(edit) {
  const pairs = [
    [1, 3],
    [2, 3],
  ];
  const scenario = canonicalScenario({
    release: "4.4",
    duration: "1s",
    brokers: 3,
    topics: { orders: { replicas: [...Array.from({ length: 209 }, (_, index) => pairs[index % 2]), [1, 2]] } },
    producers: { shop: { topic: "orders", rate: 1, records: 1 } },
  });
  const { cluster, terms } = simulate(planOf(scenario, {}), {});
  edit(cluster.history.partitionsOf("orders"), cluster.history, terms);
  const run = new Judge(cluster.history, terms, []);
  return partitionsWrittenBy(terms.producers.get("shop"), run).map(({ name }) => name);
}

test("a partition that is like the others is left out", () => {
  expect(examplesAfter(() => {})).toEqual(["orders-0", "orders-1", "orders-2"]);
});

test("a partition whose leader has yet to commit its log is kept", () => {
  const examples = examplesAfter((partitions) => partitions[100].actingLeader.sendIds.push(0));
  expect(examples).toContain("orders-100");
});

test("of the partitions that were long without a leader at the same time, one is kept for each set of brokers", () => {
  const examples = examplesAfter((partitions, history, { serverRecoveryUs }) => {
    for (const partition of partitions) {
      const last = partition.states.at(-1);
      const vacancy = { ...last.event, state: { ...last.event.state, leader: -1 }, previous: last.event.state };
      partition.states = [
        ...partition.states,
        { ...last, timeUs: history.endUs, event: vacancy },
        { ...last, timeUs: history.endUs + serverRecoveryUs + 1 },
      ];
    }
  });
  expect(examples).toContain("orders-209");
  expect(examples.length).toBeLessThan(10);
});

// The model is given bugs that Kafka does not have. Each must be a broken promise that no known flaw is taken for.

import { afterEach, describe, expect, test, vi } from "vitest";
import { runScenario } from "../../cli/core.ts";
import { LocalWriter } from "../../model/coordinator/local-writer.ts";
import { ConsumerGroup } from "../../model/group/consumer-group.ts";
import { Group } from "../../model/group/group.ts";
import { ShardWriter } from "../../model/group/shard-writer.ts";
import { ProduceHandler } from "../../model/replica/produce.ts";
import { cluster } from "../support/observe.ts";

afterEach(() => vi.restoreAllMocks());

/** Replaces a method. The replacement gets the object, the original method, and the arguments. */
function plant(type, method, replacement) {
  const original = type.prototype[method];
  vi.spyOn(type.prototype, method).mockImplementation(function (...args) {
    return replacement(this, original.bind(this), ...args);
  });
}

function expectCaught(kind, scenario, plantBug) {
  expect(runScenario(scenario).anomalies.filter(({ promised }) => promised)).toEqual([]);
  plantBug();
  const anomaly = runScenario(scenario).anomalies.find((each) => each.kind === kind);
  expect(anomaly).toMatchObject({ promised: true, knownFlaws: [] });
  expect(anomaly.unattributedCount).toBe(anomaly.promisedCount);
  return anomaly;
}

describe.each(["2.8", "4.1"])("on %s", (release) => {
  const group = (consumer, faults) =>
    cluster(release, {
      controller: undefined,
      duration: "90s",
      consumers: {
        c: {
          topic: "t",
          commit: "sync",
          sink: "plain",
          ...consumer,
          config: { "group.id": "g", "auto.offset.reset": "earliest", ...consumer.config },
        },
      },
      faults,
    });

  test.each([
    ["no fault", []],
    ["a crash of the leader", [{ at: "10s", do: "kill", target: "leader(t-0)", for: "5s" }]],
  ])("a leader that drops every third acks=1 batch, with %s", (_, faults) => {
    const scenario = cluster(release, { controller: undefined, producer: { config: { acks: 1 } }, faults });
    const { count, excuses } = expectCaught("lost-write", scenario, () => {
      let batchCount = 0;
      plant(ProduceHandler, "write", (handler, write, append, batch) => {
        const partition = handler.hosted.led(append.partition, -1);
        if (typeof partition === "string" || ++batchCount % 3 > 0) return write(append, batch);
        append.baseOffset = partition.log.logEndOffset;
        return "NONE";
      });
    });
    expect(count).toBeGreaterThan(30);
    expect(excuses).toEqual([]);
  });

  const zombie = [{ at: "20s", when: { event: "read", node: "c" }, do: "pause", target: "subject", for: "60s" }];

  test("a coordinator that accepts a fenced commit", () => {
    expectCaught("lost-commit", group({ instances: 2 }, zombie), () =>
      plant(Group, "authenticate", ({ members }, authenticate, request) =>
        request.api === "OffsetCommit" && members.size > 0 ? [...members.values()][0] : authenticate(request),
      ),
    );
  });

  if (release === "4.1")
    test("a KIP-848 coordinator that accepts a fenced commit", () => {
      expectCaught("lost-commit", group({ instances: 2, config: { "group.protocol": "consumer" } }, zombie), () =>
        plant(ConsumerGroup, "commitRefusal", () => "NONE"),
      );
    });

  test("a coordinator that answers before its write is replicated", () => {
    const faults = [
      { at: "20s", do: "delay", target: "coordinator(g)", from: "brokers", responses: "Fetch", for: "3s" },
      { at: "22s", do: "kill", target: "coordinator(g)", for: "40s" },
    ];
    const scenario = { ...group({}, faults), topics: { t: { partitions: 4, replicas: 3 } } };
    scenario.producers.p = { ...scenario.producers.p, keys: 16, config: { acks: "all" } };
    expectCaught("lost-commit", scenario, () => {
      plant(LocalWriter, "write", (_, write, request, done) => write({ ...request, acks: 1 }, done));
      plant(ShardWriter, "whenCommitted", (_, __, done) => done("NONE"));
    });
  });
});

import { describe, expect, test } from "vitest";
import { cluster, observe } from "../support/observe.ts";

const MIN_ISR = "min.insync.replicas";
const set = (at, value, scope = {}) => ({ at, do: "set-config", ...scope, config: { [MIN_ISR]: value } });
const unset = (at, scope = {}) => ({ at, do: "set-config", ...scope, unset: MIN_ISR });
const [TOPIC, LEADER] = [{ topic: "t" }, { target: "broker-1" }];

/** One follower is down throughout, so a write is refused just while min ISR is 3. */
const withTwoInSync = (release, faults, fields = {}) =>
  observe(
    cluster(release, {
      duration: "16s",
      producer: { rate: 1, start: "1s", config: { "enable.idempotence": false } },
      faults: [{ at: "0s", do: "stop", target: "broker-3" }, ...faults],
      ...fields,
    }),
  );
const refusedSeconds = (run) =>
  run.results.filter(({ error }) => error === "NOT_ENOUGH_REPLICAS").map(({ at }) => Math.floor(at));

describe.each([
  ["2.8", "zookeeper"],
  ["3.6", "zookeeper"],
  ["3.6", "kraft"],
  ["4.0", "kraft"],
])("on %s with %s", (release, mode) => {
  test("a topic outranks a broker, which outranks the cluster's default, which outranks the file", () => {
    const faults = [
      set("2.2s", 3),
      set("4.2s", 1, LEADER),
      set("6.2s", 3, TOPIC),
      unset("8.2s", TOPIC),
      unset("10.2s", LEADER),
      unset("12.2s"),
    ];
    expect(refusedSeconds(withTwoInSync(release, faults, { mode }))).toEqual([3, 4, 7, 8, 11, 12]);
  });

  test("what is stored outlasts a restart with another file", () => {
    const roll = { at: "3s", do: "rolling-restart", target: "broker-1", config: { [MIN_ISR]: 1 } };
    const run = withTwoInSync(release, [set("2.2s", 3), roll], { mode });
    expect(run.results.filter(({ at, error }) => at > 3 && at < 16 && error === "NONE")).toEqual([]);
    expect(refusedSeconds(run)).toContain(15);
  });

  test("turning unclean election on for a topic ends its outage", () => {
    const run = observe(
      cluster(release, {
        mode,
        duration: "340s",
        producer: { rate: 1, records: 10 },
        faults: [
          { at: "1s", do: "stop", target: ["broker-2", "broker-3"], for: "9s" },
          { at: "8s", do: "stop", target: "broker-1" },
          { at: "20s", do: "set-config", ...TOPIC, config: { "unclean.leader.election.enable": true } },
        ],
      }),
    );
    const electedAt = run.states("t-0").find(({ at, text }) => at > 9 && !text.startsWith("-1")).at;
    // KRaft looks every five minutes from 3.9. Before that it looks only when a broker comes or goes.
    const expected = mode === "zookeeper" ? 20 : release === "4.0" ? 300 : 340;
    expect(Math.abs(electedAt - expected)).toBeLessThan(12);
  });
});

describe("with eligible leader replicas", () => {
  test("the controller's min ISR is stored for the cluster at first start, so a broker's file no longer decides", () => {
    const brokers = [{ id: 1, config: { [MIN_ISR]: 3 } }, { id: 2 }, { id: 3 }, { id: 4 }];
    expect(refusedSeconds(withTwoInSync("4.0", [], { brokers }))).toContain(5);
    expect(refusedSeconds(withTwoInSync("4.1", [], { brokers }))).toEqual([]);
  });

  test.each([
    ["setting it for one broker", set("2.2s", 3, LEADER)],
    ["deleting the cluster's", unset("2.2s")],
  ])("%s is refused", (_, fault) => {
    const run = withTwoInSync("4.4", [fault]);
    expect(run.on("action-failed").map(({ error }) => error)).toEqual(["INVALID_CONFIG"]);
    expect(refusedSeconds(run)).toEqual([]);
  });

  test("the cluster's can be raised and lowered", () => {
    expect(refusedSeconds(withTwoInSync("4.4", [set("2.2s", 3), set("4.2s", 2)]))).toEqual([3, 4]);
  });
});

test("the offsets topic takes config too", () => {
  const consumers = { c: { topic: "t", config: { "group.id": "g", "auto.offset.reset": "earliest" } } };
  const run = withTwoInSync("4.4", [set("5s", 2, { topic: "__consumer_offsets" })], { consumers });
  expect(run.on("config-changed").at(-1).resource).toEqual({ type: "topic", name: "__consumer_offsets" });
});

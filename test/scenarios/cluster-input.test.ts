// A cluster or an action that Kafka could not have is refused, with its cause.

import { expect, test } from "vitest";
import { runScenario, ScenarioError } from "../../cli/library.ts";
import { faultOf, wordsOf } from "../../scenarios/schema/fault-words.ts";

const scenario = (fields) => ({
  release: "3.9",
  duration: "2s",
  brokers: [
    { id: 1, rack: "a" },
    { id: 2, rack: "b" },
    { id: 3, rack: "c" },
  ],
  topics: { t: { partitions: 2, replicas: 2 } },
  producers: { p: { topic: "t" } },
  ...fields,
});
const doing = (fault, fields = {}) => ({ ...fields, faults: [{ at: "1s", ...fault }] });
const ON_ZOOKEEPER = { mode: "zookeeper" };

test.each([
  [{ release: "2.9" }, /2\.9/],
  [{ release: "4.5" }, /4\.4/],
  [{ release: "2.3", mode: "kraft" }, /KRaft.*3\.3/],
  [{ release: "4.0", mode: "zookeeper" }, /ZooKeeper/],
  [{ brokers: [{ id: 1, release: "2.8" }, { id: 2 }] }, /2\.8 cannot join a KRaft cluster/],
  [{ ...ON_ZOOKEEPER, brokers: [{ id: 1, release: "4.0" }, { id: 2 }] }, /4\.0 does not run on ZooKeeper/],
  [{ release: "2.0", brokers: [{ id: 1, release: "0.10.2" }, { id: 2 }] }, /only from 0\.11\.0/],
  [{ config: { "zookeeper.metadata.migration.enable": true } }, /migration/],
  [doing({ do: "upgrade", release: "3.9", mode: "kraft" }, ON_ZOOKEEPER), /migration/],
  [doing({ do: "upgrade", release: "4.0" }, ON_ZOOKEEPER), /migration/],
  [doing({ do: "upgrade", release: "4.0", target: "p" }), /a client has a "release" of its own/],
  [{ release: "2.4", config: { "inter.broker.protocol.version": "2.8" } }, /cannot be above the broker's release/],
  [{ ...ON_ZOOKEEPER, features: { "metadata.version": "3.9" } }, /inter\.broker\.protocol\.version/],
  [{ features: { "metadata.version": "4.1" } }, /3\.9 does not support metadata\.version/],
  [{ features: { "metadata.version": "3.1" } }, /from 3\.3-IV3/],
  [{ features: { "group.versoin": 1 } }, /did you mean "group\.version"/],
  [doing({ do: "set-feature", release: "3.9" }, ON_ZOOKEEPER), /only KRaft has feature levels/],
  [doing({ do: "set-feature", feature: "group.version" }), /"feature" and "level"/],
  [doing({ do: "set-config" }), /needs "config" or "unset"/],
  [doing({ do: "set-config", config: { "replica.lag.time.max.ms": 5000 } }), /cannot be changed while a broker/],
  [doing({ do: "set-config", config: { "ssl.keystore.type": "JKS" } }), /needs a "target"/],
  [doing({ do: "set-config", topic: "t", config: { "min.insync.replicas": 0 } }), /min\.insync\.replicas/],
  [doing({ do: "set-config", topic: "s", config: { "retention.ms": 1 } }), /unknown topic "s"/],
  [doing({ do: "elect-unclean" }, { release: "2.3" }), /from 2\.4/],
  [doing({ do: "kill", target: "rack(d)" }), /rack "d"/],
  [doing({ do: "destroy", target: "p" }), /brokers and controllers/],
  [doing({ do: "destroy", target: "broker-1", for: "1s" }), /destroy takes only target/],
  [doing({ do: "reassign", topic: "t", replicas: [[1, 2]] }), /each of the 2 partitions/],
  [doing({ do: "reassign", topic: "t", replicas: [1] }), /has 2 replicas/],
  [doing({ do: "reassign", partition: "t-0", replicas: [1, 7] }), /7/],
  [doing({ do: "reassign", partition: "t-0", replicas: [1, 2], throttle: "fast" }), /throttle/],
  [doing({ do: "decommission", target: "controller-1" }), /only a controller/],
  [
    doing({ do: "rolling-restart", config: { "inter.broker.protocol.version": "3.9" } }, { release: "3.6" }),
    /cannot be above/,
  ],
  [{ disk: { size: "lots" } }, /disk\.size/],
])("%j is refused", (fields, cause) => {
  const run = () => runScenario(scenario(fields));
  expect(run).toThrow(ScenarioError);
  expect(run).toThrow(cause);
});

test.each([
  ["kill rack( a ) at 5s for 10 s", { do: "kill", target: ["rack(a)"], at: "5s", for: "10s" }],
  [
    "set-config topic t min.insync.replicas=2",
    { do: "set-config", topic: "t", config: { "min.insync.replicas": "2" } },
  ],
  [
    "reassign t-0 replicas 2, 3 throttle 1 MB/s",
    { do: "reassign", partition: "t-0", replicas: [2, 3], throttle: "1MB/s" },
  ],
  ["set-feature group.version level 1", { do: "set-feature", feature: "group.version", level: "1" }],
  ["upgrade release 4.4", { do: "upgrade", release: "4.4" }],
  ["upgrade broker-1 release 4.4", { do: "upgrade", target: ["broker-1"], release: "4.4" }],
  ["upgrade to 4.4", { release: "4.4" }],
  ["set-feature group.version=0", { feature: "group.version", level: "0" }],
  ["reassign t-0 replicas [2, 3] at: 5s", { replicas: [2, 3], at: "5s" }],
  [
    "set-config topic t leader.replication.throttled.replicas=0:1,0:2",
    { config: { "leader.replication.throttled.replicas": "0:1,0:2" } },
  ],
  ["upgrade 4.4", { do: "upgrade", release: "4.4" }],
])("the line %s is a fault", (line, fault) => {
  expect(faultOf(wordsOf(line))).toMatchObject(fault);
});

test("a line that gives a field twice is refused", () => {
  expect(() => faultOf(wordsOf("kill broker-1 at 5s at 10s"))).toThrow("at: is given twice");
});

test.each([
  [doing({ do: "rolling-restart", config: { "min.insync.replicas": 2 } }, { release: "4.1" }), "is outranked"],
  [{ release: "3.8", config: { "unclean.leader.election.enable": true } }, "ignores unclean.leader.election.enable"],
  [doing({ do: "destroy", target: "controller-2" }), "2 of its 3 voters left"],
])("%j gets a note", (fields, words) => {
  expect(runScenario(scenario(fields)).notes).toContainEqual(expect.stringContaining(words));
});

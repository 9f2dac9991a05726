// A deployment's nodes, topics and clients in the words of a scenario. Only numbers, fixed words and the names of topics and racks get in.

import type { Scope } from "../../model/config/kafka-keys.ts";
import { isAtLeast, modesOf, type Release } from "../../model/config/releases.ts";
import { isDynamicOnly, releaseHasKey } from "../../model/config/resolve.ts";
import { MAX_INT } from "../../model/config/setting.ts";
import { CAPACITY_KEYS, modelsKey } from "../../model/config/settings.ts";
import { brokerHost, isInternal, isLegalTopicName } from "../../model/protocol/names.ts";
import { type Plan, planOf } from "../../scenarios/plan/plan.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import type {
  BrokerSpec,
  Config,
  ConsumerSpec,
  ControllerSpec,
  FaultSpec,
  ProducerSpec,
  Scenario,
  TopicSpec,
} from "../../scenarios/schema/scenario.ts";
import { canonicalScenario } from "../../scenarios/schema/schema.ts";
import { LIBRDKAFKA_DEFAULTS } from "../config/librdkafka.ts";
import { type Entry, entryOf, refusalAt, type Section } from "../config/reading.ts";
import { numberOf, OPEN_ENDED, type ResolvedSection, SAFETY_KEYS, textOf } from "../config/values.ts";
import { isUnsimulatedVersion } from "../config/versions.ts";
import { type Consumer, consumerOf, type Producer, producerOf } from "../deployment/clients.ts";
import type { Deployment } from "../deployment/deployment.ts";
import { ANY_TOPIC, isInternalName } from "../deployment/inputs.ts";
import type { Node } from "../deployment/nodes.ts";
import type { Topic } from "../deployment/topics.ts";
import type { Loss } from "../enumeration/failure.ts";
import type { Placement } from "../enumeration/placements.ts";

const LEFT_OUT =
  /\.rack$|\.id$|num\.partitions$|^default\.replication\.factor$|^enable\.auto\.commit$|^batch\.size$|^partitioner\.|\.throttled\./;
const FIRST_WITH_CONNECT_TIMEOUT: Release = "2.7";
const ASSIGNORS = /(range|round-?robin|cooperative-?sticky|sticky)(?=(assignor)?\s*(,|$))/gi;

/** A framework's topics may be known only by a pattern, and a scenario keeps names with two underscores for Kafka's own. */
export function topicNameOf({ section: { name } }: Topic): string {
  if (name === ANY_TOPIC) return "example";
  if (isInternalName(name) || (isLegalTopicName(name) && !isInternal(name))) return name;
  return (
    name
      .replace(/[^\w.-]+/g, "-")
      .replace(/^[_.-]+/, "")
      .slice(0, 200) || "unnamed"
  );
}

/** As a fault's target. Dedicated controllers are numbered from 1, in the order of their list. */
export function targetOf({ voters }: Deployment, { unit, name, nodes }: Loss): string {
  if (unit === "rack") return `rack(${name})`;
  return unit === "broker"
    ? brokerHost(Number(name))
    : `controller-${voters.filter(({ isBroker }) => !isBroker).indexOf(nodes[0] as Node) + 1}`;
}

/** The faults that take away the dedicated controllers which are down now. */
export function lostControllers({ voters }: Deployment): FaultSpec[] {
  const dedicated = voters.filter(({ isBroker }) => !isBroker);
  return dedicated.flatMap(({ isDown }, index) =>
    isDown ? { at: "0", do: "kill", target: `controller-${index + 1}` } : [],
  );
}

function simulated(
  { section, values }: ResolvedSection,
  scope: Scope,
  release: Release,
  deployment: Deployment,
): Record<string, string> {
  const isTaken = (key: string): boolean =>
    modelsKey(scope, key) &&
    releaseHasKey(release, scope, key) &&
    !isDynamicOnly(release, key) &&
    !(OPEN_ENDED.test(key) || LEFT_OUT.test(key) || CAPACITY_KEYS.includes(key)) &&
    (section.client !== "librdkafka" || key in LIBRDKAFKA_DEFAULTS[scope as "producer"]);
  return Object.fromEntries(
    [...values.values()]
      .filter((entry) => isTaken(entry.key) && !isUnsimulatedVersion(entry, deployment))
      .map(({ key, value }) => [key, value]),
  );
}

/** With `isAsItIs`, the brokers that are down now are down at the start. Controllers are left out if nothing is known of them. */
export function clusterOf(
  deployment: Deployment,
  brokers: readonly Node[],
  isAsItIs: boolean,
): Omit<Scenario, "topics"> {
  const { release, mode, voters, inputs } = deployment;
  const dedicated = voters.filter(({ isBroker }) => !isBroker);
  const configs = new Map(
    [...brokers, ...dedicated].map((node) => [node, simulated(node, "broker", node.release, deployment)]),
  );
  const isCommon = ([key, value]: [string, string]): boolean =>
    (SAFETY_KEYS.broker.includes(key) ? brokers : [...configs.keys()]).every(
      (node) => configs.get(node)?.[key] === value,
    );
  const common = Object.fromEntries(Object.entries(configs.get(brokers[0] as Node) ?? {}).filter(isCommon));
  const specOf = (node: Node): ControllerSpec => {
    const isOwn = ([key]: [string, string]): boolean =>
      !(key in common) && (node.isBroker || !SAFETY_KEYS.broker.includes(key));
    const own = Object.entries(configs.get(node) ?? {}).filter(isOwn);
    return {
      ...(node.rack !== undefined && { rack: node.rack }),
      ...(node.release !== release && { release: node.release }),
      ...(own.length > 0 && { config: Object.fromEntries(own) }),
    };
  };
  const features = mode === "kraft" ? inputs.facts.features?.value : undefined;
  return {
    release,
    ...(modesOf(release).length > 1 && { mode }),
    ...(features && { features }),
    brokers: brokers.map(
      (node): BrokerSpec => ({
        id: node.id,
        ...specOf(node),
        ...(node.section.isEphemeral && { disk: { ephemeral: true } }),
        ...(isAsItIs && node.isDown && { down: true }),
      }),
    ),
    ...(voters.length > 0 && { controllers: voters.map((node) => (node.isBroker ? node.id : specOf(node))) }),
    config: common,
  };
}

/** `replicas` is a factor for Kafka to place, or each partition's placement. What the topic only inherits is left to the brokers. */
export function topicSpecOf(
  topic: Topic,
  replicas: number | readonly Placement[],
  deployment: Deployment,
  isWanted: (entry: Entry) => boolean = () => true,
): TopicSpec {
  const { section, values, leastMinIsr, mostMinIsr } = topic;
  const isOwn = ([key, value]: [string, string]): boolean =>
    entryOf(section, key) !== undefined ||
    ((key !== "min.insync.replicas" || leastMinIsr === mostMinIsr) &&
      deployment.brokers.some((node) => textOf(node.values, key) !== value));
  const own = Object.entries(simulated(topic, "topic", deployment.release, deployment))
    .filter((pair) => isWanted(values.get(pair[0]) as Entry) && isOwn(pair))
    .sort();
  const config = own.length > 0 && { config: Object.fromEntries(own) };
  if (typeof replicas === "number") return { partitions: 1, replicas, ...config };
  const isr = replicas.flatMap(({ replicas: ids, isr = ids }, index) =>
    // With eligible leader replicas, a partition with no leader has an empty ISR. One of its replicas was the last in it.
    isr.length < ids.length
      ? [
          [
            index,
            isr.length > 0
              ? isr
              : [ids.find((id) => deployment.brokers.some((node) => node.id === id && node.isDown)) ?? ids[0]],
          ],
        ]
      : [],
  );
  return {
    replicas: replicas.map((placement) => placement.replicas),
    ...(isr.length > 0 && { isr: Object.fromEntries(isr) }),
    ...config,
  };
}

/** Of a Java client that stands for another: the cluster's, but none that waits for a silent broker as only old Java clients did. */
function standInRelease({ release, switches }: Deployment): Release {
  return switches.apiVersionsHandshake && !isAtLeast(release, FIRST_WITH_CONNECT_TIMEOUT)
    ? FIRST_WITH_CONNECT_TIMEOUT
    : release;
}

/** librdkafka runs as a Java client. */
function clientSpecOf(
  client: Producer,
  scope: Scope,
  deployment: Deployment,
): { release: Release; config: Record<string, string> } {
  const release = client.section.client === "java" ? client.release : standInRelease(deployment);
  return { release, config: simulated(client, scope, release, deployment) };
}

export function producerSpecOf(
  producer: Producer,
  transactionalId: string,
  deployment: Deployment,
): Pick<ProducerSpec, "release" | "config"> {
  const { section, values } = producer;
  const { release, config } = clientSpecOf(producer, "producer", deployment);
  // The simulated client is Java's, which wants more room between these than librdkafka does, and raises its own default.
  const deliveryMs = numberOf(values, "delivery.timeout.ms") || MAX_INT;
  const roomMs = deliveryMs - numberOf(values, "linger.ms");
  const isTight = "delivery.timeout.ms" in config && roomMs < numberOf(values, "request.timeout.ms");
  if ("delivery.timeout.ms" in config) config["delivery.timeout.ms"] = String(deliveryMs);
  if (isTight && section.client === "librdkafka") config["request.timeout.ms"] = String(Math.max(1, roomMs));
  else if (isTight && values.get("delivery.timeout.ms")?.place === undefined) delete config["delivery.timeout.ms"];
  if (!values.has("enable.idempotence") && releaseHasKey(release, "producer", "enable.idempotence"))
    config["enable.idempotence"] = "false";
  if (values.has("transactional.id")) config["transactional.id"] = transactionalId;
  return { ...(release !== deployment.release && { release }), config };
}

export function consumerSpecOf(
  consumer: Consumer,
  group: string,
  deployment: Deployment,
): Pick<ConsumerSpec, "release" | "commit" | "config"> {
  const { values, commit } = consumer;
  const { release, config } = clientSpecOf(consumer, "consumer", deployment);
  const assignors = textOf(values, "partition.assignment.strategy")?.match(ASSIGNORS);
  const ids: Config = { ...(values.has("group.instance.id") && { "group.instance.id": group }), "group.id": group };
  return {
    ...(release !== deployment.release && { release }),
    commit,
    config: { ...config, ...(assignors && { "partition.assignment.strategy": assignors.join() }), ...ids },
  };
}

function standIn(scope: Scope, key: string, value: string): Section {
  return { scope, name: `a ${scope} with the defaults`, client: "java", entries: [{ key, value }] };
}

/** For load on the offsets topic, where no file describes a consumer. */
export function standInConsumer(deployment: Deployment): Consumer {
  return consumerOf(standIn("consumer", "auto.offset.reset", "earliest"), deployment, {
    clientRelease: standInRelease(deployment),
  });
}

/** For a run that needs a producer with this setting, where no file describes one. */
export function standInProducer(key: string, value: string, deployment: Deployment): Producer {
  return producerOf(standIn("producer", key, value), deployment, {}, []);
}

/** Throws ScenarioError, with the user's own file and line, if Kafka would refuse the settings. */
export function planned(
  written: Scenario,
  deployment: Deployment,
): { readonly scenario: Scenario; readonly plan: Plan } {
  try {
    const scenario = canonicalScenario(written);
    return { scenario, plan: planOf(scenario, {}) };
  } catch (error) {
    const problem = error instanceof ScenarioError ? error.problems[0] : undefined;
    if (problem === undefined) throw error;
    const { topics, producers, consumers, nodes, release } = deployment;
    const [field, name] = problem.path;
    if (problem.path.length === 1 && problem.message.startsWith("the run would"))
      throw refusalAt(undefined, problem.message);
    const key = String(problem.path.at(-1));
    const sections: readonly ResolvedSection[] =
      { topics: topics.filter((topic) => topicNameOf(topic) === name), producers, consumers }[String(field)] ?? nodes;
    const place = sections.map((each) => each.values.get(key)?.place).find(Boolean) ?? sections[0]?.section.place;
    throw refusalAt(place, `on Kafka ${release}, ${key} ${problem.message}`);
  }
}

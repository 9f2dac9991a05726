// A whole deployment as a scenario, with a light load on every partition and no fault.

import { OFFSETS_TOPIC } from "../../model/protocol/names.ts";
import { counted, number } from "../../report/words/phrases.ts";
import { LIMITS } from "../../scenarios/schema/limits.ts";
import type { ConsumerSpec, ProducerSpec, Scenario } from "../../scenarios/schema/scenario.ts";
import { unknownWord } from "../../scenarios/schema/spelling.ts";
import { durationText } from "../../scenarios/schema/units.ts";
import { MS, SECOND } from "../../sim/time.ts";
import { PARTITIONS, refusalAt } from "../config/reading.ts";
import { numberOf } from "../config/values.ts";
import type { Deployment } from "../deployment/deployment.ts";
import { ANY_TOPIC, INTERNAL_KEYS, isInternalName } from "../deployment/inputs.ts";
import type { Node } from "../deployment/nodes.ts";
import type { Topic } from "../deployment/topics.ts";
import { newAssignment, type Placement } from "../enumeration/placements.ts";
import {
  clusterOf,
  consumerSpecOf,
  lostControllers,
  planned,
  producerSpecOf,
  standInConsumer,
  topicNameOf,
  topicSpecOf,
} from "./scenario-parts.ts";
import { START_UP_US, timingOf, wholeSeconds } from "./timing.ts";

/** Each partition gets a record at least this often. */
const RECORD_EVERY_US = 4 * SECOND;
/** Records a second. A cluster too large for both gets its records, and commits its offsets, less often. */
const MOST_RATE = 2500;
/** In such a cluster, one group reads about this many partitions. A commit of many more would pass `message.max.bytes`. */
const PARTITIONS_OF_A_GROUP = 5000;
/** With batches of the usual size, some thousands of stalled partitions fill the buffer, and the others are never tried. */
const BATCH_BYTES = 512;
const LEAST_RATE = 10;
/** A fault may be given a later time than the warm-up's end, and its outage still be seen. */
const SPARE_US = 30 * SECOND;
const USUAL_INTERNAL_PARTITIONS = 50;

/** With `only`, the other topics are left out. Throws ScenarioError if Kafka would refuse the settings, or a run their size. */
export function importedScenario(deployment: Deployment, only: readonly string[] | undefined): Scenario {
  const { brokers, internalTopics, producers, inputs } = deployment;
  const known = deployment.topics.map(({ section }) => section.name);
  const stranger = only?.find((name) => !known.includes(name));
  if (stranger !== undefined) throw refusalAt(undefined, `--topic: ${unknownWord("topic", stranger, known)}`);
  const topics = deployment.topics.filter(({ section }) => only?.includes(section.name) ?? true);
  const internal = internalTopics.filter(({ factor }) => factor <= brokers.length);
  const partitionCount = topics.reduce((sum, topic) => sum + partitionCountOf(topic, deployment), 0);
  if (brokers.length > LIMITS.brokers)
    throw refusalAt(undefined, `a run takes at most ${LIMITS.brokers} brokers, and the cluster has ${brokers.length}`);
  if (internal.reduce((sum, topic) => sum + partitionCountOf(topic, deployment), partitionCount) > LIMITS.partitions)
    throw refusalAt(
      undefined,
      `a run takes at most ${number(LIMITS.partitions)} partitions, Kafka's own included, and these topics have ${number(partitionCount)}; choose some with --topic`,
    );

  const names = topics.map(topicNameOf);
  const topic = names.length === 1 ? (names[0] as string) : names;
  const recordEveryUs = Math.max(RECORD_EVERY_US, SECOND * Math.ceil(partitionCount / MOST_RATE));
  const isThinned = recordEveryUs > RECORD_EVERY_US;
  const rate = Math.max(LEAST_RATE, Math.ceil((partitionCount * SECOND) / recordEveryUs));
  const hasGroups = internalTopics.some(({ section }) => section.name === OFFSETS_TOPIC);
  const consumers =
    deployment.consumers.length > 0 || !hasGroups ? deployment.consumers : [standInConsumer(deployment)];
  const numbered = <Part, Spec>(
    stem: string,
    parts: readonly Part[],
    specOf: (part: Part, name: string) => Spec,
  ): Record<string, Spec> =>
    Object.fromEntries(
      parts.map((part, index) => {
        const name = parts.length > 1 ? `${stem}${index + 1}` : stem;
        return [name, specOf(part, name)];
      }),
    );
  const { sink, maxOutage } = inputs.options;
  const readers = numbered(
    "consumer",
    consumers,
    (each, name): ConsumerSpec => ({ topic, ...(sink && { sink }), ...consumerSpecOf(each, name, deployment) }),
  );
  const faults = lostControllers(deployment);
  const { scenario, plan } = planned(
    {
      title: `${counted(brokers.length, "broker")} and ${counted(partitionCount, "partition")}, imported${isThinned ? `, with a record for each partition every ${durationText(recordEveryUs)}` : ""}`,
      ...clusterOf(deployment, brokers, true),
      topics: Object.fromEntries(
        [...topics, ...internal].map((each) => [
          topicNameOf(each),
          topicSpecOf(each, placementsOf(each, deployment), deployment),
        ]),
      ),
      producers: numbered("producer", producers, (each, name): ProducerSpec => {
        const spec = producerSpecOf(each, name, deployment);
        return {
          topic,
          partition: "all",
          rate,
          keys: 1000,
          ...spec,
          config: { ...spec.config, "batch.size": BATCH_BYTES },
        };
      }),
      ...(consumers.length > 0 && {
        consumers: isThinned ? shared(readers, topics, recordEveryUs, deployment) : readers,
      }),
      ...(faults.length > 0 && { faults }),
    },
    deployment,
  );
  const timing = timingOf(plan, maxOutage);
  const warmUpUs = Math.max(timing.warmUpUs + RECORD_EVERY_US, START_UP_US + recordEveryUs);
  return {
    ...scenario,
    warmUp: wholeSeconds(warmUpUs),
    duration: wholeSeconds(warmUpUs + timing.maxOutageUs + SPARE_US + recordEveryUs - RECORD_EVERY_US),
    maxOutage: durationText(timing.maxOutageUs),
  };
}

/** Each consumer as several groups, which share the topics between them. */
function shared(
  readers: Readonly<Record<string, ConsumerSpec>>,
  topics: readonly Topic[],
  commitEveryUs: number,
  deployment: Deployment,
): Record<string, ConsumerSpec> {
  const shares: { topic: string[]; partitionCount: number }[] = [];
  for (const topic of topics) {
    const [last, partitionCount] = [shares.at(-1), partitionCountOf(topic, deployment)];
    if (last === undefined || last.partitionCount + partitionCount > PARTITIONS_OF_A_GROUP) {
      shares.push({ topic: [topicNameOf(topic)], partitionCount });
    } else {
      last.topic.push(topicNameOf(topic));
      last.partitionCount += partitionCount;
    }
  }
  return Object.fromEntries(
    Object.entries(readers).flatMap(([stem, spec]) =>
      shares.map(({ topic, partitionCount }, index) => {
        const name = `${stem}-part${index + 1}`;
        const config = { ...spec.config, "group.id": name, "auto.commit.interval.ms": commitEveryUs / MS };
        const instances = Math.ceil(partitionCount / PARTITIONS_OF_A_GROUP);
        return [name, { ...spec, topic, ...(instances > 1 && { instances }), config }];
      }),
    ),
  );
}

function partitionCountOf({ section, values }: Topic, { brokers }: Deployment): number {
  const { name, partitions } = section;
  const ofBrokers = (key: string): number => numberOf((brokers[0] as Node).values, key);
  if (partitions !== undefined || values.has(PARTITIONS)) return partitions?.length ?? numberOf(values, PARTITIONS);
  if (isInternalName(name)) return ofBrokers(INTERNAL_KEYS[name].partitions) || USUAL_INTERNAL_PARTITIONS;
  // The example topic stands for all, so every broker leads some of it.
  return Math.max(ofBrokers("num.partitions"), name === ANY_TOPIC ? brokers.length : 1);
}

function placementsOf(topic: Topic, deployment: Deployment): readonly Placement[] {
  return (
    topic.section.partitions?.toSorted((left, right) => left.index - right.index) ??
    newAssignment(deployment, partitionCountOf(topic, deployment), topic.factor).map((replicas) => ({ replicas }))
  );
}

// The consuming applications of a scenario, workers included, with defaults filled in.

import { ASSIGNORS, COOPERATIVE_ASSIGNOR } from "../../model/assignors/assignors.ts";
import { consumerConfig } from "../../model/config/configs.ts";
import type { Profile } from "../../model/config/profile.ts";
import type { ConsumerConfig, ProducerConfig } from "../../model/config/settings.ts";
import type { ResetTarget } from "../../model/consumer/assigned-partition.ts";
import type { Plugins } from "../../model/producer/plugins.ts";
import { groupBy } from "../../sim/collections.ts";
import type { Path } from "../schema/errors.ts";
import type { CommitMode, ConsumerSpec, Sink } from "../schema/scenario.ts";
import { findWord, unknownWord } from "../schema/spelling.ts";
import { durationUs } from "../schema/units.ts";
import { COMMIT_TRAITS } from "./commit-modes.ts";
import type { Clients } from "./coordinator-plan.ts";
import { type Instance, instanceSuffixes, withSuffix } from "./instances.ts";
import { planProducerConfig } from "./producer-plan.ts";
import type { Review } from "./review.ts";

export interface OutputPlan {
  readonly topic: string;
  readonly sendsGroupIdOnly: boolean;
  readonly config: ProducerConfig;
}

export interface PoolPlan {
  readonly threads: number;
  readonly queueLimit: number;
  readonly isOnDisk: boolean;
}

const DEFAULT_POOL_THREADS = 4;
const DEFAULT_POOL_QUEUE = 1000;

export interface ConsumerPlan extends Instance {
  readonly profile: Profile;
  readonly topics: readonly string[];
  readonly startUs: number;
  readonly seekTo: ResetTarget | undefined;
  readonly processingUs: number;
  readonly delayUs: number;
  readonly pool: PoolPlan | undefined;
  readonly endOffsetsEveryUs: number | undefined;
  readonly commit: CommitMode | "transaction";
  readonly sink: Sink | undefined;
  readonly output: OutputPlan | undefined;
  readonly config: ConsumerConfig;
}

export function needsDatabase({ consumers, externalClients = [] }: Clients): boolean {
  return consumers.some(({ sink }) => sink !== undefined) || externalClients.some(({ usesDatabase }) => usesDatabase);
}

export function resetTargetOf(end: "beginning" | "end"): ResetTarget {
  return end === "beginning" ? "earliest" : "latest";
}

export function planConsumers(
  application: string,
  spec: ConsumerSpec,
  profile: Profile,
  plugins: Plugins,
  clusterReview: Review,
): ConsumerPlan[] {
  const path = ["consumers", application];
  const review = clusterReview.of(profile);
  const written = consumerConfig(review.configOf(path, spec));
  if (written["group.id"] !== null && !profile.switches.brokerGroupCoordinator && clusterReview.switches.kraft)
    review.refuse(
      [...path, "release"],
      `a consumer of Kafka ${profile.release} keeps its group in ZooKeeper, and this cluster has none`,
    );
  const output = spec.output && {
    topic: spec.output.topic,
    sendsGroupIdOnly: spec.output.sendOffsets === "group-id",
    config: planProducerConfig([...path, "output"], spec.output, plugins, review),
  };
  const commit = commitMode(spec, written, output, path, review);
  const config = {
    ...written,
    "enable.auto.commit": commit === "auto",
    "partition.assignment.strategy": assignors(written, path, review),
  };
  const topics = [...new Set([spec.topic].flat())];
  if (topics.length === 0) review.refuse([...path, "topic"], "names no topic");
  if (spec.sink !== undefined && output !== undefined)
    review.refuse([...path, "sink"], 'an application has a "sink" or an "output", not both');
  const pool = planPool(spec, commit, path, review);
  return instanceSuffixes(spec.instances).map((suffix) => ({
    name: application + suffix,
    application,
    path,
    profile,
    topics,
    startUs: durationUs(spec.start ?? "0"),
    seekTo: spec.seek && resetTargetOf(spec.seek),
    processingUs: durationUs(spec.processingTime ?? "0"),
    delayUs: durationUs(spec.delay ?? "0"),
    pool,
    endOffsetsEveryUs: spec.endOffsetsEvery === undefined ? undefined : durationUs(spec.endOffsetsEvery),
    commit,
    sink: spec.sink,
    output: output && { ...output, config: withSuffix(output.config, "transactional.id", suffix) },
    config: withSuffix(config, "group.instance.id", suffix),
  }));
}

/** A pool finishes records out of order, which whatever ties a record to its offset cannot bear. */
function planPool(
  { pool, sink }: ConsumerSpec,
  commit: ConsumerPlan["commit"],
  path: Path,
  review: Review,
): PoolPlan | undefined {
  if (pool === undefined) {
    if (COMMIT_TRAITS[commit].pool === "needed") review.refuse([...path, "commit"], `"${commit}" needs a "pool"`);
    return undefined;
  }
  if (commit === "transaction") review.refuse([...path, "pool"], "cannot be used with a transactional.id");
  else if (COMMIT_TRAITS[commit].pool === "refused")
    review.refuse([...path, "commit"], `"${commit}" cannot be used with a "pool"; try "finished"`);
  if (sink === "with-offsets") review.refuse([...path, "sink"], '"with-offsets" cannot be used with a "pool"');
  return {
    threads: pool.threads ?? DEFAULT_POOL_THREADS,
    queueLimit: pool.queue ?? DEFAULT_POOL_QUEUE,
    isOnDisk: pool.store === "disk",
  };
}

function commitMode(
  spec: ConsumerSpec,
  config: ConsumerConfig,
  output: OutputPlan | undefined,
  path: Path,
  review: Review,
): ConsumerPlan["commit"] {
  if (config["group.id"] === null) {
    for (const field of ["commit", "output"] as const) {
      if (spec[field] !== undefined && spec[field] !== "none")
        review.refuse([...path, field], 'needs a group.id in the consumer\'s "config"');
    }
    return "none";
  }
  const written = { ...spec.config, ...spec.uncheckedConfig };
  const autoKey = ["enable.auto.commit", "auto.commit.enable"].find(
    (key) => spec.config?.[key] !== undefined || (written[key] !== undefined && !review.ignoredKeys.has(key)),
  );
  const wantsAuto = autoKey === undefined ? undefined : /^true$/i.test(String(written[autoKey]));
  const isTransactional = output !== undefined && output.config["transactional.id"] !== null;
  if (output !== undefined && spec.commit !== undefined && COMMIT_TRAITS[spec.commit].auto === "in-background")
    review.refuse([...path, "commit"], "a worker cannot commit in the background");
  if (isTransactional && spec.commit !== undefined)
    review.refuse([...path, "commit"], "a worker with a transactional.id commits its offsets in its transactions");
  const manual = spec.sink === "with-offsets" ? "none" : "sync";
  const isAuto = wantsAuto ?? (output === undefined && spec.sink !== "with-offsets");
  const mode = isTransactional ? "transaction" : (spec.commit ?? (isAuto ? "auto" : manual));
  if (autoKey !== undefined && wantsAuto !== (COMMIT_TRAITS[mode].auto !== undefined))
    review.refuse([...path, "config", autoKey], `must be ${!wantsAuto}, since offsets are committed by "${mode}"`);
  return mode;
}

function assignors(config: ConsumerConfig, path: Path, review: Review): string[] {
  const key = "partition.assignment.strategy";
  const known = Object.keys(ASSIGNORS);
  const { switches, release } = review;
  if (config[key].length === 0) review.refuse([...path, "config", key], "names no assignor");
  return config[key].map((written) => {
    const name = findWord(written, known) ?? findWord(`${written}Assignor`, known);
    if (name === undefined) review.refuse([...path, "config", key], unknownWord("assignor", written, known));
    const isMissing =
      name === COOPERATIVE_ASSIGNOR
        ? !switches.cooperativeRebalance
        : name === "StickyAssignor" && !switches.recordBatches;
    if (isMissing)
      review.leaveUndecided(
        `the assignor ${name}`,
        `a consumer on Kafka ${release} would not start with it, so choose another`,
      );
    return name ?? written;
  });
}

/** A group is judged as one reader, and a record must not come back to the worker that wrote it. */
export function checkPipelines(consumers: readonly ConsumerPlan[], review: Review): void {
  for (const [group, [first, ...others]] of groupBy(consumers, ({ config }) => config["group.id"])) {
    for (const { path, sink, output, config, profile } of group === null ? [] : others) {
      const isApart = profile.switches.brokerGroupCoordinator !== first?.profile.switches.brokerGroupCoordinator;
      if (isApart || config["group.protocol"] !== first?.config["group.protocol"])
        review.refuse(
          path,
          `shares its group with ${first?.application}, and a group with both protocols in it is not simulated`,
        );
      if (sink !== first?.sink || output?.topic !== first?.output?.topic)
        review.refuse(
          path,
          `shares its group with ${first?.application}, so it must have the same "sink" and "output" topic`,
        );
    }
  }
  for (const { path, topics, output } of consumers) {
    const downstream = output === undefined ? [] : [...reachableFrom(output.topic, consumers)];
    if (downstream.some((topic) => topics.includes(topic)))
      review.refuse(
        [...path, "output", "topic"],
        "leads back to the worker's own input, so records would go round for ever",
      );
  }
}

function reachableFrom(start: string, consumers: readonly ConsumerPlan[]): Set<string> {
  const reached = new Set([start]);
  for (const topic of reached) {
    for (const { topics, output } of consumers) if (output && topics.includes(topic)) reached.add(output.topic);
  }
  return reached;
}

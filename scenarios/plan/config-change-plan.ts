// What `set-config` stores, checked as kafka-configs would have it checked.

import { brokerConfig, topicConfig } from "../../model/config/configs.ts";
import type { ConfigChanges } from "../../model/config/dynamic-config.ts";
import { releaseHasKey, updateModeOf } from "../../model/config/resolve.ts";
import { modelsKey } from "../../model/config/settings.ts";
import type { Path } from "../schema/errors.ts";
import type { FaultSpec } from "../schema/scenario.ts";
import type { Review } from "./review.ts";

/** Kafka changes these in a running broker. The model reads them only when a broker starts. */
const READ_AT_START: readonly string[] = [
  "num.io.threads",
  "num.network.threads",
  "num.replica.fetchers",
  "log.cleaner.backoff.ms",
];

/** `review` is that of the newest release that the cluster comes to run. */
export function planConfigChange(
  { topic, target, config = {}, unset = [] }: FaultSpec,
  path: Path,
  review: Review,
): ConfigChanges {
  const { release, switches } = review;
  const scope = topic === undefined ? "broker" : "topic";
  const [set, deleted] = [Object.keys(config), [unset].flat()];
  if (topic !== undefined && target !== undefined)
    review.refuse(path, 'set-config takes a "topic" or a "target", not both');
  if (set.length + deleted.length === 0) review.refuse(path, 'set-config needs "config" or "unset"');
  for (const key of [...set, ...deleted]) {
    const at = key in config ? [...path, "config", key] : [...path, "unset"];
    const mode = scope === "topic" || key.endsWith(".throttled.rate") ? "cluster-wide" : updateModeOf(release, key);
    if (!releaseHasKey(release, scope, key)) review.refuse(at, `Kafka ${release} has no ${scope} key ${key}`);
    else if (mode === "read-only")
      review.refuse(
        at,
        `${key} cannot be changed while a broker of Kafka ${release} runs; put it in the "config" of a rolling-restart`,
      );
    else if (mode === "per-broker" && target === undefined)
      review.refuse(at, `${key} is set for each broker, so it needs a "target"`);
    else if (key.endsWith(".throttled.rate") && target === undefined && !switches.clusterWideThrottle)
      review.notes.add(`Kafka ${release} ignores ${key} as the default of all brokers; give set-config a "target".`);
    else if (scope === "broker" && READ_AT_START.includes(key))
      review.leaveUndecided(
        `the change of ${key}`,
        "a running broker does not take it up here, so use a rolling-restart",
      );
  }
  const source = review.configSource([[...path, "config"], config]);
  const values: ConfigChanges = scope === "topic" ? topicConfig(source) : brokerConfig(source);
  return Object.fromEntries([
    ...set.filter((key) => modelsKey(scope, key)).map((key) => [key, values[key]]),
    ...deleted.map((key) => [key, null]),
  ]);
}

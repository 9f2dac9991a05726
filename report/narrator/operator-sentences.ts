// The sentences for what an operator does to a cluster, and for what comes of that.

import { METADATA_VERSION, metadataVersionName } from "../../model/config/cluster-levels.ts";
import type { ConfigChangedEvent, FeaturesChangedEvent } from "../../model/protocol/events.ts";
import { brokerHost } from "../../model/protocol/names.ts";
import type { FaultEvent, ReinstalledEvent } from "../../spec/history/events.ts";
import type { OperatorAction } from "../../spec/history/faults.ts";
import { counted, listed } from "../words/phrases.ts";

/** Completes "an operator …". */
export function actionText(action: OperatorAction, { spec, others }: Pick<FaultEvent, "spec" | "others">): string {
  const subject = spec.partition ?? spec.topic;
  const throttle = spec.throttle === undefined ? "" : `, throttled to ${spec.throttle}`;
  switch (action) {
    case "create-topic":
      return `creates the topic ${spec.topic}`;
    case "delete-topic":
      return `deletes the topic ${spec.topic}`;
    case "add-partitions":
      return `raises ${spec.topic} to ${spec.partitions} partitions`;
    case "reassign": {
      const moved = subject ?? counted(Object.keys(spec.assignments ?? {}).length, "partition");
      const ids = [spec.replicas ?? Object.values(spec.assignments ?? {})].flat(2);
      return `reassigns ${moved} to brokers [${[...new Set(ids)].join(", ")}]${throttle}`;
    }
    case "decommission":
      return `starts to move every replica off ${listed(others)}${throttle}`;
    case "elect-preferred":
      return "asks for a preferred leader election";
    case "elect-unclean":
      return `forces an unclean election for ${subject ?? "every partition that has no leader"}`;
    case "move-controller":
      return "deletes the controller's znode";
    case "set-config": {
      const [set, unset] = [settingsText(spec.config ?? {}), listed([spec.unset ?? []].flat())];
      const changes = [set && `sets ${set}`, unset && `deletes ${unset}`].filter(Boolean).join(" and ");
      return `${changes} for ${spec.topic ?? (others.length > 0 ? listed(others) : "the whole cluster")}`;
    }
    case "set-feature":
      return spec.feature === undefined
        ? `finalizes the features of Kafka ${spec.release}`
        : `sets ${spec.feature} to ${spec.level}`;
  }
}

export function reinstalledText(node: string, { release, previousRelease, config }: ReinstalledEvent): string {
  if (release !== previousRelease) return `${node} goes from Kafka ${previousRelease} to ${release}`;
  return `the file of ${node} ${Object.keys(config).length === 0 ? "stays as it was" : `now has ${settingsText(config)}`}`;
}

export function configChangedText({ resource: { type, name }, config }: ConfigChangedEvent): string {
  const owner = type === "topic" ? name : name === "" ? "the whole cluster" : brokerHost(Number(name));
  return `the config stored for ${owner} is now ${settingsText(config) || "empty"}`;
}

export function featuresChangedText({ levels }: FeaturesChangedEvent): string {
  const shown = { ...levels, [METADATA_VERSION]: metadataVersionName(levels[METADATA_VERSION]) };
  return `the cluster's features are now ${settingsText(shown)}`;
}

/** A topic's config also holds the keys that it does not set, as null. */
export function settingsText(config: object): string {
  return Object.entries(config)
    .flatMap(([key, value]) => (value === null ? [] : `${key}=${value}`))
    .join(", ");
}

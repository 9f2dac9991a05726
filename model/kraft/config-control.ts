// The active controller's changes to stored config and to feature levels.
// Follows ConfigurationControlManager and FeatureControlManager.

import { changesFrom } from "../admin/config-edits.ts";
import {
  type ClusterLevels,
  ELR_FEATURE,
  isLegalChange,
  type SupportedLevels,
  supports,
} from "../config/cluster-levels.ts";
import { CLUSTER_DEFAULT, type ConfigResource, withChanges } from "../config/dynamic-config.ts";
import { type AlterConfigsRequest, type Outcome, SUCCESS } from "../protocol/admin-messages.ts";
import type { ErrorName } from "../protocol/errors.ts";
import { NO_BROKER, topicOf } from "../protocol/names.ts";
import type { ControllerTerm } from "./term.ts";

const MIN_ISR = "min.insync.replicas";

export class ConfigControl {
  constructor(private readonly term: ControllerTerm) {
    if (term.environment.switches.eligibleLeaderReplicas) this.storeMinIsrForCluster();
  }

  /** Eligible leader replicas rest on one min ISR for all brokers, and on its staying as it was. */
  alterConfigs(request: AlterConfigsRequest): Outcome {
    const { term } = this;
    const { switches, dynamicConfig } = term.environment;
    const { resource } = request;
    if (resource.type === "topic" && !term.image.topics.has(resource.name))
      return { error: "UNKNOWN_TOPIC_OR_PARTITION" };
    const stored = dynamicConfig.storedFor(resource);
    const edited = "edits" in request ? changesFrom(request, stored, term.environment) : request;
    if ("error" in edited) return edited;
    const { changes } = edited;
    const config = withChanges(stored, changes);
    const isBrokers = resource.type === "broker";
    const affectsElr =
      switches.eligibleLeaderReplicas && MIN_ISR in changes && (isBrokers || config[MIN_ISR] !== stored[MIN_ISR]);
    if (affectsElr && isBrokers && (resource.name !== "" || changes[MIN_ISR] === null))
      return {
        error: "INVALID_CONFIG",
        message: `With eligible leader replicas, ${MIN_ISR} must be set for the cluster, and for no single broker.`,
      };
    if ("edits" in request && request.validateOnly) return SUCCESS;
    term.write(Object.keys(changes).length === 0 ? { type: "NoOp" } : { type: "Config", resource, config });
    if (affectsElr) this.clearEligibleLeaders(isBrokers ? undefined : resource.name);
    return SUCCESS;
  }

  /** Every controller and every registered broker must support the new levels, a fenced broker too. */
  updateFeatures(changes: ClusterLevels): ErrorName {
    const { term } = this;
    const { features, profile, switches } = term.environment;
    const levels = { ...features.levels, ...changes };
    const brokers = Array.from(term.image.brokers.values(), ({ supportedLevels }) => supportedLevels);
    const isSupported = [profile.supportedLevels, ...brokers, ...this.levelsOfOtherControllers()].every(
      (supported) => supported !== undefined && supports(supported, changes),
    );
    if (!isSupported || !isLegalChange(features.levels, levels, profile.release)) return "INVALID_UPDATE_VERSION";
    if (
      switches.emptyIsrKeepsElr &&
      changes[ELR_FEATURE] === 0 &&
      term.image.where(({ leader }) => leader === NO_BROKER).length > 0
    )
      return "INVALID_UPDATE_VERSION";
    if ((changes[ELR_FEATURE] ?? 0) > 0) this.storeMinIsrForCluster();
    term.write({ type: "FeatureLevel", levels });
    term.environment.context.probe("feature-level-uncommitted");
    return "NONE";
  }

  /**
   * A release from before KIP-919 goes by what it has heard from each, and passes one that it has not heard from.
   * A later one asks none of them while metadata.version is too old for their registrations.
   */
  private levelsOfOtherControllers(): (SupportedLevels | undefined)[] {
    const { image, environment } = this.term;
    const { switches, profile, voterIds, brokerId } = environment;
    const all = voterIds.filter((id) => id !== brokerId).map((id) => image.controllers.get(id)?.supportedLevels);
    if (switches.controllersRegister) return all;
    return profile.apiRanges.ControllerRegistration === undefined ? all.filter(Boolean) : [];
  }

  /** From then on the value in the controller's own file outranks every broker's. */
  private storeMinIsrForCluster(): void {
    const { term } = this;
    const { dynamicConfig } = term.environment;
    const store = (resource: ConfigResource, minIsr: number | null): void =>
      term.write({
        type: "Config",
        resource,
        config: withChanges(dynamicConfig.storedFor(resource), { [MIN_ISR]: minIsr }),
      });
    if (!(MIN_ISR in dynamicConfig.storedFor(CLUSTER_DEFAULT))) store(CLUSTER_DEFAULT, dynamicConfig.file[MIN_ISR]);
    for (const [name, stored] of dynamicConfig.brokers)
      if (name !== "" && MIN_ISR in stored) store({ type: "broker", name }, null);
  }

  /** A leaderless partition also forgets who led it last. */
  private clearEligibleLeaders(topic: string | undefined): void {
    const { term } = this;
    for (const each of term.image.where(({ partition }) => (topic ?? topicOf(partition)) === topicOf(partition))) {
      const { partition, elr: brokerIds = [], lastKnownLeader, partitionEpoch } = each;
      // With no leader nothing is committed, whatever min ISR is.
      if (each.leader === NO_BROKER && term.environment.switches.emptyIsrKeepsElr) continue;
      if (brokerIds.length === 0 && lastKnownLeader === NO_BROKER) continue;
      term.environment.context.probe("elr-cleared-by-config", partition);
      term.environment.context.emit({ kind: "eligible-leaders-forgotten", partition, brokerIds, cause: "min-isr" });
      term.write({ ...each, elr: [], lastKnownLeader: NO_BROKER, partitionEpoch: partitionEpoch + 1 });
    }
  }
}

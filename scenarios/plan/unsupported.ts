// Settings that would change a verdict, and that the model does not implement. To ignore one would
// be to answer for a cluster other than the user's, so the scenario is refused.

import { isAtLeast, type Release } from "../../model/config/releases.ts";

export const NO_MIGRATION = "migration from ZooKeeper to KRaft is not simulated";

export function unsupportedReason(key: string, value: string, release: Release): string | undefined {
  switch (key) {
    case "log.message.format.version":
    case "message.format.version": {
      const isOwn = value.startsWith(release) || `${value}.0` === release;
      const version = /^\d+(\.\d+)+/.exec(value.trim())?.[0] ?? "0";
      return isOwn || (isAtLeast(release, "0.11.0") && isAtLeast(version, "0.11"))
        ? undefined
        : `only the message format of Kafka ${release} is simulated`;
    }
    case "zookeeper.metadata.migration.enable":
      return /^\s*true\s*$/i.test(value) ? NO_MIGRATION : undefined;
    default:
      return undefined;
  }
}

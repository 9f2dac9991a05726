// Settings that would change a verdict, and that the model does not implement. To ignore one would
// be to answer for a cluster other than the user's, so the scenario is refused.

import type { Release } from "../../model/config/releases.ts";

export function unsupportedReason(key: string, value: string, release: Release): string | undefined {
  switch (key) {
    case "inter.broker.protocol.version":
    case "log.message.format.version":
    case "message.format.version":
      return value.startsWith(release) || `${value}.0` === release
        ? undefined
        : `only the release's own version (${release}) is simulated; turn switches off to get an older behaviour`;
    default:
      return undefined;
  }
}

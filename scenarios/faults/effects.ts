// What each kind of fault does to the hosts that it has been aimed at. Each returns its undoing.

import type { LinkRule } from "../../sim/link.ts";
import type { Network } from "../../sim/network.ts";
import type { Supervisor } from "../run/supervisor.ts";
import type { FaultSpec, NetworkFault, ProcessFault } from "../schema/scenario.ts";
import { bytesPerSecond, durationUs } from "../schema/units.ts";

export type Undo = () => void;

const DEFAULT_SLOWNESS = "100ms";

export function afflictProcess(kind: ProcessFault, spec: FaultSpec, node: Supervisor): Undo {
  const { host } = node;
  switch (kind) {
    case "stop":
      return node.stop();
    case "kill":
      return node.kill();
    case "power-loss":
      return node.cutPower(spec.loses ?? "some");
    case "wipe": {
      const undo = node.kill();
      host.disk.wipe();
      return undo;
    }
    case "pause":
      return host.process?.pause() ?? ((): void => undefined);
    case "slow-disk": {
      const extraUs = durationUs(spec.by ?? DEFAULT_SLOWNESS);
      host.disk.extraLatencyUs += extraUs;
      return () => {
        host.disk.extraLatencyUs -= extraUs;
      };
    }
  }
}

export function afflictPath(
  kind: NetworkFault,
  spec: FaultSpec,
  network: Network,
  target: Supervisor,
  other: Supervisor,
): Undo[] {
  if (kind === "disconnect") {
    network.disconnect(target.host, other.host);
    return [];
  }
  const rule = linkRule(kind, spec);
  const outbound = spec.direction === "inbound" ? [] : [network.link(target.host, other.host)];
  const inbound = spec.direction === "outbound" ? [] : [network.link(other.host, target.host)];
  return [...outbound, ...inbound].map((link) => link.add(rule));
}

function linkRule(
  kind: Exclude<NetworkFault, "disconnect">,
  { by, bandwidth, requests, responses }: FaultSpec,
): LinkRule {
  switch (kind) {
    case "partition":
      return { kind: "block" };
    case "slow-network":
      return {
        kind: "slow",
        extraLatencyUs: durationUs(by ?? (bandwidth === undefined ? DEFAULT_SLOWNESS : "0")),
        bytesPerSecond: bandwidth === undefined ? undefined : bytesPerSecond(bandwidth),
      };
    case "delay":
      return {
        kind: "hold",
        forUs: by === undefined ? undefined : durationUs(by),
        matches: (message: unknown, isRequest: boolean): boolean => {
          if (requests === undefined && responses === undefined) return isRequest;
          const chosen: readonly string[] = (isRequest ? requests : responses) ?? [];
          return chosen.includes((message as { api: string }).api);
        },
      };
  }
}

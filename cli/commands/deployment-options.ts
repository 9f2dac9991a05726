// Reads the flags that `audit` and `import` share.

import type { DeploymentOptions } from "../../audit/deployment/options.ts";
import { pairs } from "./flags.ts";

/** The numbers are still text. They are checked later, in either form. */
export interface DeploymentFlags extends Omit<DeploymentOptions, "env" | "profiles" | "nodeRacks"> {
  readonly env?: readonly string[];
  readonly profile?: readonly string[];
  readonly rack?: readonly string[];
}

export function deploymentOptionsOf({ env, profile, rack, ...flags }: DeploymentFlags): DeploymentOptions {
  return {
    ...flags,
    env: pairs("--env", env, { mayBeSecret: true }),
    profiles: profile?.flatMap((list) => list.split(",")),
    nodeRacks: pairs(
      "--rack",
      rack?.flatMap((list) => list.split(",")),
    ),
  };
}

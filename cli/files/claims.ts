// The claims that ship in the package.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { type Claim, readClaims } from "../../experiments/claim.ts";
import { PACKAGE_ROOT } from "./package-root.ts";

/** In the order in which they are reported. */
const CLAIM_FILES = [
  "acks",
  "replication",
  "elections",
  "storage",
  "throughput",
  "producers",
  "transactions",
  "consumers",
  "patterns",
];

let claims: readonly Claim[] | undefined;

export function listClaims(): readonly Claim[] {
  const read = (name: string): unknown =>
    parse(readFileSync(join(PACKAGE_ROOT, "experiments", "claims", `${name}.yaml`), "utf8"), { merge: true });
  claims ??= readClaims(read("shared"), CLAIM_FILES.map(read));
  return claims;
}

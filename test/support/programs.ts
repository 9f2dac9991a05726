import { spawnSync } from "node:child_process";

/** The path of a program that a test needs. Without it the test skips and says why, except in CI, where it fails. */
export function requireProgram(name, { skip }) {
  const path = spawnSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).stdout?.trim();
  if (path) return path;
  if (process.env.CI) throw new Error(`${name} is not installed, and CI may not skip this test`);
  skip(`needs ${name} on the PATH`);
}

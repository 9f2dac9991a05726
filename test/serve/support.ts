import { expect, onTestFinished } from "vitest";
import { workspace } from "../support/command.ts";

/** A failover that takes a second or two, where the defaults take ten. */
const QUICK = ["broker.session.timeout.ms=1500", "broker.heartbeat.interval.ms=200"].flatMap((pair) => ["--set", pair]);

export const eventually = (read) => expect.poll(read, { timeout: 90_000, interval: 25 });

export function servers() {
  const space = workspace();
  const serve = async (...args) => {
    const server = space.launch("serve", "--port", "0", "--json", ...QUICK, ...args);
    onTestFinished(() => void server.child.kill());
    await eventually(() => server.output.stdout + server.output.stderr).toMatch(/^}$/m);
    /** Types a line, and waits for what should follow. */
    const type = async (line, answer) => {
      const { length } = server.output.stderr;
      server.child.stdin.write(`${line}\n`);
      await eventually(() => server.output.stderr.slice(length)).toMatch(answer);
    };
    const killLeader = (partition) => type(`kill leader(${partition})`, /crashes/);
    return { ...server, ...JSON.parse(server.output.stdout), type, killLeader };
  };
  return { ...space, serve };
}

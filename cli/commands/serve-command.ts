import { clearLine, createInterface, cursorTo, type Interface } from "node:readline";
import { undecidedLines } from "../../report/undecided.ts";
import { printable } from "../../report/words/printable.ts";
import { portOf } from "../../services/live/loopback.ts";
import { answerTo } from "../../services/live/prompt.ts";
import { ServedCluster } from "../../services/live/served-cluster.ts";
import { CLIENT_HOST, isAboutOwnSettings, servedScenario } from "../../services/live/served-scenario.ts";
import { loadScenario } from "../files/load.ts";
import { overridesOf } from "./flags.ts";
import { failureOutcome, type Outcome } from "./outcome.ts";
import { type ServingFlags, servingOptions } from "./serving-options.ts";

export interface ServeFlags extends ServingFlags {
  readonly port: string;
  readonly prompt: boolean;
  readonly json?: boolean;
}

const SIGNALS = ["SIGINT", "SIGTERM"];

/** Reports its addresses once it listens, and goes on until it is told to stop. The end of its input does not stop it. */
export async function serveCommand(
  idOrFile: string | undefined,
  flags: ServeFlags,
  report: (outcome: Outcome) => void,
): Promise<void> {
  const overrides = overridesOf(flags);
  const scenario = servedScenario(idOrFile === undefined ? undefined : loadScenario(idOrFile, overrides), overrides);
  const output = flags.json ? process.stderr : process.stdout;
  const isTerminal = Boolean(process.stdin.isTTY && output.isTTY);
  let lines: Interface | undefined;
  let isStopped = false;

  const say = (text: string): void => {
    if (lines && isTerminal) {
      clearLine(output, 0);
      cursorTo(output, 0);
    }
    output.write(`${printable(text)}\n`);
    if (isTerminal) lines?.prompt(true);
  };
  const close = (): void => {
    isStopped = true;
    served.close();
    lines?.close();
    if (flags.prompt) process.stdin.destroy();
    for (const signal of SIGNALS) process.off(signal, stop);
  };
  const fail = (error: unknown): void => {
    if (process.exitCode) return;
    const { status, text } = failureOutcome(error);
    close();
    console.error(printable(text));
    process.exitCode = status;
  };
  /** The verdict is for a person to read, and leaves the exit status alone. */
  const stop = (): void => {
    if (isStopped) return;
    isStopped = true;
    lines?.close();
    if (flags.json || served.live.cluster.history.sends.count === 0) close();
    else
      served
        .lastVerdict()
        .then(({ text }) => say(`\n${text}`))
        .then(close, fail);
  };
  const served = new ServedCluster(scenario, {
    say,
    complain: say,
    fail,
    clientHost: CLIENT_HOST,
    ...servingOptions(flags),
  });
  const { plan } = served.live.cluster;
  await served.open(portOf(flags.port, plan.brokers.length));

  const brokers = plan.brokers
    .toSorted((left, right) => left.id - right.id)
    .map(({ id, name }) => [name, served.addressOf(id)]);
  const clients = [...plan.producers, ...plan.consumers].map(({ name }) => name);
  const notes = [
    "This mode is not deterministic, and keeps nothing: every record is gone when it stops.",
    ...(clients.length > 0
      ? [`The scenario's clients do not run. A real one stands for ${clients.join(" or ")} by having that client.id.`]
      : []),
    ...plan.notes.filter(isAboutOwnSettings),
    ...undecidedLines(plan.undecided),
  ];
  const heading = [
    `Kafka ${plan.release}, simulated. Bootstrap from ${served.addressOf()}`,
    ...brokers.map((pair) => `  ${pair.join("  ")}`),
    `Control it at ${served.controlUrl}`,
  ];
  const ending = flags.prompt ? "Type a fault, such as kill broker-1 for 10s, or help. Ctrl+C stops." : "Ctrl+C stops.";
  report({
    status: 0,
    json: {
      bootstrap: served.addressOf(),
      brokers: Object.fromEntries(brokers),
      control: served.controlUrl,
      release: plan.release,
      notes,
    },
    text: printable([...heading, "", ...notes, ending].join("\n")),
  });
  for (const signal of SIGNALS) process.on(signal, stop);
  // Nobody may be reading any more, which is no reason to stop serving.
  output.on("error", () => undefined);
  served.live.act();
  if (!flags.prompt) return;

  lines = createInterface({ input: process.stdin, output: isTerminal ? output : undefined, prompt: "> " });
  lines.on("SIGINT", stop).on("close", () => {
    lines = undefined;
  });
  const obey = async (line: string): Promise<void> => {
    if (isStopped) return;
    if (/^\s*(quit|exit)\s*$/i.test(line)) return stop();
    const answer = await answerTo(line, served.control);
    if (answer !== undefined) say(answer);
    if (isTerminal) lines?.prompt();
  };
  let turn = Promise.resolve();
  lines.on("line", (line) => {
    turn = turn.then(() => obey(line)).catch(fail);
  });
  if (isTerminal) lines.prompt();
}

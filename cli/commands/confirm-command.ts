import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { confirm } from "../../real/confirm.ts";
import { formatConfirmation } from "../../real/confirmation-text.ts";
import { RealRunError } from "../../real/jvm/errors.ts";
import { validated } from "../../scenarios/schema/schema.ts";
import { duration, wholeNumber } from "../../scenarios/schema/values.ts";
import { loadScenario, scenarioPath } from "../files/load.ts";
import { copyOutput, refuseIfUnwritable, refuseToOverwrite } from "../files/output-files.ts";
import { type OverrideFlags, overridesOf } from "./flags.ts";
import { type Outcome, statusOf } from "./outcome.ts";
import { StepProgress } from "./progress.ts";
import { untilSignalled } from "./signals.ts";

const MOST_TRIES = 100;
const MOST_STRETCH = 100;

export interface ConfirmFlags extends OverrideFlags {
  readonly tries?: string;
  readonly stretch?: string;
  readonly settle?: string;
  readonly log?: string;
}

export async function confirmCommand(idOrFile: string, flags: ConfirmFlags): Promise<Outcome> {
  const { log } = flags;
  const tries = validated(wholeNumber(1, MOST_TRIES).optional(), flags.tries, "--tries") ?? 1;
  const stretch = validated(wholeNumber(1, MOST_STRETCH).optional(), flags.stretch, "--stretch") ?? 1;
  const settle = validated(duration(1).optional(), flags.settle, "--settle");
  if (log !== undefined) refuseToOverwrite("--log", log, scenarioPath(idOrFile), "the scenario itself");
  const scenario = { ...loadScenario(idOrFile, overridesOf(flags)), ...(settle !== undefined && { settle }) };
  if (log !== undefined) refuseIfUnwritable(log);
  const progress = new StepProgress();
  return untilSignalled(async (signal) => {
    let suffix = "";
    let keptLog: string | undefined;
    const keepLog = (journal: string): void => {
      // The log of a run that was cut short does not replace an earlier one.
      if (log === undefined || (signal.aborted && existsSync(log + suffix))) return;
      copyOutput(log + suffix, journal);
      keptLog = resolve(log + suffix);
    };
    try {
      const confirmation = await confirm(scenario, {
        tries,
        stretch,
        onJournal: keepLog,
        signal,
        onNote: (note) => progress.say(`Note: ${note}`),
        onTry: (count) => {
          if (count > 1) suffix = `.${count}`;
          if (tries > 1) progress.say(`Try ${count} of at most ${tries}`);
        },
        onProgress: (step, status) => progress.show(step, status),
      });
      const { agrees, undecided } = confirmation;
      const { status, error } = statusOf(!agrees && undecided.length === 0, undecided);
      return { status, json: { ...confirmation, error }, text: formatConfirmation(scenario.title, confirmation) };
    } catch (error) {
      if (signal.aborted) return notRun("interrupted", "Interrupted. Kafka has been stopped, and its files removed.");
      if (!(error instanceof RealRunError)) throw error;
      if (error.reason !== "real-run") return notRun(error.reason, error.message);
      if (log === undefined) return notRun(error.reason, `${error.message}\nTo keep Kafka's logs, add --log <file>.`);
      return notRun(
        error.reason,
        keptLog === undefined ? error.message : `${error.message}\nKafka's logs are in ${keptLog}.`,
      );
    } finally {
      progress.stop();
    }
  });
}

function notRun(kind: string, message: string): Outcome {
  return { status: 3, json: { agrees: false, error: { kind, message } }, text: message };
}

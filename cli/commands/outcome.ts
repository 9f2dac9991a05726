import { SimulationError } from "../../report/result.ts";
import { undecidedText } from "../../report/undecided.ts";
import type { Undecided } from "../../scenarios/plan/review.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";

/** What a command has to say, in both its forms. */
export interface Outcome {
  /** 0: no anomaly beyond those expected. 1: some. 2: bad input. 3: the simulator failed or could not decide. */
  readonly status: 0 | 1 | 2 | 3;
  readonly json: unknown;
  readonly text: string;
}

/** The status of a command that judges, and the `error` that its JSON has with status 3. What was found outranks what is undecided. */
export function statusOf(
  hasFound: boolean,
  undecided: readonly Undecided[],
): Pick<Outcome, "status"> & { readonly error?: { readonly kind: "undecided"; readonly message: string } } {
  if (hasFound || undecided.length === 0) return { status: hasFound ? 1 : 0 };
  return { status: 3, error: { kind: "undecided", message: [...new Set(undecided.map(undecidedText))].join("\n") } };
}

export function failureOutcome(error: unknown): Outcome {
  if (error instanceof ScenarioError) {
    const { message, file, problems } = error;
    return { status: 2, json: { error: { kind: "bad-input", message, file, problems } }, text: message };
  }
  const kind = error instanceof SimulationError ? error.reason : "internal";
  const { message, cause = error } = error as Error;
  const advice = {
    "event-limit": 'Raise "maxEvents" in the scenario, or make it shorter.',
    memory: "Make the scenario smaller or shorter, or give Node more with NODE_OPTIONS=--max-old-space-size=<MB>.",
    "start-up": undefined,
    internal: `This is a bug in highwater, not a finding about Kafka. Please report it with the scenario.\n${(cause as Error).stack}`,
  }[kind];
  return {
    status: 3,
    json: { error: { kind, message } },
    text: advice === undefined ? message : `${message}\n${advice}`,
  };
}

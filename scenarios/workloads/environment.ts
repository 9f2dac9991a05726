import type { ClientEnvironment } from "../../model/client/environment.ts";
import type { Plugins } from "../../model/producer/plugins.ts";
import { uniform } from "../../sim/collections.ts";
import { type Task, wait } from "../../sim/task.ts";
import type { RunContext } from "../../spec/history/events.ts";

/** What an application's process is started with. */
export interface ApplicationEnvironment extends Omit<ClientEnvironment<never>, "context" | "config"> {
  readonly context: RunContext;
  readonly plugins: Plugins;
  /** The instant from which the scenario's times count. */
  readonly originUs: number;
  readonly firstDueUs: number;
  nextSendId(): number;
  /** Stands for the business id that a real record carries, which a resend or a worker passes on. */
  originOf(sendId: number): number;
}

/** Written out, not spread: see `uniform`. */
export function clientEnvironment<Config extends object>(
  { context, switches, apiRanges, codecs, isTimed, produced, bootstrapBrokers }: ApplicationEnvironment,
  config: Config,
): ClientEnvironment<Config> {
  return { context, config: uniform(config), switches, apiRanges, codecs, isTimed, produced, bootstrapBrokers };
}

/** Ends the process, as an exception that nothing catches does. */
export function* crash(context: RunContext, reason: string): Task<never> {
  return yield* wait<never>(() => context.exit(reason));
}

/** Ends one step of an application, so that a fault can fall between it and the next. */
export function endStep(context: RunContext): Task {
  return context.sleep(0);
}

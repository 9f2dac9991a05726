import type { ServicesRun } from "./services-run.ts";
import { SetUpError } from "./system/system.ts";

/** A run with no faults shows whether the system can be judged at all. One that tests nothing must not pass. */
export function refuseIdleRun({ cluster, monitor }: ServicesRun, countsEffects: boolean): void {
  const idle = cluster.plan.externalClients.find(({ name }) => !monitor.connected.has(name));
  if (idle !== undefined)
    throw new SetUpError(
      `${idle.name} never connected to Kafka. It may be waiting for something outside the simulation, such as a dynamic import.`,
    );
  if (monitor.handOvers.length === 0 && monitor.writers.size === 0)
    throw new SetUpError(
      "No service sent a record or was given one. Add a producer to the scenario, or subscribe with fromBeginning.",
    );
  const groups = [...monitor.groups];
  const [barren] = groups.find(([, { owesEffects, destination }]) => owesEffects && destination === undefined) ?? [];
  if (barren !== undefined)
    throw new SetUpError(
      `No record of group ${barren} took effect: none was added to a database's effects, or sent to another topic with the same recordId. If that is as it should be, give its service onlyReads: true.`,
    );
  if (countsEffects && !groups.some(([, { destination }]) => destination === "plain"))
    throw new SetUpError("No record took effect in a database. Do the services call what database() returned?");
}

// A confirmation as a person reads it: the verdict, and then each side's anomalies and story.

import { MODE_NAMES } from "../model/config/releases.ts";
import { blame } from "../report/anomaly.ts";
import { recordsText, storyLines } from "../report/text.ts";
import { undecidedLines } from "../report/undecided.ts";
import { counted, indented, joinSections, listed, section } from "../report/words/phrases.ts";
import { printable } from "../report/words/printable.ts";
import type { AnomalyKind } from "../spec/detect/instances.ts";
import type { Account, Confirmation } from "./confirm.ts";

const kindsText = (kinds: readonly AnomalyKind[]): string => (kinds.length === 0 ? "no anomaly" : listed(kinds));

export function formatConfirmation(title: string | undefined, confirmation: Confirmation): string {
  const { version, mode, seed, tries, differences, notes, simulatedRun, realRun } = confirmation;
  // Some known flaws are told by events that only the model shows, so a real instance that matches none may still be one.
  const anomalies = realRun.anomalies.map((anomaly) => ({ ...anomaly, unattributedCount: 0 }));
  const sections = [
    title === undefined ? [] : [title],
    [...verdictLines(confirmation), ...indented(rulingLines(confirmation))],
    section(`On Apache Kafka ${version}, with ${MODE_NAMES[mode]}`, accountLines({ ...realRun, anomalies })),
    section(`In the simulator, with seed ${seed}`, accountLines(simulatedRun)),
    section("Tries", tries.length < 2 ? [] : tries.map((kinds, index) => `${index + 1}: ${kindsText(kinds)}`)),
    section("Notes", [...differences, ...notes]),
  ];
  return printable(joinSections(sections));
}

function verdictLines({ agrees, undecided, simulated, real, tries }: Confirmation): string[] {
  if (agrees && real.length > 0) return [`Confirmed: real Kafka shows ${listed(real)}, as the simulator does.`];
  if (agrees)
    return [`They agree: no anomaly in the simulator, and none in ${counted(tries.length, "run")} of real Kafka.`];
  const sides = `real Kafka shows ${kindsText(real)}, and the simulator ${kindsText(simulated)}`;
  if (undecided.length > 0)
    return [
      `Undecided: ${simulated.length === 0 ? "neither shows an anomaly" : sides}, but not all could be examined.`,
    ];
  const isMissing = simulated.some((kind) => !real.includes(kind));
  return [
    `They differ: ${sides}.`,
    ...(isMissing && tries.length === 1
      ? ["  A race may need more --tries, and a scenario with quick restarts or answers a larger --stretch."]
      : []),
  ];
}

/** The same kind of anomaly can have another cause, so that a broken promise is not confirmed by it. */
function rulingLines({ simulatedRun, realRun }: Confirmation): string[] {
  return realRun.anomalies.flatMap(({ kind, promised, count, undecidedCount }) => {
    if (undecidedCount === count)
      return `But whether the ${kind} breaks a promise on real Kafka is undecided: see below.`;
    if (simulatedRun.anomalies.find((each) => each.kind === kind)?.promised !== !promised) return [];
    return `But the ${kind} is found to break a promise only ${promised ? "on real Kafka" : "in the simulator"}, so its causes may differ.`;
  });
}

function accountLines({ records, anomalies, undecided, story }: Account): string[] {
  return [
    recordsText(records),
    ...anomalies.flatMap((anomaly) => [`${anomaly.kind}: ${anomaly.summary}.`, ...indented([blame(anomaly)])]),
    ...undecidedLines(undecided),
    ...section("What happened", storyLines(story)),
  ];
}

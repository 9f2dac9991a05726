import { type CatalogueEntry, listCatalogue } from "../files/load.ts";
import type { Outcome } from "./outcome.ts";

export function listCommand(): Outcome {
  const entries = listCatalogue();
  const text = entries.map((entry) => `${entry.id}\n  ${entry.title}\n  ${facts(entry)}`).join("\n\n");
  return { status: 0, json: entries, text: `${text}\n\nReplay one with: highwater run <id>` };
}

function facts({ release, expect, fixedIn, safeConfig }: CatalogueEntry): string {
  const settings = Object.entries(safeConfig ?? {}).map(([key, value]) => `${key}=${value}`);
  const cure = fixedIn
    ? `; fixed in ${fixedIn}`
    : settings.length > 0
      ? `; by design, avoided by ${settings.join(", ")}`
      : "";
  return `${expect[0] ?? "no anomaly"} on ${release}${cure}`;
}

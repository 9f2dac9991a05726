import { type CatalogueEntry, listCatalogue } from "../files/load.ts";
import type { Outcome } from "./outcome.ts";

export function listCommand(): Outcome {
  const entries = listCatalogue();
  const text = entries.map((entry) => `${entry.id}\n  ${entry.title}\n  ${facts(entry)}`).join("\n\n");
  return { status: 0, json: entries, text: `${text}\n\nReplay one with: highwater run <id>` };
}

function facts({ release, expect, category, categoryText, fixedIn, safeConfig }: CatalogueEntry): string {
  const settings = Object.entries(safeConfig ?? {}).map(([key, value]) => `${key}=${value}`);
  return [
    `${expect[0] ?? "no anomaly"} on ${release}`,
    categoryText,
    fixedIn && `${category === "by-design" ? "not with the defaults from" : "fixed in"} ${fixedIn}`,
    settings.length > 0 && `avoided by ${settings.join(", ")}`,
  ]
    .filter(Boolean)
    .join("; ");
}

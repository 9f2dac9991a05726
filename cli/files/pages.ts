// The pages that commands write, each a built template with its data put in.

import { readFileSync } from "node:fs";

function filled(template: string, slot: string, content: string): string {
  return readFileSync(new URL(`../../viz/${template}.html`, import.meta.url), "utf8").replace(
    `>${slot}<`,
    () => `>${content}<`,
  );
}

/** Takes an encoded recording, which is Base64. */
export function timelinePage(recording: string): string {
  return filled("report", "RECORDING", recording);
}

/** No text in the data can end the element that holds it. */
export function dataPage(template: "sweep" | "audit", data: object): string {
  return filled(template, "DATA", JSON.stringify(data).replaceAll("<", "\\u003c"));
}

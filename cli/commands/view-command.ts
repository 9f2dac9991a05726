import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import open from "open";
import sirv from "sirv";
import { parseScenario } from "../../scenarios/parse.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { LOOPBACK, listen, portOf } from "../../services/live/loopback.ts";
import { fragmentOf } from "../../viz/playground/link.ts";
import { attemptFile, loadSource } from "../files/load.ts";
import { copyOutput } from "../files/output-files.ts";
import type { Outcome } from "./outcome.ts";

const SITE = fileURLToPath(new URL("../../viz/site", import.meta.url));

export interface ViewFlags {
  readonly port: string;
  readonly out?: string;
  readonly open: boolean;
  readonly json?: boolean;
}

/** The server goes on after this returns, until the process is ended. */
export async function viewCommand(idOrFile: string | undefined, flags: ViewFlags): Promise<Outcome> {
  const fragment = idOrFile === undefined ? "" : await fragmentOf([checkedText(idOrFile)]);
  if (flags.out !== undefined) {
    const url = pathToFileURL(writeSite(flags.out)).href + fragment;
    return { status: 0, json: { url }, text: `The site is one file, which any web server can host:\n  ${url}` };
  }
  const port = await listen(createServer(sirv(SITE, { etag: true, dev: true })), portOf(flags.port));
  const url = `http://${LOOPBACK}:${port}/${fragment}`;
  // With no browser to open, the address below is all that is needed.
  if (flags.open && !flags.json) await open(url).catch(() => undefined);
  return { status: 0, json: { url }, text: `The playground is at\n  ${url}\nPress Ctrl+C to stop.` };
}

function checkedText(idOrFile: string): string {
  const { file, text } = loadSource(idOrFile);
  parseScenario(text, { file });
  return text;
}

function writeSite(folder: string): string {
  const file = join(folder, "index.html");
  attemptFile(folder, () => {
    if (existsSync(file) && !readFileSync(file, "utf8").includes("<!-- Made by highwater"))
      throw new ScenarioError(
        [{ path: ["--out"], message: "this is not highwater's, and would be overwritten" }],
        file,
      );
    mkdirSync(folder, { recursive: true });
    copyOutput(file, join(SITE, "index.html"));
  });
  return resolve(file);
}

import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import open from "open";
import sirv from "sirv";
import { ScenarioError } from "../scenarios/schema/errors.ts";
import { parseScenario } from "../scenarios/schema/parse.ts";
import { fragmentOf } from "../viz/playground/link.ts";
import { attemptFile, loadSource } from "./load.ts";
import type { Outcome } from "./outcome.ts";

const SITE = fileURLToPath(new URL("../viz/site", import.meta.url));
const LOOPBACK = "127.0.0.1";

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
  const url = `http://${LOOPBACK}:${await listen(flags.port)}/${fragment}`;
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
    copyFileSync(join(SITE, "index.html"), file);
  });
  return resolve(file);
}

async function listen(port: string): Promise<number> {
  const refusal = (message: string): ScenarioError => new ScenarioError([{ path: ["--port"], message }]);
  if (!/^\d+$/.test(port) || Number(port) > 65_535)
    throw refusal(`must be from 0 to 65535, not ${JSON.stringify(port)}`);
  const server = createServer(sirv(SITE, { etag: true, dev: true })).listen(Number(port), LOOPBACK);
  await once(server, "listening").catch(({ code, message }: NodeJS.ErrnoException) => {
    throw refusal(code === "EADDRINUSE" ? `${port} is in use. Give another, or 0 for any that is free` : message);
  });
  return (server.address() as AddressInfo).port;
}

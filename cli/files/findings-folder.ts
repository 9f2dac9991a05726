import { createHash } from "node:crypto";
import { accessSync, constants, existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import type { Scenario } from "../../scenarios/schema/scenario.ts";
import { scenarioText } from "../../search/finding.ts";
import { attemptFile } from "./load.ts";
import { writeOutput } from "./output-files.ts";

/** Where findings are saved. It is checked before the search, and made only when there is something to put in it. */
export class FindingsFolder {
  constructor(private readonly path: string) {
    let existing = resolve(path);
    while (!existsSync(existing)) existing = dirname(existing);
    if (!statSync(existing).isDirectory())
      throw new ScenarioError([{ path: ["--out"], message: "must be a folder" }], path);
    attemptFile(path, () => accessSync(existing, constants.W_OK));
  }

  save(label: string, scenario: Scenario): string {
    return this.saveText(label, "yaml", scenarioText(scenario));
  }

  /** A file is named for its content. One of that name that has since been edited is left alone. */
  saveText(label: string, extension: string, text: string): string {
    const stem = join(this.path, `${label}-${createHash("sha256").update(text).digest("hex").slice(0, 8)}`);
    return attemptFile(this.path, () => {
      mkdirSync(this.path, { recursive: true });
      let file = `${stem}.${extension}`;
      for (let copy = 2; existsSync(file) && readFileSync(file, "utf8") !== text; copy++)
        file = `${stem}-${copy}.${extension}`;
      writeOutput(file, text);
      return file;
    });
  }
}

export type Path = readonly (string | number)[];

export interface Problem {
  /** Where in the scenario, such as `["producers", "shop", "config", "acks"]`. */
  readonly path: Path;
  readonly message: string;
  readonly line?: number | undefined;
}

const MAX_PROBLEMS_SHOWN = 10;

/** The scenario cannot be run as written. The message has one line for each problem. */
export class ScenarioError extends Error {
  override readonly name = "ScenarioError";

  constructor(
    readonly problems: readonly Problem[],
    readonly file?: string,
  ) {
    const lines = problems.slice(0, MAX_PROBLEMS_SHOWN).map(({ path, message, line }) => {
      const place = [file, line].filter((part) => part !== undefined).join(":");
      return [place, pathText(path), message].filter(Boolean).join(": ");
    });
    const hidden = problems.length - lines.length;
    super([...lines, ...(hidden > 0 ? [`and ${hidden} more`] : [])].join("\n"));
  }
}

export function pathText(path: Path): string {
  return path.map((step, index) => (typeof step === "number" ? `[${step}]` : index === 0 ? step : `.${step}`)).join("");
}

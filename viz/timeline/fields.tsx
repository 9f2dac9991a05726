// Form controls that several bars share.

import type { JSX } from "preact";
import { groupBy } from "../../sim/collections.ts";

interface ChoiceProps<Value extends string> {
  readonly label: string;
  readonly value: Value;
  /** Each value with its text. */
  readonly options: readonly (readonly [Value, string])[];
  /** The heading under which a value is listed, if any. */
  readonly groupOf?: ((value: Value) => string | undefined) | undefined;
  readonly onChoice: (value: Value) => void;
}

export function Choice<Value extends string>({
  label,
  value,
  options,
  groupOf,
  onChoice,
}: ChoiceProps<Value>): JSX.Element {
  const items = (own: typeof options): JSX.Element[] => own.map(([each, text]) => <option value={each}>{text}</option>);
  return (
    <label>
      {label}{" "}
      <select aria-label={label} value={value} onChange={({ currentTarget }) => onChoice(currentTarget.value as Value)}>
        {Array.from(
          groupBy(options, ([each]) => groupOf?.(each)),
          ([heading, own]) => (heading === undefined ? items(own) : <optgroup label={heading}>{items(own)}</optgroup>),
        )}
      </select>
    </label>
  );
}

export function named<Value extends string>(values: readonly Value[]): [Value, string][] {
  return values.map((value) => [value, value]);
}

export function download(name: string, type: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** A name for a file, from a title. */
export function fileStem(title: string | undefined): string {
  return (title?.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["scenario"]).slice(0, 8).join("-").slice(0, 60);
}

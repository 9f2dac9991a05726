// Form controls that several bars share.

import type { JSX } from "preact";

interface ChoiceProps<Value extends string> {
  readonly label: string;
  readonly value: Value;
  /** Each value with its text. */
  readonly options: readonly (readonly [Value, string])[];
  readonly onChoice: (value: Value) => void;
}

export function Choice<Value extends string>({ label, value, options, onChoice }: ChoiceProps<Value>): JSX.Element {
  return (
    <label>
      {label}{" "}
      <select aria-label={label} value={value} onChange={({ currentTarget }) => onChoice(currentTarget.value as Value)}>
        {options.map(([each, text]) => (
          <option value={each}>{text}</option>
        ))}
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

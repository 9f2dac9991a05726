import { useLayoutEffect } from "preact/hooks";

export interface Command {
  readonly label: string;
  /** As in `KeyboardEvent.key`. An arrow may have `Shift+` before it. The first is the one shown. */
  readonly keys: readonly string[];
  readonly act: () => void;
}

const KEY_NAMES: Readonly<Record<string, string>> = { " ": "Space", ArrowLeft: "←", ArrowRight: "→" };

export function keyName({ keys: [key = ""] }: Command): string {
  return key.replace(/ |Arrow\w+/, (name) => KEY_NAMES[name] ?? name);
}

/** The keys work anywhere on the page, except where the element in focus has its own use for them. */
export function useKeys(commands: readonly Command[]): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      const target = event.target as Element;
      const isTaken = target.closest(
        event.key === " "
          ? "button, summary, input:not([type=range]), select, [contenteditable]"
          : "input:not([type=range], [type=checkbox]), select, [contenteditable]",
      );
      if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
      const key = event.shiftKey && event.key.startsWith("Arrow") ? `Shift+${event.key}` : event.key;
      const command = commands.find(({ keys }) => keys.includes(key));
      if (command === undefined) return;
      event.preventDefault();
      command.act();
    };
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  });
}

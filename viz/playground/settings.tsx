// The controls that change a scenario: its seed, release and config, and a fault at the cursor.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { MODE_NAMES, modesOf, RELEASES } from "../../model/config/releases.ts";
import { BROKER_SETTINGS, CONSUMER_SETTINGS, PRODUCER_SETTINGS, TOPIC_SETTINGS } from "../../model/config/settings.ts";
import { clock } from "../../report/words/phrases.ts";
import type { Overrides } from "../../scenarios/schema/overrides.ts";
import type { FaultSpec, Scenario } from "../../scenarios/schema/scenario.ts";
import { nodesOf } from "../lanes/node-lanes.ts";
import { isBroker, type Run } from "../run/run.ts";
import { Choice, named } from "../timeline/fields.tsx";
import { modeOf, onRelease } from "./releases.ts";

const KEYS = [
  ...new Set([PRODUCER_SETTINGS, TOPIC_SETTINGS, CONSUMER_SETTINGS, BROKER_SETTINGS].flatMap(Object.keys)),
].sort();

interface SettingsProps {
  /** Undefined while the text has an error. */
  readonly scenario: Scenario | undefined;
  readonly onOverrides: (overrides: Overrides) => void;
}

export function Settings({ scenario, onOverrides }: SettingsProps): JSX.Element {
  const onSubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    onOverrides({ settings: { [String(form.get("key")).trim()]: String(form.get("value")).trim() } });
  };
  return (
    <fieldset class="controls" aria-label="Settings" disabled={scenario === undefined}>
      <Choice
        label="Release"
        value={scenario?.release ?? RELEASES[0]}
        options={scenario ? named(RELEASES.toReversed()) : [[RELEASES[0], "–"]]}
        groupOf={
          scenario &&
          ((release) =>
            modesOf(release)
              .map((mode) => MODE_NAMES[mode])
              .join(" or "))
        }
        onChoice={(release) => scenario && onOverrides(onRelease(scenario, release))}
      />
      {scenario && modesOf(scenario.release).length > 1 && (
        <Choice
          label="Mode"
          value={modeOf(scenario)}
          options={modesOf(scenario.release).map((mode) => [mode, MODE_NAMES[mode]])}
          onChoice={(mode) => onOverrides({ mode })}
        />
      )}
      <label>
        Seed{" "}
        <input
          type="number"
          min="0"
          required
          value={scenario ? (scenario.seed ?? 1) : ""}
          onChange={({ currentTarget }) => onOverrides({ seed: currentTarget.valueAsNumber })}
        />
      </label>
      <form class="controls" onSubmit={onSubmit}>
        <label>
          Config <input name="key" list="kafka-keys" required placeholder="acks" size={18} autocapitalize="off" />
        </label>
        <input name="value" aria-label="Value" required placeholder="all" size={6} autocapitalize="off" />
        <button type="submit">Set</button>
        <datalist id="kafka-keys">
          {KEYS.map((key) => (
            <option value={key} />
          ))}
        </datalist>
      </form>
    </fieldset>
  );
}

const LENGTHS = ["1s", "5s", "10s", "30s", "good"] as const;

interface FaultProps {
  readonly run: Run;
  readonly timeUs: number;
  /** The run's letter, where there are two. */
  readonly side: string | undefined;
  readonly isReady: boolean;
  readonly onFault: (fault: FaultSpec) => void;
}

export function FaultControls({ run, timeUs, side, isReady, onFault }: FaultProps): JSX.Element {
  const nodes = nodesOf(run);
  const [chosen, setNode] = useState("");
  const [length, setLength] = useState<(typeof LENGTHS)[number]>("30s");
  const node = nodes.includes(chosen) ? chosen : (nodes.find(isBroker) ?? "");
  const target = node === "zookeeper" ? "metadata" : node;
  const button = (label: string, fault: FaultSpec): JSX.Element => (
    <button type="button" onClick={() => onFault({ ...fault, target, ...(length === "good" ? {} : { for: length }) })}>
      {label}
    </button>
  );
  return (
    <fieldset class="controls faults" aria-label="A fault at the cursor" disabled={!isReady}>
      <b>
        What if, {side && `in ${side} `}at {clock(timeUs)}…
      </b>
      <Choice label="Node" value={node} options={named(nodes)} onChoice={setNode} />
      <Choice label="For" value={length} options={named(LENGTHS)} onChoice={setLength} />
      <span class="joined">
        {button("Kill it", { do: "kill" })}
        {button("Pause it", { do: "pause" })}
        {button("Cut it off", { do: "partition" })}
      </span>
    </fieldset>
  );
}

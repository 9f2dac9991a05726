// The story, the chosen record's life, and the causes of the event at the cursor: three lists of moments to jump to.

import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { clock } from "../../report/words/phrases.ts";
import { causesOf, faultsInForce } from "../run/causes.ts";
import type { Life } from "../run/life.ts";
import type { Run } from "../run/run.ts";
import { duration, sentenceOf } from "../run/sentences.ts";
import type { Pin } from "../run/story.ts";
import type { Tab } from "./view.ts";

const CAUSES_AT_A_TIME = 12;
const MAX_STAGES = 200;
const TABS: Readonly<Record<Tab, string>> = { story: "Story", record: "Record", causes: "Causes" };

interface Props {
  readonly run: Run;
  readonly tab: Tab;
  readonly pins: readonly Pin[];
  readonly life: Life | undefined;
  /** The event at the cursor. */
  readonly row: number;
  readonly showsZooKeeper: boolean;
  readonly onTab: (tab: Tab) => void;
  readonly onRow: (row: number) => void;
  readonly onRecord: (sendId: number | undefined) => void;
}

export function Inspector(props: Props): JSX.Element {
  const { run, tab, pins, row, onTab } = props;
  return (
    <div class="inspector card">
      <div class="tabs">
        {Object.entries(TABS).map(([name, label]) => (
          <button type="button" aria-pressed={tab === name} onClick={() => onTab(name as Tab)}>
            {label}
          </button>
        ))}
      </div>
      {tab === "story" && (
        <>
          {pins.length === 0 && <p class="quiet">This run has no story. Step through the run, or click a record.</p>}
          <ol class="moments story">
            {pins.map((pin, index) => (
              <Moment {...props} at={pin.row} badge={index + 1} isAlarming={pin.isVerdict}>
                {pin.text}
              </Moment>
            ))}
          </ol>
          {run.recording.verdict?.notes.map((note) => (
            <p class="quiet">{note}</p>
          ))}
        </>
      )}
      {tab === "record" && <RecordLife {...props} />}
      {tab === "causes" && <Causes key={row} {...props} />}
    </div>
  );
}

interface MomentProps extends Props {
  readonly at: number;
  readonly badge?: number;
  readonly label?: string;
  readonly isAlarming?: boolean;
  readonly children: ComponentChildren;
}

function Moment({ run, row, onRow, at, badge, label, isAlarming, children }: MomentProps): JSX.Element {
  return (
    <li class={isAlarming ? "alarming" : undefined}>
      <button type="button" aria-current={at === row ? "step" : undefined} onClick={() => onRow(at)}>
        {badge !== undefined && <span class="badge">{badge}</span>}
        <span>
          <time>{clock(run.timeOf(at))}</time> {label && <b>{label}</b>} {children}
        </span>
      </button>
    </li>
  );
}

function RecordLife(props: Props): JSX.Element {
  const { run, life, onRecord } = props;
  const last = run.sendRows.length - 1;
  const onSubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    const text = new FormData(event.currentTarget as HTMLFormElement).get("record");
    onRecord(text === "" ? undefined : Number(text));
  };
  return (
    <>
      <form class="controls" onSubmit={onSubmit}>
        <label>
          Record #{" "}
          <input
            key={life?.recordId}
            name="record"
            type="number"
            min="0"
            max={last}
            defaultValue={String(life?.recordId ?? "")}
          />
        </label>
        <button type="submit">Follow</button>
        {life?.anomaly && <strong class="chip bad">{life.anomaly}</strong>}
      </form>
      {life === undefined && <p class="quiet">Click a cell in a log, or give a record's number.</p>}
      <ol class="moments life">
        {life?.stages.slice(0, MAX_STAGES).map(({ row, name, text }) => (
          <Moment {...props} at={row} label={name} isAlarming={["truncated", "lost", "failed"].includes(name)}>
            {text}
          </Moment>
        ))}
      </ol>
      {life && life.stages.length > MAX_STAGES && <p class="quiet">And {life.stages.length - MAX_STAGES} more.</p>}
    </>
  );
}

function Causes(props: Props): JSX.Element {
  const { run, row } = props;
  const [limit, setLimit] = useState(CAUSES_AT_A_TIME);
  const causes = causesOf(run, row, limit + 1, props.showsZooKeeper);
  const faults = useMemo(() => faultsInForce(run, row), [run, row]);
  return (
    <>
      <ol class="moments causes">
        <Moment {...props} at={row}>
          {sentenceOf(run, row)}
        </Moment>
        {causes.slice(0, limit).map(({ row: at, waitUs }) => (
          <Moment {...props} at={at} label={waitUs > 0 ? `↑ ${duration(waitUs)} after` : "↑ because"}>
            {sentenceOf(run, at)}
          </Moment>
        ))}
      </ol>
      {causes.length === 0 && <p class="quiet">The trace has no earlier cause for this.</p>}
      {causes.length > limit && (
        <button type="button" onClick={() => setLimit(limit + CAUSES_AT_A_TIME)}>
          Earlier causes
        </button>
      )}
      {faults.length > 0 && <p class="quiet">Faults in force:</p>}
      <ol class="moments">
        {faults.map(({ startRow }) => (
          <Moment {...props} at={startRow}>
            {sentenceOf(run, startRow)}
          </Moment>
        ))}
      </ol>
    </>
  );
}

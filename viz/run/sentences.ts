// One sentence for any row, and a few words to put beside its pin.

import { brokerHost } from "../../model/protocol/names.ts";
import { counted, isrText, offsetRange } from "../../report/words/phrases.ts";
import { MS, SECOND } from "../../sim/time.ts";
import { Kind, Marker, NONE } from "../recording/rows.ts";
import type { Run } from "./run.ts";

export function clock(timeUs: number): string {
  return `${(timeUs / SECOND).toFixed(3)} s`;
}

export function duration(spanUs: number): string {
  return spanUs < SECOND ? `${Number((spanUs / MS).toPrecision(3))} ms` : `${Number((spanUs / SECOND).toFixed(1))} s`;
}

/** The number by which stories know a record: a resend has that of the first send. */
export function recordIdOf(run: Run, sendId: number): number {
  const row = run.sendRows[sendId] ?? NONE;
  const sourceId = run.cell("offset", row);
  return sourceId >= 0 && run.cell("node", run.sendRows[sourceId] ?? NONE) === run.cell("node", row)
    ? sourceId
    : sendId;
}

/** What a log holds: a record, a marker, or something that a coordinator wrote. */
export function entryText(run: Run, value: number): string {
  if (value === Marker.Commit) return "a commit marker";
  if (value === Marker.Abort) return "an abort marker";
  return value === NONE ? "a coordinator's record" : `record #${recordIdOf(run, value)}`;
}

const TRANSACTION_STEPS: Readonly<Record<string, string>> = {
  begin: "begins a transaction",
  "offsets-sent": "adds its consumer's offsets to the transaction",
  commit: "asks to commit the transaction",
  abort: "asks to abort the transaction",
  committed: "hears that its transaction is committed",
  aborted: "hears that its transaction is aborted",
};

export function sentenceOf(run: Run, row: number): string {
  const [node, peer, partition, name, error] = (["node", "peer", "partition", "name", "error"] as const).map((column) =>
    run.text(column, row),
  ) as [string, string, string, string, string];
  const offset = run.cell("offset", row);
  const record = entryText(run, run.cell("value", row));
  const place = `offset ${offset} of ${partition}`;
  switch (run.cell("kind", row)) {
    case Kind.Request:
    case Kind.Response:
      return messageSentence(run, row);
    case Kind.Disconnect:
      return `${node} finds its connection to ${peer} closed`;
    case Kind.Send:
      if (partition !== "") return `${node} sends ${record} to see whether ${partition} takes writes again`;
      if (offset === NONE) return `${node} sends ${record} to ${name}`;
      return record === entryText(run, offset)
        ? `${node} sends ${record} again, after its restart`
        : `${node} processes ${entryText(run, offset)}, and sends ${record} to ${name}`;
    case Kind.Result:
      if (error !== "") return `${node} reports ${record} as failed, with ${error}`;
      return offset < 0
        ? `${node} reports ${record} as sent, with no offset from a broker`
        : `${node} gets the acknowledgement of ${record}, at ${place}`;
    case Kind.Retry:
      return `${node} gets ${error} for ${record}, and will send it again`;
    case Kind.Append:
      return `${node} appends ${record} at ${place}, in epoch ${run.cell("epoch", row)}`;
    case Kind.Replicate:
      return `${node} replicates ${record}, at ${place}`;
    case Kind.Read:
      return `${node} reads ${record} at ${place}`;
    case Kind.Store:
      return `${peer} stores ${record} of ${partition} in the database`;
    case Kind.Compact:
      return `the cleaner on ${node} removes ${record} from ${partition}`;
    case Kind.HighWatermark:
      return `the high watermark of ${partition} on ${node} moves to ${offset}`;
    case Kind.Flush:
      return `${node} has ${partition} flushed to disk below offset ${offset}`;
    case Kind.Commit:
      return `group ${peer} commits ${place}`;
    case Kind.EndOffset:
      return `${peer} tells ${node} that ${partition} ends at offset ${offset}`;
    case Kind.Transaction:
      return `${node} ${TRANSACTION_STEPS[name]}`;
    case Kind.TransactionState:
      return `${node} records the transaction of ${peer} as ${name}, in producer epoch ${run.cell("epoch", row)}`;
    case Kind.Chore:
      if (name === "metadata-applied") return `${node} acts on the metadata log up to offset ${offset}`;
      return name === "segment-roll"
        ? `${node} starts a new segment of ${partition}`
        : `${node} writes its high watermarks to its checkpoint file`;
    case Kind.Told:
      return `${node} is told that ${partition} has ${leaderText(run.cell("value", row))}${name === isrText([]) ? "" : ` and ISR ${name}`}`;
    case Kind.OwnIsr:
      return `${node} takes the ISR of ${partition} to be ${name}`;
    default:
      return run.milestoneAt(row)?.text ?? "";
  }
}

function leaderText(leader: number): string {
  return leader < 0 ? "no leader" : `leader ${brokerHost(leader)}`;
}

function messageSentence(run: Run, row: number): string {
  const isRequest = run.cell("kind", row) === Kind.Request;
  const [api, ...operation] = run.text("name", row).split(" ");
  const [partition, error] = [run.text("partition", row), run.text("error", row)];
  const [offset, count, epoch] = [run.cell("offset", row), run.cell("value", row), run.cell("epoch", row)];
  const offsetName = api === "Fetch" ? (isRequest ? "from offset" : "high watermark") : "offset";
  const details = error
    ? [partition, error]
    : [
        partition,
        count >= 0 && counted(count, "record"),
        epoch >= 0 && `epoch ${epoch}`,
        offset >= 0 && `${offsetName} ${offset}`,
      ];
  const what = api === "ZkWatch" ? "a watch's notice" : `the ${api} ${isRequest ? "request" : "response"}`;
  const spanUs = run.cell("spanUs", row);
  const content = [operation.join(" "), ...details].filter(Boolean).join(", ");
  const delay = spanUs > 50 * MS ? `, sent ${duration(spanUs)} ago` : "";
  return `${run.text("node", row)} gets ${what} from ${run.text("peer", row)}${content && ` (${content})`}${delay}`;
}

const FAULT_TAGS: Readonly<Record<string, string>> = {
  stop: "shuts down",
  kill: "crashes",
  "power-loss": "loses power",
  wipe: "loses its disk",
  pause: "pauses",
  partition: "cut off",
  delay: "messages held",
  disconnect: "disconnected",
};

const EVENT_TAGS: Readonly<Record<string, string>> = {
  "session-expired": "session expires",
  "controller-elected": "new controller",
  "unclean-shutdown": "not eligible",
  "control-refused": "refuses",
  "isr-update-failed": "ISR change fails",
  "member-removed": "member removed",
  "poll-timeout": "polls too late",
  "logs-loaded": "recovers its log",
  "log-start": "retention",
  "transaction-state": "aborts",
  "become-leader": "leads",
  "become-follower": "follows",
  "rebalance-start": "rebalance",
};

export function tagOf(run: Run, row: number): string {
  const value = run.cell("value", row);
  const record = value < 0 ? "marker" : `#${recordIdOf(run, value)}`;
  const offset = run.cell("offset", row);
  const tags: Readonly<Record<number, string>> = {
    [Kind.Send]: offset === NONE || recordIdOf(run, value) === offset ? `sends ${record}` : `processes #${offset}`,
    [Kind.Result]: run.text("error", row) ? `${record} fails` : `${record} acknowledged`,
    [Kind.Retry]: `retries ${record}`,
    [Kind.Append]: `appends ${record}`,
    [Kind.Replicate]: `copies ${record}`,
    [Kind.Read]: `reads ${record}`,
    [Kind.Store]: `stores ${record}`,
    [Kind.HighWatermark]: `HW ${offset}`,
    [Kind.Commit]: `commits ${offset}`,
    [Kind.EndOffset]: `end offset ${offset}`,
    [Kind.Transaction]: run.text("name", row).replace(/^(commit|abort|begin)$/, "$1s"),
  };
  const event = run.milestoneAt(row)?.event;
  if (event === undefined) return tags[run.cell("kind", row)] ?? run.text("name", row);
  switch (event.kind) {
    case "fault-start":
      return FAULT_TAGS[event.spec.do] ?? event.spec.do.replace("-", " ");
    case "fault-end":
      if (event.spec.do.startsWith("pause")) return "resumes";
      return /^(stop|kill|wipe|power-loss)$/.test(event.spec.do) ? "restarts" : "heals";
    case "truncate": {
      const rule = event.rule === "high-watermark" ? " to its HW" : "";
      return `truncates${rule}, drops ${offsetRange(event.offset, event.previousEndOffset)}`;
    }
    case "partition-state":
      if (event.state.leader === event.previous?.leader) return `ISR ${isrText(event.state.isr)}`;
      return event.state.leader < 0 ? "no leader" : "elected";
    case "quorum-role":
      return event.role;
    case "position":
      return `moves to ${event.offset}`;
    case "group-stable":
      return `generation ${event.generation}`;
    case "phase":
      return event.phase;
    default:
      return EVENT_TAGS[event.kind] ?? event.kind.replace("-", " ");
  }
}

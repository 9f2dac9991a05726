// The flaws of idempotence. Each rule follows the very record that was repeated, overtaken or held up.

import type { BatchesRenumberedEvent } from "../../model/protocol/events.ts";
import type { AnomalyInstance } from "../detect/instances.ts";
import { lastCopy } from "../history/copies.ts";
import type { Observation } from "../history/events.ts";
import type { History } from "../history/history.ts";
import type { Send } from "../history/send.ts";
import type { Ruling, Run } from "../judge/ruling.ts";
import { accountsFor, spanUntil } from "./stalls.ts";

type Renumbering = Observation<BatchesRenumberedEvent>;

/** The leader had the batch that it refused, and had rebuilt its producer state since it appended that. */
export function forgottenByRestart(instance: AnomalyInstance, _ruling: Ruling, { history }: Run): boolean {
  return renumberingsBehind(instance, history).some(({ id, event: { error, failedSendId } }) => {
    const entries = error === "OUT_OF_ORDER_SEQUENCE_NUMBER" ? (history.sends.get(failedSendId)?.appends ?? []) : [];
    return entries.some((entry) =>
      entry.partition.leaderships.some(({ node, id: startId }) => {
        const copy = startId < id ? lastCopy(entry, node, startId) : undefined;
        if (copy === undefined || (copy.removal?.id ?? id) < startId) return false;
        const rebuilds = [...history.all("logs-loaded"), ...entry.partition.removals];
        return rebuilds.some((each) => each.node === node && each.id > copy.appendId && each.id < startId);
      }),
    );
  });
}

/** Its first copy was appended only after the producer had given up on that attempt. */
export function renumberedWhileLate(instance: AnomalyInstance, _ruling: Ruling, { history }: Run): boolean {
  const send = repeatedSend(instance);
  const retryId = send?.first("record-retried")?.id ?? Number.POSITIVE_INFINITY;
  return (
    (send?.appends[0]?.id ?? 0) > retryId &&
    renumberingsBehind(instance, history).some(({ event }) => event.followsExpiry)
  );
}

export function overtakenOnNewLeader(instance: AnomalyInstance, _ruling: Ruling, run: Run): boolean {
  const { history } = run;
  const overtaking = (send: Send): Observation | undefined =>
    history.all("sequence-unchecked").find(({ id, event }) => {
      const later = history.sends.get(event.sendId);
      return (
        event.partition === instance.partition.name &&
        later?.sender === send.sender &&
        later.id > send.id &&
        (send.callback?.id ?? id) >= id &&
        (send.appends.at(-1)?.id ?? id) >= id
      );
    });
  if (instance.kind === "reordered-write") return (overtaking(instance.send)?.timeUs ?? Infinity) <= instance.timeUs;
  if ((instance.kind !== "outage" && instance.kind !== "no-progress") || instance.activity !== "writes") return false;
  // The earlier batch is refused until it fails, and all that is behind it waits.
  const own = history.sends.filter(
    (send) => send.sender.name === instance.client && send.first("record-retried") !== undefined,
  );
  const spans = own.flatMap((send) => {
    const start = send.partition === instance.partition.name ? overtaking(send) : undefined;
    return start === undefined ? [] : spanUntil(start.timeUs, send.callback, send.sender.end);
  });
  return accountsFor(spans, instance, run);
}

/** The one send that is in a log twice. */
function repeatedSend(instance: AnomalyInstance): Send | undefined {
  if (instance.kind === "duplicate-write")
    return instance.first.send.id === instance.again.send.id ? instance.again.send : undefined;
  if (instance.kind !== "duplicate-processing") return undefined;
  const { first, again } = instance;
  return first.output?.id === again.output?.id ? again.output : undefined;
}

function renumberingsBehind(instance: AnomalyInstance, history: History): Renumbering[] {
  const send = repeatedSend(instance);
  return history
    .all("batches-renumbered")
    .filter(({ timeUs, event }) => send !== undefined && timeUs <= instance.timeUs && event.sendIds.includes(send.id));
}

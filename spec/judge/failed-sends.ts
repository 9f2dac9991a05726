// Kafka may fail a send, so that is no anomaly. But the application's owner wants to know why.

import type { History } from "../history/history.ts";
import type { PartitionHistory } from "../history/partition-history.ts";
import type { Send } from "../history/send.ts";
import { lastFaultOn } from "./faults.ts";
import { rejectionOf, versionMismatches } from "./obstacles.ts";
import { allowed, broken, type Ruling, type Run, withEvidence } from "./ruling.ts";
import { judgeOutage } from "./stalls.ts";

export function explainFailure(send: Send, run: Run): Ruling {
  const { history } = run;
  const { sender, transaction, sentUs, resultUs } = send;
  // One send that fails takes the rest of its transaction with it.
  const rejection = [send.id, ...(transaction?.sendIds ?? [])].map((id) => rejectionOf(history.send(id))).find(Boolean);
  if (rejection !== undefined) return allowed("rejected-records", rejection);
  const mismatch = versionMismatches(new Set([sender.name]), run).find(
    ({ fromUs, untilUs }) => fromUs <= resultUs && sentUs < untilUs,
  );
  if (mismatch !== undefined && send.log === undefined) return allowed("unsupported-version", ...mismatch.evidence);
  const partition = history.partitionOf(send) ?? history.livesOf(send.topic).at(-1);
  if (partition === undefined) return broken();
  const { deletion } = deletedLife(partition, send, history) ?? {};
  if (deletion !== undefined) return allowed("topic-deleted", deletion);
  const sinceId = transaction?.begin.id ?? history.eventCount;
  const error = history.all("transaction-error").find(({ node, id }) => node === sender.name && id > sinceId);
  const isFenced = (name: unknown): boolean => name === "INVALID_PRODUCER_EPOCH" || name === "PRODUCER_FENCED";
  const fencing = [send.callback, error].find((each) => each !== undefined && isFenced(each.event.error));
  if (fencing !== undefined && run.terms.rivals.includes(sender.name)) return allowed("shared-id", fencing);
  const times = { startUs: sentUs, timeUs: resultUs, servedUs: sentUs };
  const ruling = judgeOutage(
    { partition, client: sender.name, activity: "writes", sends: [send], ...times },
    resultUs - sentUs,
    run,
    ["batching"],
  );
  const { transactionalId } = run.terms.producers.get(sender.name) ?? {};
  const timeout = history
    .all("transaction-state")
    .find(
      ({ id, timeUs, event }) =>
        id > sinceId && timeUs <= sentUs && event.transactionalId === transactionalId && event.fence === "timeout",
    );
  const wasIdle = timeout !== undefined && lastFaultOn(run, sender.name, timeout.timeUs) === undefined;
  return withEvidence(wasIdle ? allowed("transaction-timeout", transaction?.begin, timeout) : ruling, error);
}

/** The life of its topic that had ended, with no other begun, at some time while the send was waiting. */
function deletedLife(
  partition: PartitionHistory,
  { sentUs, resultUs }: Send,
  { endUs }: History,
): PartitionHistory | undefined {
  if (partition.deletion !== undefined && partition.deletion.timeUs <= resultUs) return partition;
  return sentUs <= (partition.creation?.timeUs ?? endUs) ? partition.predecessor : undefined;
}

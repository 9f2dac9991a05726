import type { RecordBatch } from "../../model/protocol/records.ts";
import type { Digest } from "../../sim/digest.ts";
import type { RunEvent } from "../../spec/history/events.ts";

/** Mixes an event into the run's digest. Those that come with every record go by their numbers alone. */
export function digestEvent(event: RunEvent, digest: Digest): void {
  switch (event.kind) {
    case "send":
      digest.add(event.sendId);
      return;
    case "send-result":
      digest.add(event.offset);
      digest.add(event.error.length);
      digest.add(event.sendId);
      return;
    case "read":
    case "store":
      digest.add(event.offset);
      digest.add(event.sendId);
      return;
    case "high-watermark":
    case "metadata-applied":
    case "pass":
    case "offset-commit":
    case "end-offset":
      digest.add(event.offset);
      return;
    case "append":
    case "final-log":
      for (const batch of event.batches) digestBatch(batch, digest);
      return;
    case "transaction":
      digest.addText(event.step);
      return;
    case "transaction-state":
      digest.addText(event.state);
      digest.add(event.producerEpoch);
      return;
    case "partition-state":
      digest.addText(event.partition);
      for (const number of [event.state.leader, event.state.leaderEpoch, ...event.state.isr]) digest.add(number);
      return;
    case "become-leader":
    case "become-follower":
      digest.addText(event.partition);
      for (const number of [event.leader, event.leaderEpoch, event.logEndOffset, event.highWatermark])
        digest.add(number);
      return;
    case "assignment":
      digest.addText(`${event.topic} ${event.replicas}`);
      return;
    case "compact":
      digest.add(event.records.length);
      return;
    case "retry":
      digest.addText(event.error);
      return;
    case "fault-start":
    case "fault-end":
      // Not the fault as written: `10s` and `10000ms` make the same run.
      digest.addText(`${event.kind} ${event.spec.do} ${event.targets} ${event.others}`);
      return;
    case "member-removed":
      digest.addText(JSON.stringify({ ...event, memberId: undefined, groupEpoch: undefined }));
      return;
    case "log-start":
      digest.addText(JSON.stringify({ ...event, isCopied: undefined }));
      return;
    // These only say more of what other events and the messages already show.
    case "query":
    case "produce-refused":
    case "init-transactions":
    case "slow-write":
    case "request-timeout":
    case "send-blocked":
    case "rebootstrap-declined":
    case "transaction-error":
    case "commit-answered":
    case "commit-abandoned":
    case "offsets-fetched":
    case "transactional-id-expired":
    case "internal-topic-refused":
    case "sequence-misused":
    case "isr-members-unassigned":
    case "sequence-unchecked":
    case "producer-id-expired":
    case "metadata-regressed":
    case "state-exists":
    case "leader-not-live":
    case "registration-regressed":
    case "batches-renumbered":
    case "older-epoch-accepted":
    case "assignment-skipped":
    case "action-done":
    case "directory-unknown":
    case "eligible-leaders-forgotten":
    case "replica-throttled":
      return;
    default:
      digest.addText(JSON.stringify(event));
  }
}

function digestBatch({ baseOffset, leaderEpoch, records }: RecordBatch, digest: Digest): void {
  digest.add(baseOffset);
  digest.add(leaderEpoch);
  for (const { sendId } of records) digest.add(sendId);
}

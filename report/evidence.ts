// The steps that prove one instance of an anomaly. The last of them states it.

import { brokerHost } from "../model/protocol/names.ts";
import type { Violation } from "../spec/checkers/violation.ts";
import type { History } from "../spec/history/history.ts";
import type { PartitionHistory } from "../spec/history/partition-history.ts";
import type { Send } from "../spec/history/send.ts";
import { appends, type Moment } from "./moment.ts";
import { truncation } from "./narration.ts";
import { obstacle } from "./obstacle.ts";
import { repeatEvidence, skipEvidence } from "./processing-evidence.ts";
import { ending, nextMarker, transactionEvidence } from "./transaction-evidence.ts";
import { entryName, offsetRange, recordName, seconds } from "./words/phrases.ts";

const MAX_REMOVALS = 3;

export function evidenceFor(violation: Violation, history: History): Moment[] {
  const partition = history.partition(violation.partition);
  const { name } = partition;
  const { timeUs } = violation;
  const finalText = (offset: number): string =>
    offset < 0 ? "" : `; at offset ${offset} it has ${entryName(partition.finalLog?.sendIds[offset], history.sends)}`;
  const atEnd = (text: string): Moment => ({ timeUs: history.endUs, text });

  switch (violation.kind) {
    case "lost-write": {
      const { send } = violation;
      const offset = send.offset >= 0 ? send.offset : (send.appends[0]?.offset ?? -1);
      const isAborted = partition.finalLog?.sendIds[offset] === send.id;
      return [
        acknowledgement(send),
        ...ending(send.transaction),
        ...removals(send, partition),
        ...(isAborted ? [nextMarker(send, offset, history)] : []),
        atEnd(
          isAborted
            ? `the final log of ${name} has ${recordName(send)} as aborted`
            : `the final log of ${name} lacks ${recordName(send)}${finalText(offset)}`,
        ),
      ];
    }
    case "vanished-read": {
      const { send, consumer, offset, readUs } = violation;
      const read = { timeUs: readUs, text: `${consumer} reads ${recordName(send)} at offset ${offset} of ${name}` };
      return [
        read,
        ...removals(send, partition),
        atEnd(`the final log of ${name} lacks ${recordName(send)} there${finalText(offset)}`),
      ];
    }
    case "diverged-replicas": {
      const { leader, follower, offset, highWatermark } = violation;
      const [ours, theirs] = [history.sends.get(leader.sendId), history.sends.get(follower.sendId)];
      const text = `at offset ${offset}, below the high watermark of ${highWatermark}, ${leader.node} has ${entryName(leader.sendId, history.sends)} and ${follower.node} has ${entryName(follower.sendId, history.sends)}; both are in sync`;
      const writes = [theirs, ours].flatMap((send) =>
        send === undefined ? [] : [...appends(send, [offset]), ...diskRemovals(send, partition)],
      );
      return [...writes, { timeUs, text }];
    }
    case "watermark-regression":
      return [violation.before, violation.after].map(({ timeUs, node, event }) => ({
        timeUs,
        text: `${brokerHost(event.brokerId)} tells ${node} that ${name} ends at offset ${event.offset}`,
      }));
    case "duplicate-write": {
      const { first, again } = violation;
      const { send } = again;
      const resend = {
        timeUs: send.sentUs + 1,
        text: `${send.sender.name} sends ${recordName(send)} again, having no word of it from before its restart`,
      };
      const deletion = history.milestones.find(
        ({ event }) => event.kind === "log-start" && event.partition === name && event.offset > first.offset,
      );
      const place =
        first.send.partition === name
          ? `at offsets ${first.offset} and ${again.offset} of ${name}`
          : `in ${first.send.partition} and in ${name}`;
      return [
        ...appends(first.send, [first.offset]),
        ...(deletion && deletion.timeUs <= timeUs
          ? [
              {
                timeUs: deletion.timeUs,
                text: `retention on ${deletion.node} deletes offset ${first.offset} of ${name}`,
              },
            ]
          : []),
        ...(first.send.id === send.id ? retry(send) : [resend]),
        ...appends(send, [again.offset]),
        atEnd(`${recordName(send)} has been committed twice, ${place}`),
      ];
    }
    case "reordered-write": {
      const { send, offset, overtakenBy, overtakingOffset } = violation;
      const sent = {
        timeUs: send.sentUs,
        text: `${send.sender.name} sends ${recordName(send)}, before ${recordName(overtakenBy)}`,
      };
      const verdict = atEnd(
        `the final log of ${name} has ${recordName(overtakenBy)} at offset ${overtakingOffset}, ahead of ${recordName(send)} at ${offset}`,
      );
      return [sent, ...retry(send), ...appends(overtakenBy, [overtakingOffset]), ...appends(send, [offset]), verdict];
    }
    case "skipped-record":
      return [...appends(violation.send, [violation.offset]), ...skipEvidence(violation, history)];
    case "duplicate-processing":
      return repeatEvidence(violation);
    case "aborted-read":
    case "torn-transaction":
    case "hanging-transaction":
      return transactionEvidence(violation, history);
    case "outage": {
      const { client, activity, startUs } = violation;
      return [
        { timeUs: startUs, text: `${activity} by ${client} on ${name} stop` },
        { timeUs, text: `${client} has had no ${activity} on ${name} for ${seconds(timeUs - startUs)}` },
      ];
    }
    case "no-progress": {
      const { client, activity } = violation;
      const subject =
        client === undefined
          ? `${name} still cannot be read`
          : `${client} still cannot ${{ writes: "write to", reads: "read", commits: "commit its offset for" }[activity]} ${name}`;
      return [atEnd(`${subject}: ${obstacle(violation, partition, history)}`)];
    }
  }
}

function acknowledgement(send: Send): Moment {
  const { sender, resultUs, partition, offset } = send;
  const append = send.appendAt(offset);
  const text = append
    ? `${append.node} acknowledges ${recordName(send)} to ${sender.name}, at offset ${offset} of ${partition} in epoch ${append.leaderEpoch}`
    : `${sender.name} reports ${recordName(send)} as sent to ${partition}, with no word from a broker`;
  return { timeUs: resultUs, text };
}

/** The error can come in the very instant of the fault behind it, so it is told a microsecond later. */
function retry(send: Send): Moment[] {
  const { firstRetry } = send;
  return firstRetry
    ? [
        {
          timeUs: firstRetry.timeUs + 1,
          text: `${firstRetry.node} gets ${firstRetry.event.error} for ${recordName(send)}, and will send it again`,
        },
      ]
    : [];
}

function removals(send: Send, partition: PartitionHistory, onlyDisk = false): Moment[] {
  const own = partition.removals.filter(
    ({ sendIds, truncation }) => !(onlyDisk && truncation) && sendIds.includes(send.id),
  );
  return own.slice(0, MAX_REMOVALS).map(({ timeUs, node, truncation: event, logEndOffset, previousEndOffset }) => ({
    timeUs,
    text: event
      ? truncation(node, event)
      : `${node} comes back without ${offsetRange(logEndOffset, previousEndOffset)} of ${partition.name}`,
  }));
}

function diskRemovals(send: Send, partition: PartitionHistory): Moment[] {
  return removals(send, partition, true);
}

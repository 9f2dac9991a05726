// The observations that show one instance of an anomaly, and the sentence that states it. What caused it is the judge's evidence.

import { isInternal } from "../../model/protocol/names.ts";
import type { AnomalyInstance, Effect, Placed, SkippedRecord } from "../../spec/detect/instances.ts";
import { decidingMarker } from "../../spec/detect/markers.ts";
import type { Observation, Stamp } from "../../spec/history/events.ts";
import type { History } from "../../spec/history/history.ts";
import { appendOf, type PartitionHistory } from "../../spec/history/partition-history.ts";
import type { Send } from "../../spec/history/send.ts";
import { entryName, recordName, seconds } from "../words/phrases.ts";
import { finalState } from "./final-state.ts";

const MAX_REMOVALS = 3;

/** A sentence that is no one event's, with the last event that it rests on. */
export interface Statement extends Stamp {
  readonly text: string;
}

export interface Proof {
  readonly observations: readonly (Observation | undefined)[];
  /** For an outage, its beginning. */
  readonly opening?: Statement | undefined;
  readonly conclusion: Statement;
}

export function proofOf(instance: AnomalyInstance, history: History): Proof {
  const { partition, timeUs } = instance;
  const { name, lastLog, deletion } = partition;
  const entryAt = (code: number | undefined): string => entryName(code, history.sends);
  const atEnd = (text: string, ...observations: (Observation | undefined)[]): Proof => {
    const { id, timeUs } = deletion ?? history.end;
    return { observations, conclusion: { id, timeUs, text } };
  };
  /** It is stated when the last of these has happened. */
  const then = (text: string, ...observations: (Observation | undefined)[]): Proof => {
    const id = Math.max(
      ...observations.map((each) => each?.id ?? 0),
      history.milestones.findLast((each) => each.timeUs < timeUs)?.id ?? 0,
    );
    return {
      observations,
      conclusion: { id, timeUs: Math.max(timeUs, ...observations.map((each) => each?.timeUs ?? 0)), text },
    };
  };
  const log = `the ${deletion ? "last" : "final"} log of ${name}`;
  const instead = (offset: number): string =>
    offset < 0 ? "" : `; at offset ${offset} it has ${entryAt(lastLog?.sendIds[offset])}`;

  switch (instance.kind) {
    case "lost-write": {
      const { send, replacement } = instance;
      if (replacement !== undefined) {
        const text = `${log} lacks ${recordName(send)}: compaction has kept ${recordName(replacement.send)} for its key, though that send failed`;
        return atEnd(text, send.callback, appended(replacement), replacement.send.callback);
      }
      const offset = send.offset >= 0 ? send.offset : (send.appends[0]?.offset ?? -1);
      const marker = decidingMarker(send);
      const text = marker
        ? `${log} has ${recordName(send)} as aborted`
        : `${log} lacks ${recordName(send)}${instead(offset)}`;
      return atEnd(
        text,
        send.callback,
        send.transaction?.lastCall,
        ...removals(send, partition),
        marker && appendOf(marker),
      );
    }
    case "vanished-read": {
      const { send, offset, read } = instance;
      return atEnd(`${log} lacks ${recordName(send)} there${instead(offset)}`, read, ...removals(send, partition));
    }
    case "diverged-replicas": {
      const { id, leader, follower, offset, highWatermark } = instance;
      const contents = isInternal(partition.name)
        ? `${leader.node} and ${follower.node} have different entries in ${partition.name}`
        : `${leader.node} has ${entryAt(leader.sendId)} and ${follower.node} has ${entryAt(follower.sendId)}`;
      const text = `at offset ${offset}, below the high watermark of ${highWatermark}, ${contents}; both are in sync`;
      const observations = [follower, leader].flatMap(({ sendId }) => {
        const send = history.sends.get(sendId);
        const losses = send ? removals(send, partition).filter(({ event }) => event.kind === "records-missing") : [];
        return send ? [appended({ send, offset }), ...losses.filter((loss) => loss.id < id)] : [];
      });
      return { observations, conclusion: { id, timeUs, text } };
    }
    case "watermark-regression": {
      const { before, after } = instance;
      return then(
        `${after.node} has seen the end of ${name} go back from ${before.event.offset} to ${after.event.offset}`,
        before,
        after,
      );
    }
    case "duplicate-write": {
      const { first, again } = instance;
      const retention = history
        .all("log-start")
        .find(({ event, timeUs: at }) => event.partition === name && event.offset > first.offset && at <= timeUs);
      const place =
        first.send.partition === name
          ? `at offsets ${first.offset} and ${again.offset} of ${name}`
          : `in ${first.send.partition} and in ${name}`;
      return atEnd(
        `${recordName(again.send)} has been committed twice, ${place}`,
        appended(first),
        retention,
        appended(again),
      );
    }
    case "reordered-write": {
      const { send, offset, overtaker } = instance;
      const text = `${log} has ${recordName(overtaker.send)} at offset ${overtaker.offset}, ahead of ${recordName(send)} at ${offset}, which was sent first`;
      return atEnd(text, send.sent, appended(overtaker), appended(instance));
    }
    case "skipped-record":
      return then(
        skipText(instance, history),
        appended(instance),
        instance.read,
        instance.jump,
        instance.output?.callback,
      );
    case "duplicate-processing": {
      const { first, again } = instance;
      const steps = ({ act, output }: Effect): (Observation | undefined)[] => [act, output?.transaction?.lastCall];
      const record = `${recordName(again.input)}${first.input.id === again.input.id ? "" : `, a copy of ${recordName(first.input)},`}`;
      const text = again.output ? `the result of ${record} is in the output twice` : `${record} has taken effect twice`;
      return then(text, ...steps(first), ...steps(again));
    }
    case "lost-commit": {
      const { commit, fence, drop, served } = instance;
      const subject = `the commit of offset ${commit.event.offset} of ${name}`;
      const text = fence
        ? `${subject} has taken effect, though its member had been shut out of the group`
        : `${subject} is gone${drop?.takeover ? `: ${drop.takeover.node} leads ${drop.entry.partition.name} without it` : ""}`;
      return then(text, fence, commit, drop?.takeover, served);
    }
    case "aborted-read": {
      const { send, offset, read } = instance;
      const deed =
        read.event.kind === "store" ? `processed ${recordName(send)}` : `read ${recordName(send)} with read_committed`;
      const text = `${read.node} has ${deed}, though it ${send.transaction?.wasCommitAsked ? "was aborted" : "was never to be committed"}`;
      return then(text, ...decided(send, offset), send.transaction?.lastCall, read);
    }
    case "torn-transaction": {
      const { transaction, visible, hidden } = instance;
      const rest = hidden
        ? `and ${recordName(hidden)} of the same transaction is not`
        : "though its transaction was never committed";
      return atEnd(
        `${recordName(visible)} is visible, ${rest}`,
        ...decided(visible),
        ...decided(hidden),
        transaction.lastCall,
      );
    }
    case "hanging-transaction": {
      const { send, offset, highWatermark } = instance;
      const text = `no marker follows ${recordName(send)}: the last stable offset of ${name} is ${offset}, and its high watermark ${highWatermark}`;
      return atEnd(text, send.sent, send.transaction?.lastCall, appended(instance));
    }
    case "outage": {
      const { client, activity, startUs, sends } = instance;
      const before = history.milestones.findLast((each) => each.timeUs <= startUs)?.id ?? 0;
      const id = Math.max(before, sends[0] !== undefined && sends[0].sentUs <= startUs ? sends[0].sent.id : 0);
      const opening = { id, timeUs: startUs, text: `${activity} by ${client} on ${name} stop` };
      return { ...then(`${client} has had no ${activity} on ${name} for ${seconds(timeUs - startUs)}`), opening };
    }
    case "no-progress": {
      const { client, activity } = instance;
      const verb = { writes: "write to", reads: "read", commits: "commit its offset for" }[activity];
      const subject = client === undefined ? `${name} still cannot be read` : `${client} still cannot ${verb} ${name}`;
      return atEnd(`${subject}: ${finalState(instance, history)}`);
    }
    case "stuck-replica": {
      const { node, since } = instance;
      const ends = [partition.replica(node), partition.actingLeader].map((replica) => replica?.sendIds.length);
      const leader = partition.actingLeader ? `the leader's at ${ends[1]}` : "no broker is acting as leader";
      return atEnd(`${node} is still not in the ISR of ${name}: its log ends at ${ends[0]}, and ${leader}`, since);
    }
  }
}

function appended({ send, offset }: Placed): Observation | undefined {
  const entry = send.appendAt(offset);
  return entry && appendOf(entry);
}

/** A transactional record's append, and the marker that decided it. */
function decided(send: Send | undefined, offset = send?.appends.at(-1)?.offset): (Observation | undefined)[] {
  if (send === undefined || offset === undefined) return [send?.callback];
  const marker = decidingMarker(send, offset);
  return [appended({ send, offset }), marker && appendOf(marker)];
}

function removals(send: Send, partition: PartitionHistory): Observation[] {
  return partition.removals.filter(({ sendIds }) => sendIds.includes(send.id)).slice(0, MAX_REMOVALS);
}

function skipText(
  { reader, partition, send, offset, read, output, commit, timeUs }: SkippedRecord,
  { endUs }: History,
): string {
  const record = recordName(send);
  if (commit !== undefined) {
    const fate = read?.event.sendId === send.id ? `${record} never takes effect` : `no member has fetched ${record}`;
    return `${reader.name} has committed past offset ${offset}, and ${fate}`;
  }
  if (output !== undefined) return `the result of ${record} is not in the output, and ${reader.name} has moved past it`;
  if (timeUs === partition.deletion?.timeUs) return `${record} is deleted with its topic, and has not taken effect`;
  if (timeUs >= endUs) return `the run ends, and ${record} has not taken effect`;
  const fate = read?.event.sendId === send.id ? `${record} never takes effect` : `never gets ${record}`;
  return `${reader.name} reads on from past offset ${offset}, and ${fate}`;
}

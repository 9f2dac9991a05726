// Kafka's log lines and classes differ by release, and a monitor that misses them could make a run agree by mistake.
// So what each monitor saw is checked against another source: the clients, the segment files, the brokers or the metadata.
import { brokerHost } from "../../dist/model/protocol/names.js";
import { groupBy } from "../../dist/sim/collections.js";

/** The kinds of event that must have happened in a real run, yet are missing from its entries. */
export function unobservedIn(entries) {
  const events = entries.map(({ node, event }) => ({ node, ...event }));
  const byKind = groupBy(events, ({ kind }) => kind);
  const all = (kind) => byKind.get(kind) ?? [];
  const some = (kind, partition, matches) => all(kind).some((each) => each.partition === partition && matches(each));
  const onRecord = [...groupBy(all("partition-state"), ({ partition }) => partition).values()];
  const isOnRecord = (action, kind) => {
    const isDone = ({ index }) => all("action-done").some((done) => done.index === index);
    const first = all("fault-start").find((start) => start.spec.do === action && isDone(start));
    return first === undefined || events.lastIndexOf(all(kind).at(-1)) > events.indexOf(first);
  };
  const isSeen = {
    appends: all("send-result").every(
      ({ offset, partition }) =>
        offset < 0 ||
        some("append", partition, ({ asLeader, batches }) => asLeader && offset <= batches.at(-1).lastOffset),
    ),
    truncations: all("final-log").every((log) => matchesFiles(events, log)),
    roles: onRecord.every((states) => {
      const { partition, state } = states.at(-1);
      const kindOf = (id) => (id === state.leader ? "become-leader" : "become-follower");
      return (
        state.leader < 0 || state.isr.every((id) => some(kindOf(id), partition, ({ node }) => node === brokerHost(id)))
      );
    }),
    "high watermarks": all("final-log").every(
      ({ partition, highWatermark }) =>
        highWatermark === 0 || some("high-watermark", partition, ({ offset }) => offset >= highWatermark),
    ),
    "metadata records":
      onRecord.length > 0 &&
      onRecord.every((states) => states.every(({ partitionEpoch }, index) => partitionEpoch === index)) &&
      all("become-leader").every(({ node, partition, leaderEpoch }) =>
        some(
          "partition-state",
          partition,
          ({ state }) => state.leaderEpoch === leaderEpoch && brokerHost(state.leader) === node,
        ),
      ),
    "stored configs": isOnRecord("set-config", "config-changed"),
    "feature levels": isOnRecord("set-feature", "features-changed"),
    "consumers' positions": all("read").every(({ node, partition }) =>
      some("position", partition, (position) => position.node === node),
    ),
  };
  return Object.keys(isSeen).filter((kind) => !isSeen[kind]);
}

/** Whether the last leader's appends, less its truncations, leave the records that were read from its files. */
function matchesFiles(events, { partition, brokerId, batches }) {
  const text = (batch) => batch?.records.map(({ sendId }) => sendId).join();
  const own = events.filter((each) => each.node === brokerHost(brokerId) && each.partition === partition);
  const appended = own.flatMap((each) => (each.kind === "append" ? each.batches : []));
  const latest = new Map(appended.map((batch) => [batch.baseOffset, batch]));
  return batches.every((batch) => text(latest.get(batch.baseOffset)) === text(batch));
}

// The flaws of Kafka that no switch cures on ZooKeeper, or none at all, each with the marks that its mechanism leaves in a trace.
// The tests of the model use them to tell a known flaw from a new finding. `search` knows nothing of them.
import { resolveSwitches, runScenario, SWITCHES } from "../../dist/cli/library.js";
import { prerequisitesOf } from "../../dist/model/config/switches.js";
import { History } from "../../dist/spec/history/history.js";
import { NO_RECORD } from "../../dist/spec/history/replica-history.js";

/** These replace a design or a default, and would narrow what is tried of the release's own. */
const NO_FIXES = ["kraft", "idempotenceByDefault", "coordinatorRuntime", "strictMinIsrHw"];

/** The fixes made since a release. */
export function everyFixSince(release) {
  const isOff = (name) => !resolveSwitches(release)[name];
  const isFix = (name) => ![name, ...prerequisitesOf(name)].some((each) => NO_FIXES.includes(each) && isOff(each));
  return Object.fromEntries(
    Object.keys(SWITCHES)
      .filter((name) => isOff(name) && isFix(name))
      .map((name) => [name, true]),
  );
}

const STALLS = ["no-progress", "outage", "hanging-transaction"];

/** For each catalogue entry: its mark, and the anomalies that can follow from it. A lost log can lead to any. */
export const OPEN_FLAWS = {
  "kip-966-last-replica-standing": ["leads after losing records, as the last in the ISR"],
  "kip-966-last-known-leader": ["leads after losing records, with no eligible leader left"],
  "kip-903-rebooted-replica-joins-isr": ["joins the ISR after losing records"],
  "restart-unseen-by-new-controller": ["is still in the ISR after losing records"],
  "reassignment-commits-without-old-replicas": ["commits without an old replica"],
  "retried-isr-write-freezes-isr": ["write clashes with itself", STALLS],
  "late-metadata-misleads-coordinator": ["is told of an older epoch", STALLS],
  "reassignment-ends-on-dead-broker": ["loses its leader to a reassignment", STALLS],
  "first-batch-overtaken-on-new-leader": [
    "a producer's first batch here is not its first",
    ["reordered-write", ...STALLS],
  ],
  "restarted-leader-knows-one-batch": [
    "retry of a written batch is out of order",
    ["duplicate-write", "duplicate-processing", "reordered-write"],
  ],
  "epoch-bump-resends-late-batch": [
    "written under two epochs after an expiry",
    ["duplicate-write", "duplicate-processing", "reordered-write"],
  ],
  "static-leader-away-as-partitions-are-added": ["static leader skips a new partition", STALLS],
  "compaction-hides-start-of-epoch": [
    "copies a log whose epoch starts in a gap",
    ["diverged-replicas", "vanished-read"],
  ],
  "consumer-misses-divergence-in-older-epoch": ["consumer is answered with an older epoch", ["skipped-record"]],
};

/** Where one of these switches is on, the flaw explains nothing. */
const CURES = {
  "kip-966-last-replica-standing": "eligibleLeaderReplicas",
  "kip-903-rebooted-replica-joins-isr": "brokerEpochInIsrChange",
  "restart-unseen-by-new-controller": "heartbeatTracker",
  "reassignment-commits-without-old-replicas": "kraft",
  "retried-isr-write-freezes-isr": "kraft",
  "reassignment-ends-on-dead-broker": "kraft",
};

/** The open flaws that are at work in a run, and can account for this kind of anomaly. */
export function openFlawsIn(scenario, kind) {
  const marks = marksOf(scenario);
  const switches = resolveSwitches(scenario.release, scenario.switches);
  return Object.keys(OPEN_FLAWS).filter((id) => {
    const [mark, kinds = [kind]] = OPEN_FLAWS[id];
    return marks.has(mark) && kinds.includes(kind) && !switches[CURES[id]];
  });
}

function marksOf(scenario) {
  const marks = new Set();
  const history = new History();
  const askedEpochs = new Map();
  const lastEpochs = new Map();
  const firstEpochs = new Map();
  const toldEpochs = new Map();
  const knownProducers = new Set();
  const note = (mark, isThere) => isThere && marks.add(mark);
  const idOf = (node) => Number(node.slice("broker-".length));
  /** It has come back with less than it had, and has not copied it since. */
  const isShort = (partition, node) =>
    partition.diskLosses.some(
      (loss) => loss.node === node && partition.replica(node).sendIds.length < loss.previousEndOffset,
    );
  /** Its first copy was appended only after the producer had given up on that attempt. */
  const isLate = ({ id, appends }) => appends[0].timeUs > history.sends.firstRetries.get(id)?.timeUs;
  let hasSkipped = false;
  const onEvent = (event, node) => {
    const partition = event.partition && history.partition(event.partition);
    const { isr = [] } = partition?.state ?? {};
    if (
      (event.kind === "become-leader" || event.kind === "become-follower") &&
      isShort(partition, node) &&
      isr.includes(idOf(node))
    )
      note(
        isr.length === 1
          ? "leads after losing records, as the last in the ISR"
          : "is still in the ISR after losing records",
        true,
      );
    if (event.kind === "become-leader" && isShort(partition, node))
      note(
        "leads after losing records, with no eligible leader left",
        partition.uncleanElections.some(
          ({ event: { state, previous } }) => state.leader === idOf(node) && previous.elr !== undefined,
        ),
      );
    if (event.kind === "partition-state")
      note(
        "joins the ISR after losing records",
        isr.some(
          (id) => event.previous?.isr.includes(id) === false && isr.length > 1 && isShort(partition, `broker-${id}`),
        ),
      );
    if (
      event.kind === "high-watermark" &&
      partition.replica(node) === partition.actingLeader &&
      partition.assignment.length > partition.replicationFactor
    ) {
      const last = event.offset - 1;
      note(
        "commits without an old replica",
        partition.inSync.some((other) => other.at(last) !== partition.actingLeader.at(last)),
      );
    }
    if (event.kind === "append" && !event.asLeader)
      for (const { leaderEpoch, baseOffset } of event.batches) {
        const isFirst = lastEpochs.get(`${node} ${event.partition}`) !== leaderEpoch;
        lastEpochs.set(`${node} ${event.partition}`, leaderEpoch);
        note(
          "copies a log whose epoch starts in a gap",
          isFirst &&
            baseOffset > 0 &&
            partition.replica(node).at(baseOffset - 1) === NO_RECORD &&
            partition.compacted.size > 0,
        );
      }
    if (event.kind === "replica-deleted")
      note(
        "loses its leader to a reassignment",
        partition.state.leader < 0 && partition.states.at(-1).event.previous.leader === idOf(node),
      );
    if (event.kind === "append")
      for (const { producer } of event.batches.filter((batch) => batch.producer !== undefined)) {
        const key = `${node} ${event.partition} ${producer.producerId}`;
        note(
          "a producer's first batch here is not its first",
          event.asLeader && producer.baseSequence > 0 && !knownProducers.has(key),
        );
        knownProducers.add(key);
      }
    if (event.kind === "append" && event.asLeader)
      for (const { producer, records } of event.batches.filter(({ records }) => records[0].sendId >= 0)) {
        const { sendId } = records[0];
        const hasExpiry = history.sendErrors.get(history.send(sendId).sender.name)?.has("TimeoutException");
        note(
          "written under two epochs after an expiry",
          hasExpiry && firstEpochs.get(sendId) < producer?.producerEpoch && isLate(history.send(sendId)),
        );
        if (!firstEpochs.has(sendId)) firstEpochs.set(sendId, producer?.producerEpoch);
      }
    if (event.kind === "isr-update-failed")
      note(
        "write clashes with itself",
        event.error === "INVALID_UPDATE_VERSION" &&
          partition.states.some(
            (each) =>
              each.event.partitionEpoch === event.partitionEpoch + 1 &&
              each.event.writer === history.controller &&
              `${each.event.state.isr}` === `${event.isr}`,
          ),
      );
    if (event.kind === "retry" && event.error === "OUT_OF_ORDER_SEQUENCE_NUMBER")
      note("retry of a written batch is out of order", history.send(event.records[0].sendId).appends.length > 0);
  };
  const onMessage = ({ message, connection, direction, node }) => {
    hasSkipped ||= message.skipAssignment === true;
    if (message.api === "UpdateMetadata" && direction === "request")
      for (const { partition, leaderEpoch } of message.partitionStates) {
        const key = `${node} ${message.controllerEpoch} ${partition}`;
        note("is told of an older epoch", leaderEpoch < toldEpochs.get(key));
        toldEpochs.set(key, leaderEpoch);
      }
    if (message.api !== "OffsetForLeaderEpoch") return;
    if (direction === "request") askedEpochs.set(connection, message.partitions);
    else if (!node.startsWith("broker-"))
      note(
        "consumer is answered with an older epoch",
        message.partitions.some(
          ({ error, leaderEpoch }, index) =>
            error === "NONE" && leaderEpoch < askedEpochs.get(connection)[index]?.leaderEpoch,
        ),
      );
  };
  runScenario(scenario, {
    tracer: (entry) => {
      if (entry.type === "message") onMessage(entry);
      if (entry.type !== "event") return;
      history.add(entry.event, entry.node, entry.timeUs);
      onEvent(entry.event, entry.node);
    },
  });
  note(
    "static leader skips a new partition",
    hasSkipped && scenario.faults.some((fault) => fault.do === "add-partitions"),
  );
  return marks;
}

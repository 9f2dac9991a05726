// How long an operator's actions took to have their effects, which the sequence of leaders and the set of errors do not show.
import { topicPartition } from "../../dist/model/protocol/names.js";
import { MS } from "../../dist/sim/time.js";

/** By a name for each effect that was seen. */
export function effectsMs(entries) {
  const spans = [...copies(entries), ...configChanges(entries)];
  return Object.fromEntries(spans.map(([name, from, to]) => [name, Math.round((to.timeUs - from.timeUs) / MS)]));
}

/** From a new replica's going on record to its joining the ISR. */
function* copies(entries) {
  const assignments = new Map();
  for (const [position, start] of entries.entries()) {
    if (start.event.kind !== "assignment") continue;
    const { topic, replicas } = start.event;
    const before = assignments.get(topic) ?? [];
    assignments.set(topic, replicas);
    for (const [index, old] of before.entries())
      for (const id of replicas[index]?.filter((each) => !old.includes(each)) ?? []) {
        const isJoin = ({ event: { kind, partition, state } }) =>
          kind === "partition-state" && partition === topicPartition(topic, index) && state.isr.includes(id);
        const end = entries.slice(position).find(isJoin);
        if (end !== undefined) yield [`broker ${id} joins ${topicPartition(topic, index)}`, start, end];
      }
  }
}

/** From a `set-config` to the first send that ends otherwise than the one before it, unless another fault comes first. */
function* configChanges(entries) {
  let start;
  let lastError = "NONE";
  for (const entry of entries) {
    const { kind, spec, error } = entry.event;
    if (kind === "fault-start") start = spec.do === "set-config" ? entry : undefined;
    if (kind !== "send-result" || error === lastError) continue;
    if (start !== undefined) yield [`fault ${start.event.index + 1} brings ${error}`, start, entry];
    [start, lastError] = [undefined, error];
  }
}

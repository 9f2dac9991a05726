import { runScenario } from "../../cli/core.ts";

/** Runs a scenario, and keeps its events and messages for a test to look through. Times are in seconds. */
export function observe(scenario, options = {}) {
  const events = [];
  const messages = [];
  const result = runScenario(scenario, {
    ...options,
    tracer: (entry) => {
      const stamp = { at: entry.timeUs / 1e6, node: entry.node };
      if (entry.type === "event") events.push({ ...stamp, ...entry.event });
      if (entry.type === "message")
        messages.push({ ...stamp, from: entry.from, direction: entry.direction, ...entry.message });
    },
  });
  const having = (fields) => (item) => Object.entries(fields).every(([key, value]) => item[key] === value);
  const healthChecks = new Set(events.filter((event) => event.probeOf).map(({ sendId }) => sendId));
  return {
    ...result,
    kinds: result.anomalies.map(({ kind }) => kind),
    causes: result.anomalies.map(({ kind, excuses }) => `${kind}: ${excuses}`),
    on: (kind, fields = {}) => events.filter(having({ kind, ...fields })),
    requests: (api, fields = {}) => messages.filter(having({ api, direction: "request", ...fields })),
    responses: (api, fields = {}) => messages.filter(having({ api, direction: "response", ...fields })),
    /** The results of the application's own sends. */
    results: events.filter(({ kind, sendId }) => kind === "send-result" && !healthChecks.has(sendId)),
    /** A partition's states on record, each as `leader/epoch/isr`. */
    states: (partition) =>
      events
        .filter(having({ kind: "partition-state", partition }))
        .map(({ at, state }) => ({ at, text: `${state.leader}/${state.leaderEpoch}/${state.isr}` })),
  };
}

/** Brokers 1 to 3 hold t-0, led by 1. Broker 4 is the controller. A producer `p` writes with acks=all. */
export function cluster(release, { topic = {}, producer = {}, ...rest } = {}) {
  return {
    release,
    duration: "30s",
    brokers: 4,
    controller: "broker-4",
    topics: { t: { replicas: [[1, 2, 3]], ...topic } },
    producers: { p: { topic: "t", ...producer, config: { acks: "all", retries: 0, ...producer.config } } },
    ...rest,
  };
}

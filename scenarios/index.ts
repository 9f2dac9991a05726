// The part of the library that runs anywhere, a browser included.

export { RELEASES, type Release } from "../model/config/releases.ts";
export { resolveSwitches, SWITCHES, type Switches, type SwitchName } from "../model/config/switches.ts";
export type { Partitioner, TopicLayout } from "../model/producer/partitioners.ts";
export type { Interceptor, Plugins } from "../model/producer/plugins.ts";
export type { ProducerRecord, SendResult } from "../model/producer/records.ts";
export type { TraceEntry } from "../sim/trace.ts";
export type { Deliveries, Delivery } from "./checkers/delivery.ts";
export { ANOMALY_KINDS, type AnomalyKind, type Excuse } from "./checkers/violation.ts";
export type { RunEvent } from "./history/events.ts";
export type { Anomaly } from "./report/anomaly.ts";
export { findRemedies, type Remedies, type Remedy } from "./report/remedies.ts";
export type { StoryStep } from "./report/story.ts";
export { formatReport, type ReportOptions } from "./report/text.ts";
export { type RunOptions, type RunResult, runScenario, SimulationError } from "./run/run.ts";
export { type Problem, ScenarioError } from "./schema/errors.ts";
export type { Overrides } from "./schema/overrides.ts";
export { type ParseOptions, parseScenario } from "./schema/parse.ts";
export type {
  BrokerSpec,
  Config,
  ConsumerSpec,
  FaultSpec,
  OutputSpec,
  ProducerSpec,
  Scenario,
  TopicSpec,
} from "./schema/scenario.ts";
export { type AnyScenarioOptions, anyScenario, withFaults } from "./search/arbitraries.ts";
export type { FaultBudget } from "./search/budget.ts";
export type { Finding } from "./search/finding.ts";
export { PROBES, type Probe } from "./search/probes.ts";
export { parseTrace, type Trace, TraceWriter } from "./trace-file.ts";
export { VERSION } from "./version.ts";

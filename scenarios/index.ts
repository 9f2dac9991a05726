// The part of the library that runs anywhere, a browser included.

export { RELEASES, type Release } from "../model/config/releases.ts";
export { resolveSwitches, SWITCHES, type Switches, type SwitchName } from "../model/config/switches.ts";
export type { Partitioner, TopicLayout } from "../model/producer/partitioners.ts";
export type { Interceptor, Plugins } from "../model/producer/plugins.ts";
export type { ProducerRecord, SendResult } from "../model/producer/records.ts";
export type { TraceEntry } from "../sim/trace.ts";
export type { Deliveries, Delivery } from "./checkers/delivery.ts";
export { ANOMALY_KINDS, type AnomalyKind, type Excuse } from "./checkers/violation.ts";
export type { Claim } from "./experiments/claim.ts";
export { type TrialOptions, tryClaim, type Verdict } from "./experiments/verdict.ts";
export type { RunEvent } from "./history/events.ts";
export type { Inspection } from "./inspection/inspector.ts";
export { METRICS, type MetricName, type Metrics } from "./metrics/metrics.ts";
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
  CapacitySpec,
  Config,
  ConsumerSpec,
  FaultSpec,
  InspectionSpec,
  OutputSpec,
  PoolSpec,
  ProducerSpec,
  Scenario,
  TopicSpec,
} from "./schema/scenario.ts";
export { type AnyScenarioOptions, anyScenario, withFaults } from "./search/arbitraries.ts";
export type { FaultBudget } from "./search/budget.ts";
export type { Finding } from "./search/finding.ts";
export { PROBES, type Probe } from "./search/probes.ts";
export type { SweepResult } from "./sweep/summary.ts";
export { parseTrace, type Trace, TraceWriter } from "./trace-file.ts";
export { VERSION } from "./version.ts";

// The part of the library that runs anywhere, a browser included.

export type { Claim } from "../experiments/claim.ts";
export type { SweepResult } from "../experiments/sweep/summary.ts";
export { type TrialOptions, tryClaim, type Verdict } from "../experiments/verdict.ts";
export { RELEASES, type Release } from "../model/config/releases.ts";
export { resolveSwitches, SWITCHES, type Switches, type SwitchName } from "../model/config/switches.ts";
export type { Partitioner, TopicLayout } from "../model/producer/partitioners.ts";
export type { Interceptor, Plugins } from "../model/producer/plugins.ts";
export type { ProducerRecord, SendResult } from "../model/producer/records.ts";
export type { Anomaly, EvidenceStep } from "../report/anomaly.ts";
export type { FailedSends, LongestOutage } from "../report/disruption.ts";
export type { Inspection } from "../report/inspection/inspector.ts";
export { METRICS, type MetricName, type Metrics } from "../report/metrics/metrics.ts";
export type { StoryStep } from "../report/narrator/story.ts";
export { findRemedies, type Remedies, type Remedy } from "../report/remedies.ts";
export { type RunOptions, type RunResult, runScenario, SimulationError } from "../report/result.ts";
export { formatReport, type ReportOptions } from "../report/text.ts";
export { parseTrace, type Trace, TraceWriter } from "../report/trace-file.ts";
export { VERSION } from "../report/version.ts";
export { type ParseOptions, parseScenario } from "../scenarios/parse.ts";
export type { Undecided } from "../scenarios/plan/review.ts";
export { type Problem, ScenarioError } from "../scenarios/schema/errors.ts";
export type { Overrides } from "../scenarios/schema/overrides.ts";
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
} from "../scenarios/schema/scenario.ts";
export { anyScenario, withFaults } from "../search/arbitraries.ts";
export type { FaultBudget } from "../search/budget.ts";
export type { Finding } from "../search/finding.ts";
export { PROBES, type Probe } from "../search/probes.ts";
export type { AnyScenarioOptions } from "../search/space.ts";
export type { TraceEntry } from "../sim/trace.ts";
export type { Deliveries, Delivery } from "../spec/detect/delivery.ts";
export { ANOMALY_KINDS, type AnomalyKind } from "../spec/detect/instances.ts";
export type { RunEvent } from "../spec/history/events.ts";
export type { Excuse } from "../spec/judge/guarantees.ts";

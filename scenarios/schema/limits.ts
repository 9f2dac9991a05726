import { DAY } from "./units.ts";

/** The largest that each part of a scenario may be. `plan/cost.ts` works out whether the whole fits in memory. */
export const LIMITS = {
  fileBytes: 10_000_000,
  configFileBytes: 5_000_000,
  /** What Kafka's tools print has a line for each partition. */
  toolOutputBytes: 64_000_000,
  /** The nodes that the aliases of one config file stand for. */
  aliasNodes: 100_000,
  brokers: 200,
  controllers: 15,
  partitions: 100_000,
  clients: 200,
  /** Uses of one YAML anchor. */
  aliases: 1000,
  faults: 1000,
  inspections: 1000,
  threads: 1000,
  sweepRuns: 10_000,
  records: 3_000_000,
  /** Records times the consumers that read them. */
  reads: 10_000_000,
  /** Records times their replicas. */
  copies: 15_000_000,
  valueBytes: 10_000_000,
  durationUs: 30 * DAY,
} as const;

import type { Observation, TransactionEvent } from "./events.ts";
import type { Sender } from "./send.ts";

/** One transaction, as its application saw it. */
export interface Transaction {
  readonly sender: Sender;
  readonly begin: Observation<TransactionEvent>;
  readonly sendIds: number[];
  /** Its first call to end it, and its last. A commit that fails is followed by an abort. */
  firstCall: Observation<TransactionEvent> | undefined;
  lastCall: Observation<TransactionEvent> | undefined;
  wasCommitAsked: boolean;
  /** Set when the last call returned. */
  outcome: "committed" | "aborted" | undefined;
  outcomeUs: number;
  /** As on its batches in the log, or -1 while there are none. */
  producerId: number;
}

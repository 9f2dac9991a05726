import type { Sender } from "./send.ts";

/** One transaction, as its application saw it. */
export interface Transaction {
  readonly sender: Sender;
  readonly sendIds: number[];
  /** The last call that it made to end it, and when. */
  intent: "commit" | "abort" | undefined;
  intentUs: number;
  /** Whether it ever asked to commit. A commit that fails is followed by an abort. */
  wasCommitAsked: boolean;
  /** Set when that call returned. */
  outcome: "committed" | "aborted" | undefined;
  /** As on its batches in the log, or -1 while there are none. */
  producerId: number;
}

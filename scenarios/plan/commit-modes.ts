// What sets the ways of committing offsets apart, for the code that does not carry them out.

import type { CommitMode } from "../schema/scenario.ts";

interface CommitTraits {
  /** The client commits every `auto.commit.interval.ms`: Java's within a poll, and librdkafka on a thread of its own. */
  readonly auto?: "in-poll" | "in-background";
  /** Whether it goes with a pool, which finishes records out of order. */
  readonly pool: "allowed" | "needed" | "refused";
}

export const COMMIT_TRAITS: Readonly<Record<CommitMode | "transaction", CommitTraits>> = {
  auto: { auto: "in-poll", pool: "allowed" },
  background: { auto: "in-background", pool: "refused" },
  "background-stored": { auto: "in-background", pool: "refused" },
  sync: { pool: "allowed" },
  async: { pool: "allowed" },
  "async-sync-on-close": { pool: "allowed" },
  "per-record": { pool: "refused" },
  before: { pool: "refused" },
  finished: { pool: "needed" },
  none: { pool: "allowed" },
  transaction: { pool: "refused" },
};

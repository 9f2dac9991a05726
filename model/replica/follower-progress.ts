// What a leader knows of one follower. There is no acknowledgement message: the offset of the
// follower's next fetch says how much it has. Follows Kafka's Replica. Its times are on the `awakeUs` clock.

import { assert } from "../../sim/assert.ts";
import { NO_OFFSET } from "../protocol/names.ts";

/** Earlier than any lag limit reaches back. */
const LONG_AGO_US = -Number.MAX_SAFE_INTEGER;

/** A fetch session, as far as a follower's clock depends on it. */
export interface FetchClock {
  readonly lastFetchUs: number;
}

export class FollowerProgress {
  /** NO_OFFSET until the follower has fetched from this leader. That holds the high watermark where it is. */
  logEndOffset = NO_OFFSET;
  /** As its last fetch stated it. Each replica runs its own retention, so it can be past the leader's. */
  logStartOffset = NO_OFFSET;
  /** That of its last fetch from this leader, if it has made one. */
  brokerEpoch: number | undefined = undefined;
  private caughtUpUs = LONG_AGO_US;
  private fetchUs = LONG_AGO_US;
  private leaderEndAtFetch = 0;
  /**
   * Set while the follower has the whole log and its fetch session passes over this partition.
   * Each fetch in that session counts as one for this partition, without being recorded here.
   */
  private idleIn: FetchClock | undefined = undefined;

  constructor(readonly brokerId: number) {}

  get isIdle(): boolean {
    return this.idleIn !== undefined;
  }

  get lastCaughtUpUs(): number {
    return this.idleIn === undefined ? this.caughtUpUs : Math.max(this.caughtUpUs, this.idleIn.lastFetchUs);
  }

  get lastFetchUs(): number {
    return this.idleIn === undefined ? this.fetchUs : Math.max(this.fetchUs, this.idleIn.lastFetchUs);
  }

  recordFetch(fetchOffset: number, leaderEndOffset: number, awakeUs: number, creditPreviousFetch: boolean): void {
    const { caughtUpUs } = this;
    if (fetchOffset >= leaderEndOffset) this.caughtUpUs = awakeUs;
    else if (creditPreviousFetch && fetchOffset >= this.leaderEndAtFetch && this.fetchUs > this.caughtUpUs) {
      this.caughtUpUs = this.fetchUs;
    }
    assert(this.caughtUpUs >= caughtUpUs, "a follower's lag clock went back");
    assert(
      fetchOffset < leaderEndOffset || this.caughtUpUs === awakeUs,
      "a follower with the whole log is not caught up",
    );
    assert(
      this.caughtUpUs === caughtUpUs || fetchOffset >= Math.min(leaderEndOffset, this.leaderEndAtFetch),
      "a follower that is behind counted as caught up",
    );
    assert(
      fetchOffset >= leaderEndOffset || this.caughtUpUs <= Math.max(caughtUpUs, this.fetchUs),
      "a follower that is behind counted as caught up since its last fetch",
    );
    this.logEndOffset = fetchOffset;
    this.leaderEndAtFetch = leaderEndOffset;
    this.fetchUs = awakeUs;
  }

  /** A new leader epoch gives ISR members a fresh start. */
  restartClock(isInSync: boolean, leaderEndOffset: number, awakeUs: number): void {
    this.idleIn = undefined;
    this.caughtUpUs = isInSync ? awakeUs : LONG_AGO_US;
    this.fetchUs = awakeUs;
    this.leaderEndAtFetch = leaderEndOffset;
  }

  forgetPosition(): void {
    this.logEndOffset = NO_OFFSET;
    this.logStartOffset = NO_OFFSET;
    this.brokerEpoch = undefined;
    this.leaderEndAtFetch = Number.MAX_SAFE_INTEGER;
  }

  idle(session: FetchClock): void {
    this.idleIn = session;
  }

  /** Takes credit for the session's fetches so far, and no more. */
  wake(session: FetchClock): void {
    if (session !== this.idleIn) return;
    this.caughtUpUs = this.lastCaughtUpUs;
    this.fetchUs = this.lastFetchUs;
    this.idleIn = undefined;
  }
}

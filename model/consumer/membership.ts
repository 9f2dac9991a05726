// A consumer's place in its group: its generation, its heartbeats, and leaving. Follows AbstractCoordinator.
//
// The heartbeat has a thread of its own. So slow processing trips the poll timeout, while a crash or
// a pause of the whole process trips the session timeout. Neither stops the consumer from fetching.

import type { Timer } from "../../sim/scheduler.ts";
import { spawn, type Task } from "../../sim/task.ts";
import { MS, msToUs } from "../../sim/time.ts";
import { CoordinatorLink } from "../client/coordinator-link.ts";
import type { ErrorName } from "../protocol/errors.ts";
import { type GroupMetadata, NO_GENERATION, UNKNOWN_MEMBER } from "../protocol/group-messages.ts";
import type { GroupHost } from "./group.ts";

export class Membership {
  readonly link: CoordinatorLink;
  /** Who this consumer is now. Without a generation, it has lost any partitions that it holds. */
  current: GroupMetadata;
  /** From a completed rebalance until it starts to join again or finds that it has been removed. */
  isStable = false;
  /** From KAFKA-10134, heartbeats also go while it waits for its assignment. */
  private isSyncing = false;
  needsRejoin = true;
  private readonly heartbeat: Timer;
  private readonly session: Timer;
  private readonly pollTimeout: Timer;
  private readonly maxPollUs: number;
  private isInPoll = false;

  constructor(
    private readonly host: GroupHost,
    groupId: string,
  ) {
    const { context, config, switches } = host.environment;
    this.link = new CoordinatorLink(host.client, "group", groupId, {
      disconnects: switches.disconnectsDeadCoordinator,
      needsStableOffsets: switches.stableOffsetFetch,
      onFound: () => {
        this.session.setIn(msToUs(config["session.timeout.ms"]));
        host.wake();
      },
    });
    this.current = {
      groupId,
      generationId: NO_GENERATION,
      memberId: UNKNOWN_MEMBER,
      groupInstanceId: config["group.instance.id"],
    };
    this.maxPollUs = msToUs(config["max.poll.interval.ms"]);
    this.heartbeat = context.timer(() => spawn(this.beat()), "liveness");
    this.session = context.timer(() => {
      if (!this.sendsHeartbeats) return;
      context.probe("consumer-session-lapsed", groupId);
      this.link.forget();
      this.heartbeat.setIn(0);
      host.wake();
    }, "liveness");
    this.pollTimeout = context.timer(() => {
      if (!this.sendsHeartbeats) return;
      context.emit({ kind: "poll-timeout", group: groupId });
      spawn(this.leave());
    });
  }

  get hasGeneration(): boolean {
    return this.current.generationId !== NO_GENERATION;
  }

  onPoll(): void {
    this.isInPoll = true;
    this.pollTimeout.cancel();
  }

  onLeavePoll(): void {
    this.isInPoll = false;
    this.pollTimeout.setIn(this.maxPollUs);
  }

  /** Runs the steps from the answer to a join until the answer to the sync. */
  *whileSyncing<T>(task: Task<T>): Task<T> {
    this.isSyncing = this.host.environment.switches.heartbeatOkWhileCompleting;
    if (this.isSyncing) this.restartTimers();
    const result = yield* task;
    this.isSyncing = false;
    return result;
  }

  becomeStable(): void {
    this.isStable = true;
    this.needsRejoin = false;
    this.restartTimers();
  }

  private get sendsHeartbeats(): boolean {
    return this.isStable || this.isSyncing;
  }

  private restartTimers(): void {
    const { config } = this.host.environment;
    if (!this.isInPoll) this.pollTimeout.setIn(this.maxPollUs);
    this.heartbeat.setIn(msToUs(config["heartbeat.interval.ms"]));
    this.session.setIn(msToUs(config["session.timeout.ms"]));
  }

  /** Acts on what the coordinator said to a request sent as `sentAs`. An answer about an earlier generation is stale. */
  hear(error: ErrorName, sentAs: GroupMetadata): void {
    if (sentAs !== this.current) return;
    if (error === "FENCED_INSTANCE_ID") this.host.subscription.error ??= { exception: "FencedInstanceIdException" };
    else if (error === "REBALANCE_IN_PROGRESS") this.needsRejoin = true;
    else if (error === "ILLEGAL_GENERATION" && this.host.environment.switches.illegalGenerationKeepsMemberId)
      this.forgetGeneration(sentAs.memberId);
    else if (error === "UNKNOWN_MEMBER_ID" || error === "ILLEGAL_GENERATION") this.forgetGeneration();
    else return;
    this.host.wake();
  }

  /** A static member says nothing, so its partitions wait for it until its session ends. */
  *leave(): Task {
    const member = this.current;
    this.forgetGeneration();
    if (member.groupInstanceId === null && member.memberId !== UNKNOWN_MEMBER && this.link.isKnown) {
      yield* this.link.call({ api: "LeaveGroup", ...member });
    }
  }

  private forgetGeneration(memberId: string = UNKNOWN_MEMBER): void {
    this.current = { ...this.current, generationId: NO_GENERATION, memberId };
    this.isStable = false;
    this.isSyncing = false;
    this.needsRejoin = true;
  }

  private *beat(): Task {
    if (!this.sendsHeartbeats) return;
    const { config } = this.host.environment;
    const sessionUs = msToUs(config["session.timeout.ms"]);
    const member = this.current;
    yield* this.link.find();
    const response =
      this.link.isKnown && member === this.current && this.sendsHeartbeats
        ? yield* this.link.call({ api: "Heartbeat", ...member })
        : undefined;
    if (member !== this.current) return;
    if (response !== undefined) this.session.setIn(sessionUs);
    this.heartbeat.setIn(
      Math.max(MS, msToUs(config[this.link.isKnown && response ? "heartbeat.interval.ms" : "retry.backoff.ms"])),
    );
    if (response !== undefined && this.sendsHeartbeats) this.hear(response.error, member);
  }
}

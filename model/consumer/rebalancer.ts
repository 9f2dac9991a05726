// One consumer's way through a rebalance: giving partitions up, joining, assigning if it is the
// leader, and taking up what it is given. Follows ConsumerCoordinator.

import { assert, present } from "../../sim/assert.ts";
import { listHas } from "../../sim/collections.ts";
import { atOnce, type Task } from "../../sim/task.ts";
import { msToUs } from "../../sim/time.ts";
import { ASSIGNORS, COOPERATIVE_ASSIGNOR } from "../assignors/assignors.ts";
import { assertAssignment } from "../assignors/invariants.ts";
import { LATE_THREAD_US } from "../buggify/client-choices.ts";
import { backOff } from "../client/backoff.ts";
import type { ConsumerError, ErrorName } from "../protocol/errors.ts";
import {
  type GroupMetadata,
  type JoinGroupResponse,
  type MemberSubscription,
  NO_GENERATION,
  type SyncGroupRequest,
  type SyncGroupResponse,
} from "../protocol/group-messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import { type GroupHost, revoke } from "./group.ts";
import type { Membership } from "./membership.ts";

const JOIN_TIMEOUT_SLACK_MS = 5000;

const RETRIED_AT_ONCE: readonly ErrorName[] = ["REBALANCE_IN_PROGRESS", "UNKNOWN_MEMBER_ID", "ILLEGAL_GENERATION"];

const FATAL: Readonly<Partial<Record<ErrorName, ConsumerError["exception"]>>> = {
  INCONSISTENT_GROUP_PROTOCOL: "InconsistentGroupProtocolException",
  INVALID_SESSION_TIMEOUT: "InvalidSessionTimeoutException",
  UNSUPPORTED_VERSION: "UnsupportedVersionException",
};

export class Rebalancer {
  /** As of the last completed rebalance. It outlives the generation, so that a zombie can be told by it. */
  metadata: GroupMetadata;
  /** Members keep their partitions only if every assignor that they have allows it. */
  readonly isCooperative: boolean;
  private lastAssignment: readonly TopicPartition[] = [];
  /** The partition counts from which this member, as leader, made the assignment. */
  private assignedFrom: ReadonlyMap<string, number> = new Map();

  constructor(
    private readonly host: GroupHost,
    private readonly membership: Membership,
    private readonly autoCommit: () => Task,
  ) {
    const { config, switches } = host.environment;
    this.metadata = membership.current;
    this.isCooperative =
      switches.cooperativeRebalance &&
      config["partition.assignment.strategy"].every((name) => name === COOPERATIVE_ASSIGNOR);
  }

  get isAssignmentOutdated(): boolean {
    return [...this.assignedFrom].some(([topic, count]) => {
      const { length } = this.host.client.metadata.topic(topic).partitions;
      return length > 0 && length !== count;
    });
  }

  *rebalance(): Task {
    const { host, membership } = this;
    yield* host.insidePoll(() => this.prepare());
    membership.isStable = false;
    const { partitionsLostMidRebalance } = host.environment.switches;
    for (let mayLose = true; host.subscription.error === undefined; mayLose = partitionsLostMidRebalance) {
      if (mayLose && !membership.hasGeneration && host.subscription.partitions.size > 0)
        yield* host.insidePoll(() => this.revokeAll());
      const assigned = yield* this.joinAndSync();
      if (assigned === undefined) continue;
      membership.becomeStable();
      yield* host.insidePoll(() => this.takeUp(assigned));
      return;
    }
  }

  *revokeAll(): Task {
    const areLost = !this.membership.hasGeneration && this.host.environment.switches.cooperativeRebalance;
    yield* revoke(this.host, [...this.host.subscription.partitions.keys()], areLost);
  }

  private *prepare(): Task {
    yield* this.autoCommit();
    if (!this.isCooperative) yield* this.revokeAll();
  }

  private *takeUp(assigned: readonly TopicPartition[]): Task {
    const { subscription, listener } = this.host;
    // The member may have been removed again while it waited for the application to poll.
    if (!this.membership.hasGeneration) return;
    this.metadata = this.membership.current;
    this.lastAssignment = assigned;
    const revoked = [...subscription.partitions.keys()].filter((partition) => !listHas(assigned, partition));
    yield* revoke(this.host, revoked, false);
    if (revoked.length > 0) this.host.environment.context.probe("second-round-of-rebalance", this.metadata.groupId);
    this.membership.needsRejoin ||= revoked.length > 0;
    const added = subscription.add(assigned);
    assert(
      subscription.partitions.size === new Set(assigned).size,
      "a member kept a partition that is no longer its own",
    );
    yield* listener.onAssigned(added);
  }

  /** Makes one attempt, and backs off if it fails. */
  private *joinAndSync(): Task<readonly TopicPartition[] | undefined> {
    const { membership } = this;
    const { environment, subscription, topics } = this.host;
    const { context, config, switches } = environment;
    const rebalanceTimeoutMs = config["max.poll.interval.ms"];
    // The eager sticky assignor remembers what the member had. The cooperative one goes by what it still holds.
    const subscriptionFor = (assignor: string): MemberSubscription => ({
      topics,
      ownedPartitions: assignor === COOPERATIVE_ASSIGNOR ? [...subscription.partitions.keys()] : this.lastAssignment,
      generationId: this.metadata.generationId,
    });
    if (subscription.partitions.size > 0) {
      assert(this.isCooperative, "an eager member joined without giving its partitions up");
      assert(
        membership.hasGeneration || !switches.partitionsLostMidRebalance,
        "a member joined with partitions that it has lost",
      );
    }
    const { groupId, memberId, groupInstanceId } = membership.current;
    const joined = yield* membership.link.call(
      {
        api: "JoinGroup",
        groupId,
        memberId,
        groupInstanceId,
        clientId: context.name,
        sessionTimeoutMs: config["session.timeout.ms"],
        rebalanceTimeoutMs,
        protocols: config["partition.assignment.strategy"].map((name) => ({
          name,
          subscription: subscriptionFor(name),
        })),
      },
      msToUs(
        Math.max(
          config["request.timeout.ms"],
          switches.boundedConsumerCalls ? rebalanceTimeoutMs + JOIN_TIMEOUT_SLACK_MS : 0,
        ),
      ),
    );
    // The heartbeat thread is idle during a join, so the answer waits for the application to poll.
    if (this.isCooperative) yield* this.host.insidePoll(atOnce(() => undefined));
    let error = joined?.error ?? "COORDINATOR_NOT_AVAILABLE";
    if (joined !== undefined && (error === "NONE" || error === "MEMBER_ID_REQUIRED")) {
      membership.current = { ...membership.current, memberId: joined.memberId, generationId: joined.generationId };
      if (joined.generationId === NO_GENERATION) return undefined;
      const synced = yield* membership.whileSyncing(this.sync(joined));
      // The heartbeat thread may have given up the generation meanwhile.
      if (synced?.error === "NONE") return membership.hasGeneration ? synced.partitions : undefined;
      context.probe("sync-failed", groupId);
      error = synced?.error ?? "COORDINATOR_NOT_AVAILABLE";
    }
    const exception = FATAL[error];
    if (exception !== undefined) subscription.error = { exception };
    membership.hear(error, membership.current);
    if (!RETRIED_AT_ONCE.includes(error)) yield* backOff(environment);
    return undefined;
  }

  private *sync(joined: JoinGroupResponse): Task<SyncGroupResponse | undefined> {
    const { membership } = this;
    const { context } = this.host.environment;
    const assignments = yield* this.assign(joined);
    if (context.buggify("late-sync-group")) yield* context.sleep(LATE_THREAD_US);
    return yield* membership.link.call({ api: "SyncGroup", ...membership.current, assignments });
  }

  private *assign({
    members,
    protocolName,
    leader,
    memberId,
    skipAssignment,
  }: JoinGroupResponse): Task<SyncGroupRequest["assignments"]> {
    const { client, environment } = this.host;
    this.assignedFrom = new Map();
    if (leader !== memberId) return [];
    const topics = [...new Set(members.flatMap(({ subscription }) => subscription.topics))].sort();
    if (topics.some((topic) => client.metadata.topic(topic).partitions.length === 0)) yield* client.refreshMetadata();
    this.assignedFrom = new Map(topics.map((topic) => [topic, client.metadata.topic(topic).partitions.length]));
    if (skipAssignment) {
      const counts = Array.from(this.assignedFrom, ([topic, partitions]) => ({ topic, partitions }));
      environment.context.emit({ kind: "assignment-skipped", group: this.membership.current.groupId, topics: counts });
      return [];
    }
    const assignment = present(ASSIGNORS[protocolName], protocolName)(this.assignedFrom, members, environment.switches);
    assertAssignment(protocolName, this.assignedFrom, members, assignment, environment.switches);
    return Array.from(assignment, ([memberId, partitions]) => ({ memberId, partitions }));
  }
}

brokerGroupCoordinator:
  seen: A member sends JoinGroup to a broker only with the switch.
  use: [group]
  measure: { count: request, where: { api: JoinGroup } }
  holds: off == 0, on > 0

offsetsTopicNeedsAllReplicas:
  seen: Without it, the offsets topic is created with one replica, and the group stops when that broker does.
  entry: kip-115-offsets-topic-single-replica
  anomaly: outage

disabledDeletionClearsMark:
  seen: After a deletion that was not allowed and a new controller, sends succeed only with the switch.
  set: { delete.topic.enable: false, metadata.max.age.ms: 1000 }
  faults: [delete-topic t at 2s, move-controller at 4s]
  measure: { count: send-result, where: { error: NONE, at: "> 7" } }
  holds: off == 0, on > 0
  undecided: t was not deleted

topicDeletionDropsOffsets:
  seen: A group that returns to a topic that was created again has no offset for it, where it had the old one.
  use: [group]
  set: { delete.topic.enable: true, auto.create.topics.enable: false, consumers.a.commit: sync }
  faults: [stop a at 3s for 4s, delete-topic t at 4s, create-topic t replicas 3 at 6s]
  measure: { first: offsets-fetched.offsets.0.offset, where: { at: "> 7" } }
  holds: off > 0, on < 0

initialRebalanceDelay:
  seen: A group's first generation comes three seconds later.
  use: [group]
  set: { group.initial.rebalance.delay.ms: 3000 }
  measure: { first: group-stable.at }
  holds: off < 1, on > 3

coordinatorLoadsToLogEnd:
  seen: A new coordinator that has yet to hear of the commit of a group's first record finds that group only with the switch.
  use: [group]
  set: { duration: 4s }
  faults: [stop coordinator(g) when group-stable]
  measure: { count: coordinator-loaded, where: { keys: has g } }
  holds: off == 0, on > 0

disconnectsDeadCoordinator:
  seen: With one commit stuck on its connection, a member gets another through after its session timeout only with the switch.
  use: [group]
  set: { duration: 16s, consumers.a.commit: sync, session.timeout.ms: 6000 }
  faults: [delay a requests OffsetCommit count 1 at 3s]
  measure: { count: commit-answered, where: { at: "> 4" } }
  holds: off == 0, on > 0

commitRetriesUnknownTopic:
  seen: A commit for a deleted topic is retried ten times a second, where each call failed at once.
  use: [group]
  set: { consumers.a.commit: sync, auto.create.topics.enable: false }
  faults: [delay a requests OffsetCommit at 3s for 2s, delete-topic t at 4s]
  measure: { count: response, where: { api: OffsetCommit, error: UNKNOWN_TOPIC_OR_PARTITION } }
  holds: off > 0, on > 5 * off

boundedConsumerCalls:
  seen: A member whose commit is held up gives it up and reads on only with the switch.
  use: [group]
  set: { consumers.a.commit: sync, default.api.timeout.ms: 2000, consumers.a.config.request.timeout.ms: 30000 }
  faults: [delay a requests OffsetCommit count 1 at 3s]
  measure: { count: read, where: { at: "> 4" } }
  holds: off == 0, on > 0

offsetsKeptWhileGroupActive:
  seen: Without it, an idle group's offsets expire while it has a member.
  use: [group]
  set:
    duration: 70s
    offsets.retention.minutes: 1
    offsets.retention.check.interval.ms: 5000
    producers.p.records: 2
    consumers.a.commit: sync
  measure: { count: offsets-expired }

newMemberJoinExpires:
  seen: A member that died while its first join was held is left out of the next generation only with the switch.
  test: model/client-switches.test.ts

memberIdRequired:
  seen: A first join gets MEMBER_ID_REQUIRED only with the switch.
  use: [group]
  measure: { count: response, where: { api: JoinGroup, error: MEMBER_ID_REQUIRED } }
  holds: off == 0, on > 0

staticMembership:
  seen: A member with a group.instance.id reads again at once after a crash, where it cannot join at all without the switch.
  use: [group]
  set: { duration: 6s, consumers.a.config.group.instance.id: a }
  faults: [kill a at 3s for 1s]
  measure: { count: read, where: { at: "> 4" } }
  holds: off == 0, on > 0

staticMembersSortFirst:
  seen: The only partition goes to the static member b, ahead of the dynamic member a, only with the switch.
  use: [group-of-two]
  set: { consumers.b.config.group.instance.id: b }
  measure: { count: read, where: { node: b } }
  holds: off == 0, on > 0

unsubscribedOffsetsExpire:
  seen: A live group's offset for a topic that no member reads any more expires only with the switch.
  use: [group-of-two]
  set:
    duration: 75s
    offsets.retention.minutes: 1
    offsets.retention.check.interval.ms: 5000
    producers.p.records: 2
    topics.u: { replicas: 3 }
    consumers.b.topic: u
  faults: [stop a at 5s]
  measure: { count: offsets-expired, where: { partitions: has t-0 } }
  holds: off == 0, on > 0

cooperativeRebalance:
  seen: Without it, a member gives up its partitions when another joins, and has to find its place again in the one that it keeps.
  use: [group-of-two]
  set: { topics.t.replicas: [[1], [2]], partition.assignment.strategy: CooperativeStickyAssignor }
  measure: { count: position, where: { node: a, at: "> 2" } }
  undecided: would not start with it

pollReturnsWithoutCoordinator:
  seen: Without it, a cooperative member reads nothing while the group waits for a late join.
  test: model/client-switches.test.ts

staticRejoinRestartsRebalance:
  seen: A static member that restarts while the leader's assignment is on its way gets partitions only with the switch.
  use: [group-of-two]
  set: { duration: 14s, consumers.b.config.group.instance.id: b }
  faults: [delay a requests SyncGroup count 1 at 2s for 6s, kill b at 5s for 1s]
  measure: { count: read, where: { node: b } }
  holds: off == 0, on > 0

stickyQuotas:
  seen: A member with two partitions keeps the first as its quota, where the first used to be moved to a newcomer.
  use: [group-of-two]
  set: { topics.t.replicas: [[1], [2]], partition.assignment.strategy: StickyAssignor }
  measure: { count: position, where: { node: b, partition: t-0 } }

staticRejoinIsStored:
  seen: Without it, a static member that has restarted is fenced by the next coordinator, which knows only its old id.
  use: [group]
  set: { duration: 12s, consumers.a.config.group.instance.id: a }
  faults: [kill a at 2s for 1s, stop coordinator(g) at 5s]
  measure: { count: response, where: { error: FENCED_INSTANCE_ID } }

heartbeatOkWhileCompleting:
  seen: A heartbeat that arrives while the group waits for its assignment has its generation checked only with the switch.
  use: [group-of-two]
  set:
    duration: 15s
    consumers.b.config.group.instance.id: b
    consumers.c: { topic: t, start: 7s, config: { group.id: g } }
    session.timeout.ms: 30000
    heartbeat.interval.ms: 1000
    max.poll.interval.ms: 3000
  faults: [delay b requests Heartbeat at 5s for 7s, delay a requests SyncGroup at 6s]
  measure: { count: response, where: { api: Heartbeat, node: b, error: ILLEGAL_GENERATION } }
  holds: off == 0, on > 0

partitionsLostMidRebalance:
  seen: Without it, a member that was removed during a rebalance goes on reading partitions that another has.
  test: model/client-switches.test.ts

syncGroupTimeout:
  seen: A member whose SyncGroup never arrives is removed before its session ends only with the switch.
  use: [group-of-two]
  set: { session.timeout.ms: 30000, max.poll.interval.ms: 4000 }
  faults: [delay b requests SyncGroup at 1s]
  measure: { count: member-removed, where: { clientId: b, reason: rebalance-timeout } }
  holds: off == 0, on > 0

stickyChecksClaims:
  seen: Without it, two members that claim a partition both keep it.
  test: model/client-switches.test.ts

# Which member gives a partition up depends on the hashes of the member ids.
stickySurplusFirst:
  seen: A member with a partition over the quota keeps its first, which a newcomer used to take.
  use: [group-of-two]
  set:
    topics.t.replicas: [[1], [2], [3], [4]]
    consumers.c: { topic: t, start: 5s, config: { group.id: g } }
    partition.assignment.strategy: StickyAssignor
  seeds: 8
  measure: { count: position, where: { node: c, partition: t-0 } }

# Who is forgotten depends on the hashes of the member ids.
stickyRereadsClaims:
  seen: Without it, a member that joins to read another topic can make partitions move between the first two.
  use: [group-of-two]
  set:
    duration: 8s
    topics: { t: { partitions: 6, replicas: 1 }, u: { replicas: 1 } }
    consumers.c: { topic: u, start: 5s, config: { group.id: g } }
    partition.assignment.strategy: StickyAssignor
  seeds: 10
  measure: { count: position, where: { node: b, partition: t-1 } }

staticLeaderStaysLeader:
  seen: Without it, nobody reads a partition that is added after a static leader has restarted.
  entry: kafka-13435-static-leader-stops-watching
  anomaly: no-progress

illegalGenerationKeepsMemberId:
  seen: Without it, the group waits for the session of a member's old id to end.
  test: model/client-switches.test.ts

stickyKeepsOlderClaims:
  seen: Without it, a member that missed one assignment has its partitions dealt out anew, and gets one that it never had.
  use: [group-of-two]
  set:
    duration: 14s
    topics.t: { partitions: 6, replicas: 1 }
    consumers.c: { topic: t, start: 7s, config: { group.id: g } }
    heartbeat.interval.ms: 1000
    partition.assignment.strategy: CooperativeStickyAssignor
  faults: [delay b requests SyncGroup count 1 at 7s for 3s]
  measure: { count: position, where: { node: b, partition: t-2 } }

rejoinUpdatesTimeouts:
  seen: A static member that came back with a session of 6 s, down from 45 s, is removed that soon after it dies only with the switch.
  use: [group-of-two]
  set: { duration: 14s, group.instance.id: x, consumers.b.config.session.timeout.ms: 6000 }
  faults: [kill a at 1.9s, kill b at 4s]
  measure: { count: member-removed, where: { reason: session-timeout } }
  holds: off == 0, on > 0

stickyKeepsLowestPartitions:
  seen: A member of two topics keeps partition 0 of each, where it kept the whole of one.
  test: model/client-switches.test.ts

coordinatorRuntime:
  seen: A commit that timed out takes effect once its record is replicated only with the switch.
  use: [group]
  set:
    duration: 14s
    replica.lag.time.max.ms: 30000
    topics.t.replicas: [[1]]
    producers.p.start: 4s
    producers.p.records: 1
    consumers.a.commit: async
  faults: [delay brokers from brokers responses Fetch at 3s for 8s, kill a at 9.5s]
  measure: { count: offset-commit, where: { offset: 1 } }
  holds: off == 0, on > 0

consumerGroupProtocol:
  seen: A member with group.protocol=consumer sends ConsumerGroupHeartbeat only with the switch.
  use: [group]
  set: { group.protocol: consumer }
  measure: { count: request, where: { api: ConsumerGroupHeartbeat } }
  holds: off == 0, on > 0
  undecided: do not offer that protocol

rejoinAtEpochZero:
  seen: Without it, a member that heard no answer to its joins reads nothing until its session has ended.
  test: model/client-switches.test.ts

revocationKeepsEpoch:
  seen: A member that gives up partitions twice has one commit fewer refused as STALE_MEMBER_EPOCH.
  test: model/client-switches.test.ts

commitCheckedPerPartition:
  seen: Without it, a commit that crosses a rise of the member's epoch is refused as STALE_MEMBER_EPOCH.
  test: model/client-switches.test.ts

assignmentInterval:
  seen: A member that joins just after another gets its partitions one heartbeat later.
  test: model/client-switches.test.ts

unsubscribedRevokedAtOnce:
  seen: Without it, a member keeps a topic that it has dropped until the next targets are worked out.
  test: wire/coordinators.test.ts

// Which of Kafka's keys that the model does not act on can be ignored without changing a verdict.
// Any other leaves a run undecided: quotas, throttles, limits, timestamps, tiered storage, and the like.

import { isAtLeast, type Release } from "../../model/config/releases.ts";

type Row = readonly [reason: string, entries: string, before?: Release];

/**
 * A key alone is harmless with any value, and a `*` in it stands for any text. `key=value` is harmless with that value.
 * The defaults are those in the jars of 2.8, 3.9 and 4.1.
 */
// biome-ignore format: a table
const HARMLESS: readonly Row[] = [
  ["addresses", `listeners *.listeners *.listener.name *.listener.names listener.security.protocol.map advertised.* host.name
    port bootstrap.servers controller.quorum.bootstrap.servers zookeeper.connect client.dns.lookup`],
  ["security", `ssl.* sasl.* zookeeper.ssl.* zookeeper.set.acl zookeeper.clientCnxnSocket security.providers delegation.token.*
    password.encoder.* authorizer.class.name principal.builder.class connections.max.reauth.ms
    connection.failed.authentication.delay.ms`],
  ["metrics", `metric.reporters metrics.* kafka.metrics.* auto.include.jmx.reporter enable.metrics.push telemetry.max.bytes
    controller.performance.*`],
  ["ids", "broker.id node.id broker.id.generation.enable reserved.broker.max.id client.id consumer.id"],
  ["paths and files", "log.dir log.dirs metadata.log.dir preallocate log.preallocate file.delete.delay.ms log.segment.delete.delay.ms"],
  ["buffers and threads", `*.buffer.bytes *.buffer.size *.buffer.load.factor *.threads num.recovery.threads.per.data.dir
    num.consumer.fetchers queued.max.message.chunks socket.listen.backlog.size *.purgatory.purge.interval.requests`],
  ["the form of bytes", "*.deserializer check.crcs compression.*.level offsets.topic.compression.codec"],
  ["a version, which is refused unless it is the release's own", "inter.broker.protocol.version *message.format.version"],
  ["clients and topics that no scenario has", "group.share.* share.* group.streams.* group.consumer.regex.* exclude.internal.topics"],
  ["tuning of what another key must turn on", `*quota.window.* remote.log.manager.* remote.log.metadata.* remote.log.reader.*
    remote.log.index.* remote.log.storage.manager.* remote.fetch.* remote.list.* zookeeper.metadata.migration.min.batch.size`],
  ["the default, for quotas and throttles", `quota.producer.default=9223372036854775807 quota.consumer.default=9223372036854775807
    leader.replication.throttled.replicas= follower.replication.throttled.replicas=
    log.cleaner.io.max.bytes.per.second=1.7976931348623157E308`],
  ["the default, for connections", `connections.max.idle.ms=600000 connections.max.idle.ms=540000 max.connections=2147483647
    max.connections.per.ip=2147483647 max.connections.per.ip.overrides= max.connection.creation.rate=2147483647
    socket.connection.setup.timeout.ms=10000 socket.connection.setup.timeout.max.ms=30000
    zookeeper.max.in.flight.requests=10 zookeeper.sync.time.ms=2000`],
  ["the default, for sizes", `socket.request.max.bytes=104857600 queued.max.request.bytes=-1 fetch.max.bytes=57671680
    offset.metadata.max.bytes=4096 max.incremental.fetch.session.cache.slots=1000 max.request.partition.size.limit=2000`],
  ["the default, for timestamps and formats", `*message.timestamp.type=CreateTime *message.downconversion.enable=true
    *message.timestamp.difference.max.ms=9223372036854775807 *message.timestamp.before.max.ms=9223372036854775807
    *message.timestamp.after.max.ms=9223372036854775807 *message.timestamp.after.max.ms=3600000`],
  ["the default, for tiered storage", `remote.log.storage.system.enable=false remote.storage.enable=false remote.log.copy.disable=false
    remote.log.delete.on.disable=false *local.retention.ms=-2 *local.retention.bytes=-2`],
  ["the default, for groups", `group.max.size=2147483647 group.consumer.max.size=2147483647 group.consumer.assignors=uniform,range
    group.consumer.min.session.timeout.ms=45000 group.consumer.max.session.timeout.ms=60000
    group.consumer.min.heartbeat.interval.ms=5000 group.consumer.max.heartbeat.interval.ms=15000
    group.consumer.migration.policy=disabled group.consumer.migration.policy=bidirectional
    group.coordinator.append.linger.ms=10 group.coordinator.append.linger.ms=5 group.coordinator.new.enable=false
    group.coordinator.rebalance.protocols=classic,consumer,streams`],
  ["the default, while the new group protocol was a preview", "group.coordinator.rebalance.protocols=classic", "4.1"],
  ["the default, for transactions", `producer.id.expiration.check.interval.ms=600000 transaction.two.phase.commit.enable=false
    add.partitions.to.txn.retry.backoff.ms=20 add.partitions.to.txn.retry.backoff.max.ms=100`],
  ["the default, for the metadata log", `metadata.log.max.record.bytes.between.snapshots=20971520
    metadata.log.max.snapshot.interval.ms=3600000 metadata.log.segment.bytes=1073741824 metadata.log.segment.min.bytes=8388608
    metadata.log.segment.ms=604800000 metadata.max.retention.bytes=104857600 metadata.max.retention.ms=604800000
    internal.metadata.delete.delay.millis=60000 internal.metadata.max.*.size.in.bytes=8388608`],
  ["the default, for the rest of a server", `eligible.leader.replicas.enable=false zookeeper.metadata.migration.enable=false
    unstable.*.versions.enable=false alter.config.policy.kraft.compatibility.enable=false log.dir.failure.timeout.ms=30000
    log.initial.task.delay.ms=30000 server.max.startup.time.ms=9223372036854775807`],
  ["the default, for the rest of a client", `allow.auto.create.topics=true interceptor.classes= metadata.max.idle.ms=300000
    metadata.recovery.rebootstrap.trigger.ms=300000 partitioner.availability.timeout.ms=0 internal.leave.group.on.close=true
    internal.auto.downgrade.txn.commit=false internal.throw.on.fetch.stable.offset.unsupported=false`],
  ["the default, on 0.8.2", "consumer.timeout.ms=-1 offsets.channel.socket.timeout.ms=10000 controller.message.queue.size=2147483647"],
];

const PATTERNS = HARMLESS.map(([, entries, before]) => {
  const choices = entries.split(/\s+/).map((entry) => {
    const pattern = entry.replaceAll(".", "\\.").replaceAll("*", "[^=]*");
    return entry.includes("=") ? pattern : `${pattern}=.*`;
  });
  return { pattern: new RegExp(`^(${choices.join("|")})$`, "i"), before };
});

export function isHarmless(key: string, value: string, release: Release): boolean {
  const setting = `${key}=${value.replace(/\s/g, "")}`;
  return PATTERNS.some(({ pattern, before }) => pattern.test(setting) && !(before && isAtLeast(release, before)));
}

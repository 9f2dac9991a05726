// Every key that Kafka defines, by scope, with the first and last release line that has it. The
// names come from the config definitions in each release's jars (for 0.8.2, those of its broker and
// its Scala consumer). They tell a real key that a release lacks from a misspelt one.

export type Scope = "broker" | "topic" | "producer" | "consumer";

/** Release lines whose keys are listed, oldest first. Not all of them can be simulated. */
export const KEY_RELEASES: readonly string[] = ["0.8.2", "0.10.2", "0.11.0", "2.3", "2.8", "3.9", "4.1"];

type KeyGroup = readonly [first: string, last: string, keys: string];

export const KAFKA_KEYS: Readonly<Record<Scope, readonly KeyGroup[]>> = {
  broker: [
    ["0.8.2", "0.8.2", `controller.message.queue.size replica.lag.max.messages`],
    ["0.8.2", "2.8", `advertised.host.name advertised.port host.name port zookeeper.sync.time.ms`],
    [
      "0.8.2",
      "3.9",
      `controlled.shutdown.max.retries controlled.shutdown.retry.backoff.ms leader.imbalance.per.broker.percentage
      offsets.commit.required.acks zookeeper.connect zookeeper.connection.timeout.ms zookeeper.session.timeout.ms`,
    ],
    [
      "0.8.2",
      "4.1",
      `auto.create.topics.enable auto.leader.rebalance.enable background.threads broker.id connections.max.idle.ms
      controlled.shutdown.enable controller.socket.timeout.ms default.replication.factor delete.topic.enable
      fetch.purgatory.purge.interval.requests leader.imbalance.check.interval.seconds log.cleaner.backoff.ms
      log.cleaner.dedupe.buffer.size log.cleaner.delete.retention.ms log.cleaner.enable
      log.cleaner.io.buffer.load.factor log.cleaner.io.buffer.size log.cleaner.io.max.bytes.per.second
      log.cleaner.min.cleanable.ratio log.cleaner.threads log.cleanup.policy log.dir log.dirs
      log.flush.interval.messages log.flush.interval.ms log.flush.offset.checkpoint.interval.ms
      log.flush.scheduler.interval.ms log.index.interval.bytes log.index.size.max.bytes log.retention.bytes
      log.retention.check.interval.ms log.retention.hours log.retention.minutes log.retention.ms log.roll.hours
      log.roll.jitter.hours log.roll.jitter.ms log.roll.ms log.segment.bytes log.segment.delete.delay.ms
      max.connections.per.ip max.connections.per.ip.overrides message.max.bytes min.insync.replicas num.io.threads
      num.network.threads num.partitions num.recovery.threads.per.data.dir num.replica.fetchers
      offset.metadata.max.bytes offsets.commit.timeout.ms offsets.load.buffer.size
      offsets.retention.check.interval.ms offsets.retention.minutes offsets.topic.compression.codec
      offsets.topic.num.partitions offsets.topic.replication.factor offsets.topic.segment.bytes
      producer.purgatory.purge.interval.requests queued.max.requests replica.fetch.max.bytes replica.fetch.min.bytes
      replica.fetch.wait.max.ms replica.high.watermark.checkpoint.interval.ms replica.lag.time.max.ms
      replica.socket.receive.buffer.bytes replica.socket.timeout.ms socket.receive.buffer.bytes
      socket.request.max.bytes socket.send.buffer.bytes unclean.leader.election.enable`,
    ],
    ["0.10.2", "2.8", `quota.consumer.default quota.producer.default`],
    [
      "0.10.2",
      "3.9",
      `broker.id.generation.enable inter.broker.protocol.version log.message.format.version
      log.message.timestamp.difference.max.ms reserved.broker.max.id zookeeper.set.acl`,
    ],
    [
      "0.10.2",
      "4.1",
      `advertised.listeners authorizer.class.name broker.rack compression.type create.topic.policy.class.name
      group.max.session.timeout.ms group.min.session.timeout.ms inter.broker.listener.name
      listener.security.protocol.map listeners log.cleaner.min.compaction.lag.ms log.message.timestamp.type
      log.preallocate metric.reporters metrics.num.samples metrics.recording.level metrics.sample.window.ms
      principal.builder.class quota.window.num quota.window.size.seconds replica.fetch.backoff.ms
      replica.fetch.response.max.bytes replication.quota.window.num replication.quota.window.size.seconds
      request.timeout.ms sasl.enabled.mechanisms sasl.kerberos.kinit.cmd sasl.kerberos.min.time.before.relogin
      sasl.kerberos.principal.to.local.rules sasl.kerberos.service.name sasl.kerberos.ticket.renew.jitter
      sasl.kerberos.ticket.renew.window.factor sasl.mechanism.inter.broker.protocol security.inter.broker.protocol
      ssl.cipher.suites ssl.client.auth ssl.enabled.protocols ssl.endpoint.identification.algorithm ssl.key.password
      ssl.keymanager.algorithm ssl.keystore.location ssl.keystore.password ssl.keystore.type ssl.protocol
      ssl.provider ssl.secure.random.implementation ssl.trustmanager.algorithm ssl.truststore.location
      ssl.truststore.password ssl.truststore.type`,
    ],
    [
      "0.11.0",
      "4.1",
      `alter.config.policy.class.name delete.records.purgatory.purge.interval.requests
      group.initial.rebalance.delay.ms log.flush.start.offset.checkpoint.interval.ms
      transaction.abort.timed.out.transaction.cleanup.interval.ms transaction.max.timeout.ms
      transaction.remove.expired.transaction.cleanup.interval.ms transaction.state.log.load.buffer.size
      transaction.state.log.min.isr transaction.state.log.num.partitions transaction.state.log.replication.factor
      transaction.state.log.segment.bytes transactional.id.expiration.ms`,
    ],
    [
      "2.3",
      "3.9",
      `control.plane.listener.name delegation.token.master.key log.message.downconversion.enable
      password.encoder.cipher.algorithm password.encoder.iterations password.encoder.key.length
      password.encoder.keyfactory.algorithm password.encoder.old.secret password.encoder.secret
      zookeeper.max.in.flight.requests`,
    ],
    [
      "2.3",
      "4.1",
      `alter.log.dirs.replication.quota.window.num alter.log.dirs.replication.quota.window.size.seconds
      client.quota.callback.class connection.failed.authentication.delay.ms connections.max.reauth.ms
      delegation.token.expiry.check.interval.ms delegation.token.expiry.time.ms delegation.token.max.lifetime.ms
      group.max.size kafka.metrics.polling.interval.secs kafka.metrics.reporters log.cleaner.max.compaction.lag.ms
      max.connections max.incremental.fetch.session.cache.slots num.replica.alter.log.dirs.threads
      queued.max.request.bytes sasl.client.callback.handler.class sasl.jaas.config sasl.login.callback.handler.class
      sasl.login.class sasl.login.refresh.buffer.seconds sasl.login.refresh.min.period.seconds
      sasl.login.refresh.window.factor sasl.login.refresh.window.jitter sasl.server.callback.handler.class
      ssl.principal.mapping.rules`,
    ],
    [
      "2.8",
      "3.9",
      `zookeeper.clientCnxnSocket zookeeper.ssl.cipher.suites zookeeper.ssl.client.enable zookeeper.ssl.crl.enable
      zookeeper.ssl.enabled.protocols zookeeper.ssl.endpoint.identification.algorithm
      zookeeper.ssl.keystore.location zookeeper.ssl.keystore.password zookeeper.ssl.keystore.type
      zookeeper.ssl.ocsp.enable zookeeper.ssl.protocol zookeeper.ssl.truststore.location
      zookeeper.ssl.truststore.password zookeeper.ssl.truststore.type`,
    ],
    [
      "2.8",
      "4.1",
      `broker.heartbeat.interval.ms broker.session.timeout.ms controller.listener.names
      controller.quorum.append.linger.ms controller.quorum.election.backoff.max.ms
      controller.quorum.election.timeout.ms controller.quorum.fetch.timeout.ms controller.quorum.request.timeout.ms
      controller.quorum.retry.backoff.ms controller.quorum.voters controller.quota.window.num
      controller.quota.window.size.seconds delegation.token.secret.key fetch.max.bytes
      initial.broker.registration.timeout.ms max.connection.creation.rate metadata.log.dir node.id process.roles
      replica.selector.class sasl.mechanism.controller.protocol sasl.server.max.receive.size security.providers
      socket.connection.setup.timeout.max.ms socket.connection.setup.timeout.ms ssl.engine.factory.class
      ssl.keystore.certificate.chain ssl.keystore.key ssl.truststore.certificates`,
    ],
    [
      "3.9",
      "3.9",
      `alter.config.policy.kraft.compatibility.enable auto.include.jmx.reporter eligible.leader.replicas.enable
      group.coordinator.new.enable group.share.max.groups metadata.log.segment.min.bytes
      zookeeper.metadata.migration.enable zookeeper.metadata.migration.min.batch.size`,
    ],
    [
      "3.9",
      "4.1",
      `compression.gzip.level compression.lz4.level compression.zstd.level controller.quorum.bootstrap.servers
      early.start.listeners group.consumer.assignors group.consumer.heartbeat.interval.ms
      group.consumer.max.heartbeat.interval.ms group.consumer.max.session.timeout.ms group.consumer.max.size
      group.consumer.migration.policy group.consumer.min.heartbeat.interval.ms group.consumer.min.session.timeout.ms
      group.consumer.session.timeout.ms group.coordinator.append.linger.ms group.coordinator.rebalance.protocols
      group.coordinator.threads group.share.delivery.count.limit group.share.enable
      group.share.heartbeat.interval.ms group.share.max.heartbeat.interval.ms
      group.share.max.record.lock.duration.ms group.share.max.session.timeout.ms group.share.max.size
      group.share.min.heartbeat.interval.ms group.share.min.record.lock.duration.ms
      group.share.min.session.timeout.ms group.share.partition.max.record.locks group.share.record.lock.duration.ms
      group.share.session.timeout.ms log.dir.failure.timeout.ms log.initial.task.delay.ms log.local.retention.bytes
      log.local.retention.ms log.message.timestamp.after.max.ms log.message.timestamp.before.max.ms
      max.request.partition.size.limit metadata.log.max.record.bytes.between.snapshots
      metadata.log.max.snapshot.interval.ms metadata.log.segment.bytes metadata.log.segment.ms
      metadata.max.idle.interval.ms metadata.max.retention.bytes metadata.max.retention.ms
      producer.id.expiration.check.interval.ms producer.id.expiration.ms remote.fetch.max.wait.ms
      remote.log.index.file.cache.total.size.bytes remote.log.manager.copier.thread.pool.size
      remote.log.manager.copy.max.bytes.per.second remote.log.manager.copy.quota.window.num
      remote.log.manager.copy.quota.window.size.seconds remote.log.manager.expiration.thread.pool.size
      remote.log.manager.fetch.max.bytes.per.second remote.log.manager.fetch.quota.window.num
      remote.log.manager.fetch.quota.window.size.seconds remote.log.manager.task.interval.ms
      remote.log.manager.task.retry.backoff.max.ms remote.log.manager.task.retry.backoff.ms
      remote.log.manager.task.retry.jitter remote.log.manager.thread.pool.size
      remote.log.metadata.custom.metadata.max.bytes remote.log.metadata.manager.class.name
      remote.log.metadata.manager.class.path remote.log.metadata.manager.impl.prefix
      remote.log.metadata.manager.listener.name remote.log.reader.max.pending.tasks remote.log.reader.threads
      remote.log.storage.manager.class.name remote.log.storage.manager.class.path
      remote.log.storage.manager.impl.prefix remote.log.storage.system.enable sasl.login.connect.timeout.ms
      sasl.login.read.timeout.ms sasl.login.retry.backoff.max.ms sasl.login.retry.backoff.ms
      sasl.oauthbearer.clock.skew.seconds sasl.oauthbearer.expected.audience sasl.oauthbearer.expected.issuer
      sasl.oauthbearer.jwks.endpoint.refresh.ms sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms
      sasl.oauthbearer.jwks.endpoint.retry.backoff.ms sasl.oauthbearer.jwks.endpoint.url
      sasl.oauthbearer.scope.claim.name sasl.oauthbearer.sub.claim.name sasl.oauthbearer.token.endpoint.url
      server.max.startup.time.ms socket.listen.backlog.size ssl.allow.dn.changes ssl.allow.san.changes
      telemetry.max.bytes transaction.partition.verification.enable unclean.leader.election.interval.ms
      unstable.api.versions.enable unstable.feature.versions.enable`,
    ],
    [
      "4.1",
      "4.1",
      `add.partitions.to.txn.retry.backoff.max.ms add.partitions.to.txn.retry.backoff.ms
      controller.performance.always.log.threshold.ms controller.performance.sample.period.ms
      group.consumer.regex.refresh.interval.ms group.share.assignors group.share.max.share.sessions
      group.share.persister.class.name group.streams.heartbeat.interval.ms group.streams.max.heartbeat.interval.ms
      group.streams.max.session.timeout.ms group.streams.max.size group.streams.max.standby.replicas
      group.streams.min.heartbeat.interval.ms group.streams.min.session.timeout.ms
      group.streams.num.standby.replicas group.streams.session.timeout.ms internal.metadata.delete.delay.millis
      internal.metadata.log.segment.bytes internal.metadata.max.batch.size.in.bytes
      internal.metadata.max.fetch.size.in.bytes remote.list.offsets.request.timeout.ms
      sasl.oauthbearer.assertion.algorithm sasl.oauthbearer.assertion.claim.aud
      sasl.oauthbearer.assertion.claim.exp.seconds sasl.oauthbearer.assertion.claim.iss
      sasl.oauthbearer.assertion.claim.jti.include sasl.oauthbearer.assertion.claim.nbf.seconds
      sasl.oauthbearer.assertion.claim.sub sasl.oauthbearer.assertion.file
      sasl.oauthbearer.assertion.private.key.file sasl.oauthbearer.assertion.private.key.passphrase
      sasl.oauthbearer.assertion.template.file sasl.oauthbearer.client.credentials.client.id
      sasl.oauthbearer.client.credentials.client.secret sasl.oauthbearer.jwt.retriever.class
      sasl.oauthbearer.jwt.validator.class sasl.oauthbearer.scope share.coordinator.append.linger.ms
      share.coordinator.cold.partition.snapshot.interval.ms share.coordinator.load.buffer.size
      share.coordinator.snapshot.update.records.per.snapshot share.coordinator.state.topic.compression.codec
      share.coordinator.state.topic.min.isr share.coordinator.state.topic.num.partitions
      share.coordinator.state.topic.prune.interval.ms share.coordinator.state.topic.replication.factor
      share.coordinator.state.topic.segment.bytes share.coordinator.threads share.coordinator.write.timeout.ms
      share.fetch.purgatory.purge.interval.requests transaction.two.phase.commit.enable`,
    ],
  ],
  topic: [
    [
      "0.8.2",
      "4.1",
      `cleanup.policy delete.retention.ms file.delete.delay.ms flush.messages flush.ms index.interval.bytes
      max.message.bytes min.cleanable.dirty.ratio min.insync.replicas retention.bytes retention.ms segment.bytes
      segment.index.bytes segment.jitter.ms segment.ms unclean.leader.election.enable`,
    ],
    ["0.10.2", "3.9", `message.format.version message.timestamp.difference.max.ms`],
    [
      "0.10.2",
      "4.1",
      `compression.type follower.replication.throttled.replicas leader.replication.throttled.replicas
      message.timestamp.type min.compaction.lag.ms preallocate`,
    ],
    ["2.3", "3.9", `message.downconversion.enable`],
    ["2.3", "4.1", `max.compaction.lag.ms`],
    [
      "3.9",
      "4.1",
      `compression.gzip.level compression.lz4.level compression.zstd.level local.retention.bytes local.retention.ms
      message.timestamp.after.max.ms message.timestamp.before.max.ms remote.log.copy.disable
      remote.log.delete.on.disable remote.storage.enable`,
    ],
    ["4.1", "4.1", `internal.segment.bytes`],
  ],
  producer: [
    ["0.8.2", "0.10.2", `block.on.buffer.full metadata.fetch.timeout.ms timeout.ms`],
    [
      "0.8.2",
      "4.1",
      `acks batch.size bootstrap.servers buffer.memory client.id compression.type key.serializer linger.ms
      max.in.flight.requests.per.connection max.request.size metadata.max.age.ms metric.reporters
      metrics.num.samples metrics.sample.window.ms receive.buffer.bytes reconnect.backoff.ms retries
      retry.backoff.ms send.buffer.bytes value.serializer`,
    ],
    [
      "0.10.2",
      "4.1",
      `connections.max.idle.ms interceptor.classes max.block.ms partitioner.class request.timeout.ms sasl.jaas.config
      sasl.kerberos.kinit.cmd sasl.kerberos.min.time.before.relogin sasl.kerberos.service.name
      sasl.kerberos.ticket.renew.jitter sasl.kerberos.ticket.renew.window.factor sasl.mechanism security.protocol
      ssl.cipher.suites ssl.enabled.protocols ssl.endpoint.identification.algorithm ssl.key.password
      ssl.keymanager.algorithm ssl.keystore.location ssl.keystore.password ssl.keystore.type ssl.protocol
      ssl.provider ssl.secure.random.implementation ssl.trustmanager.algorithm ssl.truststore.location
      ssl.truststore.password ssl.truststore.type`,
    ],
    [
      "0.11.0",
      "4.1",
      `enable.idempotence metrics.recording.level reconnect.backoff.max.ms transaction.timeout.ms transactional.id`,
    ],
    [
      "2.3",
      "4.1",
      `client.dns.lookup delivery.timeout.ms sasl.client.callback.handler.class sasl.login.callback.handler.class
      sasl.login.class sasl.login.refresh.buffer.seconds sasl.login.refresh.min.period.seconds
      sasl.login.refresh.window.factor sasl.login.refresh.window.jitter`,
    ],
    ["2.8", "2.8", `internal.auto.downgrade.txn.commit`],
    [
      "2.8",
      "4.1",
      `metadata.max.idle.ms security.providers socket.connection.setup.timeout.max.ms
      socket.connection.setup.timeout.ms ssl.engine.factory.class ssl.keystore.certificate.chain ssl.keystore.key
      ssl.truststore.certificates`,
    ],
    ["3.9", "3.9", `auto.include.jmx.reporter`],
    [
      "3.9",
      "4.1",
      `compression.gzip.level compression.lz4.level compression.zstd.level enable.metrics.push
      metadata.recovery.strategy partitioner.adaptive.partitioning.enable partitioner.availability.timeout.ms
      partitioner.ignore.keys retry.backoff.max.ms sasl.login.connect.timeout.ms sasl.login.read.timeout.ms
      sasl.login.retry.backoff.max.ms sasl.login.retry.backoff.ms sasl.oauthbearer.clock.skew.seconds
      sasl.oauthbearer.expected.audience sasl.oauthbearer.expected.issuer sasl.oauthbearer.header.urlencode
      sasl.oauthbearer.jwks.endpoint.refresh.ms sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms
      sasl.oauthbearer.jwks.endpoint.retry.backoff.ms sasl.oauthbearer.jwks.endpoint.url
      sasl.oauthbearer.scope.claim.name sasl.oauthbearer.sub.claim.name sasl.oauthbearer.token.endpoint.url`,
    ],
    [
      "4.1",
      "4.1",
      `metadata.recovery.rebootstrap.trigger.ms sasl.oauthbearer.assertion.algorithm
      sasl.oauthbearer.assertion.claim.aud sasl.oauthbearer.assertion.claim.exp.seconds
      sasl.oauthbearer.assertion.claim.iss sasl.oauthbearer.assertion.claim.jti.include
      sasl.oauthbearer.assertion.claim.nbf.seconds sasl.oauthbearer.assertion.claim.sub
      sasl.oauthbearer.assertion.file sasl.oauthbearer.assertion.private.key.file
      sasl.oauthbearer.assertion.private.key.passphrase sasl.oauthbearer.assertion.template.file
      sasl.oauthbearer.client.credentials.client.id sasl.oauthbearer.client.credentials.client.secret
      sasl.oauthbearer.jwt.retriever.class sasl.oauthbearer.jwt.validator.class sasl.oauthbearer.scope
      transaction.two.phase.commit.enable`,
    ],
  ],
  consumer: [
    [
      "0.8.2",
      "0.8.2",
      `auto.commit.enable consumer.id consumer.timeout.ms dual.commit.enabled fetch.message.max.bytes
      fetch.wait.max.ms num.consumer.fetchers offsets.channel.backoff.ms offsets.channel.socket.timeout.ms
      offsets.commit.max.retries offsets.storage queued.max.message.chunks rebalance.backoff.ms
      rebalance.max.retries refresh.leader.backoff.ms socket.receive.buffer.bytes socket.timeout.ms
      zookeeper.connect zookeeper.connection.timeout.ms zookeeper.session.timeout.ms zookeeper.sync.time.ms`,
    ],
    [
      "0.8.2",
      "4.1",
      `auto.commit.interval.ms auto.offset.reset client.id exclude.internal.topics fetch.min.bytes group.id
      partition.assignment.strategy`,
    ],
    [
      "0.10.2",
      "4.1",
      `bootstrap.servers check.crcs connections.max.idle.ms enable.auto.commit fetch.max.bytes fetch.max.wait.ms
      heartbeat.interval.ms interceptor.classes internal.leave.group.on.close key.deserializer
      max.partition.fetch.bytes max.poll.interval.ms max.poll.records metadata.max.age.ms metric.reporters
      metrics.num.samples metrics.recording.level metrics.sample.window.ms receive.buffer.bytes reconnect.backoff.ms
      request.timeout.ms retry.backoff.ms sasl.jaas.config sasl.kerberos.kinit.cmd
      sasl.kerberos.min.time.before.relogin sasl.kerberos.service.name sasl.kerberos.ticket.renew.jitter
      sasl.kerberos.ticket.renew.window.factor sasl.mechanism security.protocol send.buffer.bytes session.timeout.ms
      ssl.cipher.suites ssl.enabled.protocols ssl.endpoint.identification.algorithm ssl.key.password
      ssl.keymanager.algorithm ssl.keystore.location ssl.keystore.password ssl.keystore.type ssl.protocol
      ssl.provider ssl.secure.random.implementation ssl.trustmanager.algorithm ssl.truststore.location
      ssl.truststore.password ssl.truststore.type value.deserializer`,
    ],
    ["0.11.0", "4.1", `isolation.level reconnect.backoff.max.ms`],
    [
      "2.3",
      "4.1",
      `allow.auto.create.topics client.dns.lookup client.rack default.api.timeout.ms group.instance.id
      sasl.client.callback.handler.class sasl.login.callback.handler.class sasl.login.class
      sasl.login.refresh.buffer.seconds sasl.login.refresh.min.period.seconds sasl.login.refresh.window.factor
      sasl.login.refresh.window.jitter`,
    ],
    [
      "2.8",
      "4.1",
      `internal.throw.on.fetch.stable.offset.unsupported security.providers socket.connection.setup.timeout.max.ms
      socket.connection.setup.timeout.ms ssl.engine.factory.class ssl.keystore.certificate.chain ssl.keystore.key
      ssl.truststore.certificates`,
    ],
    ["3.9", "3.9", `auto.include.jmx.reporter`],
    [
      "3.9",
      "4.1",
      `enable.metrics.push group.protocol group.remote.assignor metadata.recovery.strategy retry.backoff.max.ms
      sasl.login.connect.timeout.ms sasl.login.read.timeout.ms sasl.login.retry.backoff.max.ms
      sasl.login.retry.backoff.ms sasl.oauthbearer.clock.skew.seconds sasl.oauthbearer.expected.audience
      sasl.oauthbearer.expected.issuer sasl.oauthbearer.header.urlencode sasl.oauthbearer.jwks.endpoint.refresh.ms
      sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms sasl.oauthbearer.jwks.endpoint.retry.backoff.ms
      sasl.oauthbearer.jwks.endpoint.url sasl.oauthbearer.scope.claim.name sasl.oauthbearer.sub.claim.name
      sasl.oauthbearer.token.endpoint.url`,
    ],
    [
      "4.1",
      "4.1",
      `metadata.recovery.rebootstrap.trigger.ms sasl.oauthbearer.assertion.algorithm
      sasl.oauthbearer.assertion.claim.aud sasl.oauthbearer.assertion.claim.exp.seconds
      sasl.oauthbearer.assertion.claim.iss sasl.oauthbearer.assertion.claim.jti.include
      sasl.oauthbearer.assertion.claim.nbf.seconds sasl.oauthbearer.assertion.claim.sub
      sasl.oauthbearer.assertion.file sasl.oauthbearer.assertion.private.key.file
      sasl.oauthbearer.assertion.private.key.passphrase sasl.oauthbearer.assertion.template.file
      sasl.oauthbearer.client.credentials.client.id sasl.oauthbearer.client.credentials.client.secret
      sasl.oauthbearer.jwt.retriever.class sasl.oauthbearer.jwt.validator.class sasl.oauthbearer.scope
      share.acknowledgement.mode`,
    ],
  ],
};

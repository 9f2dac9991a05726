// Small deployments as the files that would describe them: uneven racks, any placement, and some already in bad shape.

import fc from "fast-check";
import { deploymentOf } from "../../audit/deployment/deployment.ts";
import { idOf } from "../../audit/deployment/merge-nodes.ts";
import { oneOf, sometimes, weighted } from "./choices.ts";
import { deploymentFrom } from "./support.ts";

const RELEASES = [
  ...["0.8.2", "0.10.2", "0.11.0", "2.0", "2.3", "2.8", "3.6", "3.9"].map((release) => [release, "zookeeper"]),
  ...["3.3", "3.4", "3.7", "3.9", "4.0", "4.1", "4.2", "4.4", "4.4"].map((release) => [release, "kraft"]),
];
const IDS = [
  [1, 2, 3, 4, 5, 6],
  [0, 1, 2, 3, 4, 5],
  [1003, 7, 20, 0, 1001, 11],
];

const lines = (config) =>
  Object.entries(config)
    .flatMap(([key, value]) => (value === undefined ? [] : `${key}=${value}\n`))
    .join("");

function partitionsOf(ids, factor) {
  const replicas = fc.shuffledSubarray(ids, { minLength: factor, maxLength: factor });
  const partition = fc.record({ replicas, behind: sometimes(factor > 1 ? 8 : 0, oneOf(1)) });
  return fc.array(partition, { minLength: 1, maxLength: 3 });
}

function topicOf(ids, name) {
  const factors = oneOf(1, 2, 3, 3, 3, 3, 3, 3, 4, 4).map((factor) => Math.min(factor, ids.length));
  return factors.chain((factor) =>
    fc.record({
      name: fc.constant(name),
      factor: fc.constant(factor),
      partitions: sometimes(80, partitionsOf(ids, factor)),
      minIsr: sometimes(30, oneOf(1, 2, 2, 3)),
      isUnclean: sometimes(15, oneOf(true)),
    }),
  );
}

function described({ name, factor, partitions, minIsr, isUnclean }, down) {
  const configs = lines({ "min.insync.replicas": minIsr, "unclean.leader.election.enable": isUnclean });
  const heading = `Topic: ${name}\tPartitionCount: ${partitions?.length ?? 2}\tReplicationFactor: ${factor}\tConfigs: ${configs.trim().replace("\n", ",")}\n`;
  const rows = (partitions ?? []).map(({ replicas, behind = 0 }, index) => {
    const inSync = replicas.slice(0, replicas.length - behind);
    const running = inSync.filter((id) => id !== down);
    return `\tTopic: ${name}\tPartition: ${index}\tLeader: ${running[0] ?? -1}\tReplicas: ${replicas}\tIsr: ${running.length > 0 ? running : inSync}\n`;
  });
  return heading + rows.join("");
}

/** Storage is a matter of the platform, so no broker's own file can say that it is ephemeral. */
export function generatedDeployment({ files, options, ephemeralIds }) {
  const { inputs } = deploymentFrom(files, options);
  const sections = inputs.sections.map((section) =>
    section.scope === "broker" && ephemeralIds.includes(idOf(section))
      ? { ...section, isEphemeral: { value: true, place: section.place } }
      : section,
  );
  return deploymentOf({ ...inputs, sections });
}

export const deployments = fc
  .tuple(oneOf(2, 3, 3, 4, 4, 5, 6), oneOf(...IDS), oneOf(...RELEASES))
  .chain(([count, allIds, [release, mode]]) => {
    const ids = allIds.slice(0, count);
    const racksOf = (length) =>
      weighted(
        [3, fc.constant(Array.from({ length }, (_, index) => "abc"[index % 3]))],
        [2, fc.array(oneOf("a", "b", "c"), { minLength: length, maxLength: length })],
      );
    const hasIdempotence = !["0.8.2", "0.10.2"].includes(release);
    const idempotent = hasIdempotence ? "enable.idempotence=true" : "acks=all\nretries=0";
    return fc.record({
      ids: fc.constant(ids),
      release: fc.constant(release),
      mode: fc.constant(mode),
      racks: sometimes(85, racksOf(count)),
      isCombined: fc.boolean(),
      voterCount: oneOf(1, 3, 3, 3, 3, 3, 5),
      voterRacks: racksOf(5),
      minIsr: oneOf(1, 2, 2, 2, 2),
      dissenter: sometimes(
        20,
        fc.record({
          id: oneOf(...ids),
          config: oneOf(
            { "min.insync.replicas": 1 },
            { "min.insync.replicas": 3 },
            { "unclean.leader.election.enable": true },
          ),
        }),
      ),
      down: sometimes(15, oneOf(...ids)),
      ephemeralIds: weighted([8, fc.constant([])], [1, fc.constant(ids)], [1, fc.subarray(ids)]),
      offsetsFactor: oneOf(1, 3, 3, 3, 3, 3, 3).map((factor) => Math.min(factor, count)),
      orders: topicOf(ids, "orders"),
      stock: sometimes(30, topicOf(ids, "stock")),
      offsets: sometimes(25, partitionsOf(ids, Math.min(3, count))),
      client: sometimes(hasIdempotence ? 20 : 0, oneOf("librdkafka")),
      producer: oneOf(
        idempotent,
        idempotent,
        idempotent,
        "acks=all\nretries=0",
        hasIdempotence ? "transactional.id=t" : idempotent,
        "acks=1",
      ),
      consumer: sometimes(
        release === "0.8.2" ? 0 : 40,
        oneOf(
          "enable.auto.commit=true",
          "enable.auto.commit=false",
          ...(hasIdempotence ? ["isolation.level=read_committed"] : []),
        ),
      ),
    });
  })
  .map((drawn) => {
    const { ids, release, mode, racks, isCombined, voterRacks, minIsr, dissenter, offsetsFactor } = drawn;
    const { orders, stock, offsets, client, producer, consumer, down, ephemeralIds } = drawn;
    const voters = (isCombined ? ids : [101, 102, 103, 104, 105]).slice(0, drawn.voterCount);
    const nodeFile = (id, roles, rack) =>
      lines({
        ...(mode === "kraft"
          ? {
              "process.roles": roles,
              "node.id": id,
              "controller.quorum.voters": voters.map((each) => `${each}@h${each}:9093`),
            }
          : { "zookeeper.connect": "z:2181", "broker.id": id }),
        "broker.rack": rack,
        "min.insync.replicas": minIsr,
        "offsets.topic.replication.factor": offsetsFactor,
        ...(dissenter?.id === id && dissenter.config),
      });
    const dedicated = mode === "kraft" && !isCombined ? voters : [];
    const internal = offsets && { name: "__consumer_offsets", factor: offsets[0].replicas.length, partitions: offsets };
    const files = Object.fromEntries([
      ...ids.map((id, index) => [
        `broker-${id}`,
        nodeFile(id, voters.includes(id) ? "broker,controller" : "broker", racks?.[index]),
      ]),
      ...dedicated.map((id, index) => [`controller-${id}`, nodeFile(id, "controller", racks && voterRacks[index])]),
      ...[orders, stock, internal].filter(Boolean).map((topic) => [`${topic.name}.txt`, described(topic, down)]),
      ["producer", `bootstrap.servers=k:9092\n${producer}\n`],
      ...(consumer ? [["consumer", `group.id=g\nauto.offset.reset=earliest\n${consumer}\n`]] : []),
    ]);
    return { files, options: { release, client }, ephemeralIds };
  });

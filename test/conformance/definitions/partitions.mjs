// Compares the choice of a partition: for a record, for a group and for a transactional id.
import { coordinatorPartition } from "../../../dist/model/broker/internal-topics.js";
import { releaseHasKey } from "../../../dist/model/config/resolve.js";
import { PARTITIONERS } from "../../../dist/model/producer/partitioners.js";
import { murmur2 } from "../../../dist/model/protocol/hashes.js";
import { indexOf } from "../../../dist/model/protocol/names.js";
import { Tally } from "./tally.mjs";

const CHARACTERS = [..."abcxyzABC0189-_. éß消费组😀"];

/** Its hash is the one 32-bit integer that has no absolute value. */
const LOWEST_HASH = "polygenelubricants";

const upTo = (count) => Array.from({ length: count }, (_, index) => index);

export async function compareKeyPartitioner({ release, switches, ask, random, cases }) {
  const tally = new Tally(release, "murmur2 and key partitioner");
  const partitioner = PARTITIONERS.DefaultPartitioner(random, switches);
  for (let index = 0; index < cases; index++) {
    const key = Buffer.from(upTo(random.below(random.pick([8, 300]))).map(() => random.below(256)));
    const partitionCount = 1 + random.below(100);
    const available = upTo(partitionCount).filter((each) => each % 3 !== 0);
    const bytes = key.toString("latin1");
    const model = [murmur2(bytes), partitioner.partition({ topic: "topic" }, bytes, { partitionCount, available })];
    const words = ["key", key.toString("hex"), partitionCount];
    tally.expectEqual(words.join(" "), model, (await ask(...words)).map(Number));
  }
  return tally;
}

export async function compareRoundRobinPartitioner({ release, switches, ask, random, cases }) {
  const tally = new Tally(release, "RoundRobinPartitioner");
  for (let index = 0; index < cases; index++) {
    const partitionCount = 1 + random.below(8);
    const records = upTo(20).map(() => ({
      topic: random.pick(["a", "b"]),
      available: upTo(partitionCount).filter(() => random.below(4) > 0),
    }));
    const partitioner = PARTITIONERS.RoundRobinPartitioner(random, switches);
    const model = records.map(({ topic, available }) =>
      partitioner.partition({ topic }, null, { partitionCount, available }),
    );
    const words = ["round-robin", partitionCount, ...records.map(({ topic, available }) => `${topic}:${available}`)];
    tally.expectEqual(words.join(" "), model, (await ask(...words)).map(Number));
  }
  return tally;
}

export async function compareCoordinators({ release, ask, random, cases }) {
  const tally = new Tally(release, "coordinator partition");
  for (const type of releaseHasKey(release, "producer", "transactional.id") ? ["group", "transaction"] : ["group"]) {
    for (let index = 0; index < cases; index++) {
      const key =
        index === 0
          ? LOWEST_HASH
          : upTo(1 + random.below(30))
              .map(() => random.pick(CHARACTERS))
              .join("");
      const partitions = index % 2 === 0 ? 50 : 1 + random.below(200);
      const [kafka] = await ask("coordinator", type, Buffer.from(key).toString("hex"), partitions);
      const model = indexOf(coordinatorPartition({ name: type, partitions }, key));
      tally.expectEqual(`${type} "${key}" in ${partitions}`, model, Number(kafka));
    }
  }
  return tally;
}

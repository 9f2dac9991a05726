// Compares the choice of a partition: for a record, for a group and for a transactional id.

import { releaseHasKey } from "../../../dist/model/config/resolve.js";
import { coordinatorPartition } from "../../../dist/model/coordinator/internal-topics.js";
import { PARTITIONERS } from "../../../dist/model/producer/partitioners.js";
import { murmur2 } from "../../../dist/model/protocol/hashes.js";
import { indexOf } from "../../../dist/model/protocol/names.js";
import { Tally } from "./tally.mjs";

const CHARACTERS = [..."abcxyzABC0189-_. éß消费组😀"];

/** Its hash is the one 32-bit integer that has no absolute value. */
const LOWEST_HASH = "polygenelubricants";

const upTo = (count) => Array.from({ length: count }, (_, index) => index);

/** Each case is a question for Kafka, and the numbers with which the model answers it. */
async function compareAnswers(check, { release, ask }, cases) {
  const tally = new Tally(release, check);
  const answers = await ask(cases.map(({ words }) => words));
  for (const [index, { words, model }] of cases.entries())
    tally.expectEqual(words.join(" "), model.join(" "), answers[index].join(" "));
  return tally;
}

export function compareKeyPartitioner(setting) {
  const { switches, random, cases } = setting;
  const partitioner = PARTITIONERS.DefaultPartitioner(random, switches);
  const newCase = () => {
    const key = Buffer.from(upTo(random.below(random.pick([8, 300]))).map(() => random.below(256)));
    const partitionCount = 1 + random.below(100);
    const available = upTo(partitionCount).filter((each) => each % 3 !== 0);
    const bytes = key.toString("latin1");
    const model = [murmur2(bytes), partitioner.partition({ topic: "topic" }, bytes, { partitionCount, available })];
    return { words: ["key", key.toString("hex"), partitionCount], model };
  };
  return compareAnswers("murmur2 and key partitioner", setting, upTo(cases).map(newCase));
}

export function compareRoundRobinPartitioner(setting) {
  const { switches, random, cases } = setting;
  const newCase = () => {
    const partitionCount = 1 + random.below(8);
    const records = upTo(10).map(() => ({
      topic: random.pick(["a", "b"]),
      available: upTo(partitionCount).filter(() => random.below(4) > 0),
    }));
    const partitioner = PARTITIONERS.RoundRobinPartitioner(random, switches);
    return {
      words: ["round-robin", partitionCount, ...records.map(({ topic, available }) => `${topic}:${available}`)],
      model: records.map(({ topic, available }) =>
        partitioner.partition({ topic }, null, { partitionCount, available }),
      ),
    };
  };
  return compareAnswers("RoundRobinPartitioner", setting, upTo(cases).map(newCase));
}

export function compareCoordinators(setting) {
  const { release, random, cases } = setting;
  const types = releaseHasKey(release, "producer", "transactional.id") ? ["group", "transaction"] : ["group"];
  const newCase = (type, index) => {
    const characters = upTo(1 + random.below(30)).map(() => random.pick(CHARACTERS));
    const key = index === 0 ? LOWEST_HASH : characters.join("");
    const partitions = index % 2 === 0 ? 50 : 1 + random.below(200);
    return {
      words: ["coordinator", type, Buffer.from(key).toString("hex"), partitions],
      model: [indexOf(coordinatorPartition({ name: type, partitions }, key))],
    };
  };
  const all = types.flatMap((type) => upTo(cases).map((index) => newCase(type, index)));
  return compareAnswers("coordinator partition", setting, all);
}

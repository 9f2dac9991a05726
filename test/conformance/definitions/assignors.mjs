// Compares assignors on random groups. A result is who gets which partitions; their order within a share is not compared.

import { ASSIGNORS, COOPERATIVE_ASSIGNOR, SERVER_ASSIGNORS } from "../../../dist/model/assignors/assignors.js";
import { isAtLeast } from "../../../dist/model/config/releases.js";
import { topicOf } from "../../../dist/model/protocol/names.js";
import { RandomGroup } from "./groups.mjs";
import { exceptionIn, pairsOf } from "./oracle.mjs";
import { Tally } from "./tally.mjs";

const REBALANCES = 8;

/** Each assignor, and the first release that has it. A later `exactFrom` means that the model only approximates it until then. */
const KAFKAS = [
  { question: "scala-assignor", name: "range", since: "0.8.2", until: "0.9" },
  { question: "scala-assignor", name: "roundrobin", since: "0.8.2", until: "0.9", needsEqualTopics: true },
  { question: "client-assignor", name: "RangeAssignor", since: "0.9" },
  { question: "client-assignor", name: "RoundRobinAssignor", since: "0.9" },
  { question: "client-assignor", name: "StickyAssignor", since: "0.11", exactFrom: "2.5" },
  { question: "client-assignor", name: "CooperativeStickyAssignor", since: "2.4", exactFrom: "2.5" },
  { question: "server-assignor", name: "range", since: "4.0" },
  { question: "server-assignor", name: "uniform", since: "4.0" },
];

export async function compareAssignors(setting) {
  const { release } = setting;
  const tallies = [];
  for (const assignor of KAFKAS) {
    const isOffered = isAtLeast(release, assignor.since) && !(assignor.until && isAtLeast(release, assignor.until));
    if (isOffered) tallies.push(await compareAssignor(assignor, setting));
  }
  return tallies;
}

async function compareAssignor(
  { question, name, exactFrom, needsEqualTopics },
  { release, switches, ask, random, cases },
) {
  const isOnServer = question === "server-assignor";
  const tally = new Tally(release, isOnServer ? `${name} (KIP-848)` : name);
  const assign = (isOnServer ? SERVER_ASSIGNORS : ASSIGNORS)[name];
  const isExact = exactFrom === undefined || isAtLeast(release, exactFrom);
  const can = {
    differ: !needsEqualTopics,
    beStatic: isAtLeast(release, "2.3"),
    claimTwice: !isOnServer,
    knowTopicIds: isOnServer,
  };
  let groups = Array.from({ length: Math.ceil(cases / REBALANCES) }, () => new RandomGroup(random, can));
  for (let round = 0; round < REBALANCES; round++) {
    const questions = groups.map((group) => [question, name, ...wordsOf(group)]);
    const answers = await ask(questions);
    groups = groups.map((group, index) => {
      const model = assign(group.subscribedCounts, group.members, switches);
      const exception = exceptionIn(answers[index]);
      const kafka = exception === undefined ? sharesIn(answers[index]) : undefined;
      const [ours, theirs] = [textOf(model), kafka === undefined ? `throws ${exception}` : textOf(kafka)];
      const excuse =
        ours === theirs ? undefined : excuseFor({ model, kafka, exception }, group, { release, name, isExact });
      if (excuse === undefined) tally.expectEqual(questions[index].join(" "), ours, theirs);
      else tally.excuse(excuse);
      if (kafka === undefined) return new RandomGroup(random, can);
      group.advance(kafka);
      return group;
    });
  }
  return tally;
}

function wordsOf({ subscribedCounts, members }) {
  return [
    [...subscribedCounts].map((pair) => pair.join("=")).join(),
    ...members.map(({ memberId, groupInstanceId, subscription: { topics, generationId, ownedPartitions } }) =>
      [memberId, groupInstanceId, topics, generationId, ownedPartitions].join("|"),
    ),
  ];
}

function sharesIn(answer) {
  return new Map(Array.from(pairsOf(answer), ([memberId, text]) => [memberId, text.split(",").filter(Boolean)]));
}

function textOf(shares) {
  return Array.from(shares, ([memberId, share]) => `${memberId}=${share.toSorted()}`)
    .sort()
    .join(" ");
}

/** Names the known difference that this is, if it is one. `kafka` is undefined if it threw. Even then, the model's assignment must be sound. */
function excuseFor({ model, kafka, exception }, group, { release, name, isExact }) {
  // From KAFKA-9987 until KAFKA-12984, all who claim a partition keep it, in the model too.
  const mayShare = name.includes("Sticky") && isAtLeast(release, "2.5") && !isAtLeast(release, "2.8");
  if (!isSound(model, group, name === COOPERATIVE_ASSIGNOR, mayShare)) return undefined;
  if (mayShare && exception?.includes("at maximum capacity"))
    return "Kafka throws after two members keep one partition";
  if (name.includes("Sticky") && exception?.includes("TimeoutException")) return "Kafka goes in circles";
  if (name.includes("Sticky") && isExact && group.hasClaimOnShrunkTopic)
    return "a member claims a partition that its recreated topic lacks";
  if (kafka === undefined)
    return isExact || ![...group.subscribedCounts.values()].includes(0) ? undefined : "Kafka throws on a missing topic";
  if (name.includes("Sticky") && !readAllTheyGet(kafka, group))
    return "Kafka hands a partition back to a member that has dropped its topic";
  if (name.includes("Sticky") && release === "3.4" && group.hasThreeClaimsOnOnePartition)
    return "Kafka weighs a third claim against the second, even if that one lost";
  if (isExact) return undefined;
  const given = [...kafka.values()].flat();
  if (new Set(given).size < given.length) return "Kafka gives a partition to two members";
  const total = [...group.subscribedCounts.values()].reduce((sum, count) => sum + count, 0);
  if (name === COOPERATIVE_ASSIGNOR && Math.min(given.length, [...model.values()].flat().length) < total) {
    const most = group.areTopicsEqual ? Math.ceil(total / group.members.length) : total;
    return [...model.values()].every(({ length }) => length <= most) ? "other partitions are held back" : undefined;
  }
  const sizes = (shares) => `${Array.from(shares.values(), ({ length }) => length).sort()}`;
  if (sizes(model) !== sizes(kafka))
    return group.areTopicsEqual ? undefined : "balanced otherwise, with unequal topics";
  const surplus = countKept(model, group) - countKept(kafka, group);
  return `as balanced, and ${surplus === 0 ? "as" : surplus > 0 ? "more" : "less"} sticky`;
}

/**
 * Each partition goes to one member, which reads its topic. One that is owned may be held back, if `mayWithhold`,
 * and may stay with all its owners, if `mayShare`.
 */
function isSound(shares, { members, subscribedCounts }, mayWithhold, mayShare) {
  const held = (isKept) =>
    members.flatMap(({ memberId, subscription }) =>
      shares.get(memberId).filter((each) => subscription.ownedPartitions.includes(each) === isKept),
    );
  const given = [...(mayShare ? new Set(held(true)) : held(true)), ...held(false)];
  const isWithheld = (partition) =>
    mayWithhold &&
    !given.includes(partition) &&
    members.some(({ subscription }) => subscription.ownedPartitions.includes(partition));
  const due = [...subscribedCounts]
    .flatMap(([topic, count]) => Array.from({ length: count }, (_, index) => `${topic}-${index}`))
    .filter((partition) => !isWithheld(partition));
  return readAllTheyGet(shares, { members }) && `${given.sort()}` === `${due.sort()}`;
}

function readAllTheyGet(shares, { members }) {
  return members.every(({ memberId, subscription }) =>
    shares.get(memberId).every((each) => subscription.topics.includes(topicOf(each))),
  );
}

function countKept(shares, { members }) {
  return members.flatMap(({ memberId, subscription }) =>
    shares.get(memberId).filter((each) => subscription.ownedPartitions.includes(each)),
  ).length;
}

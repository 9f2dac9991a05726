// Random groups for the assignors. A group lives through several rebalances, each from Kafka's last assignment.
import { NO_GENERATION, newMemberId } from "../../../dist/model/protocol/group-messages.js";
import { indexOf, topicOf } from "../../../dist/model/protocol/names.js";

const TOPICS = ["audit", "clicks", "orders", "orders-eu", "payments", "stock", "t1", "t10", "t2", "users"];

export class RandomGroup {
  generationId = 1;
  /** Members that were thrown out, and come back later with what they remember. */
  absent = [];

  /** `can` says whether members may `differ` in their topics, `beStatic`, `claimTwice` and `knowTopicIds`. */
  constructor(random, can) {
    this.random = random;
    this.can = can;
    const topics = this.some(TOPICS, random.pick([2, 5]));
    const mostPartitions = random.pick([4, 12, 40]);
    this.partitionCounts = new Map(topics.map((topic) => [topic, 1 + random.below(mostPartitions)]));
    this.areTopicsEqual = !can.differ || random.below(2) === 0;
    this.isPartlyStatic = can.beStatic && random.below(3) === 0;
    this.members = Array.from({ length: 1 + random.below(random.pick([3, 6, 16])) }, () => this.newMember());
    if (random.below(3) === 0) this.scatter();
  }

  /** The topics that someone reads, in order of name, as a leader passes them. */
  get subscribedCounts() {
    const isRead = ([topic]) => this.members.some(({ subscription }) => subscription.topics.includes(topic));
    return new Map([...this.partitionCounts].filter(isRead));
  }

  get hasClaimOnShrunkTopic() {
    const isBeyondEnd = (partition) => {
      const count = this.subscribedCounts.get(topicOf(partition));
      return count > 0 && indexOf(partition) >= count;
    };
    return this.members.some(({ subscription }) => subscription.ownedPartitions.some(isBeyondEnd));
  }

  get hasThreeClaimsOnOnePartition() {
    const claims = this.members.flatMap(({ subscription }) => subscription.ownedPartitions).sort();
    return claims.some((partition, index) => partition === claims[index + 2]);
  }

  /** Takes up an assignment, and then changes in up to three ways. */
  advance(shares) {
    const { random, members, absent, partitionCounts } = this;
    for (const { memberId, subscription } of members)
      Object.assign(subscription, { ownedPartitions: shares.get(memberId), generationId: this.generationId });
    this.generationId++;
    const join = (member) => members.splice(random.below(members.length + 1), 0, member);
    const leave = () => (members.length > 1 ? members.splice(random.below(members.length), 1) : []);
    const changes = [
      () => join(this.newMember()),
      leave,
      () => this.can.claimTwice && absent.push(...leave()),
      () => absent.splice(0, 1 + random.below(2)).forEach(join),
      () => {
        const topic = random.pick([...partitionCounts.keys()]);
        partitionCounts.set(topic, partitionCounts.get(topic) + 1 + random.below(4));
      },
      () => {
        random.pick(members).subscription.topics = this.topicsOfMember();
      },
      () => random.below(4) === 0 && this.deleteTopic(random.pick([...partitionCounts.keys()])),
    ];
    for (let count = random.below(4); count > 0; count--) random.pick(changes)();
  }

  /** If it grows after this, it has been created again. To those who know topic ids, that is another topic. */
  deleteTopic(topic) {
    this.partitionCounts.set(topic, 0);
    for (const { subscription } of this.can.knowTopicIds ? this.members : [])
      subscription.ownedPartitions = subscription.ownedPartitions.filter((each) => topicOf(each) !== topic);
  }

  newMember() {
    const { random } = this;
    const groupInstanceId = this.isPartlyStatic && random.below(3) > 0 ? newMemberId("host", random) : null;
    return {
      memberId: newMemberId(`${random.pick(["app", "billing", "worker"])}-${random.below(12)}`, random),
      groupInstanceId,
      subscription: { topics: this.topicsOfMember(), ownedPartitions: [], generationId: NO_GENERATION },
    };
  }

  topicsOfMember() {
    const topics = [...this.partitionCounts.keys()];
    return this.areTopicsEqual ? topics : this.some(topics, topics.length);
  }

  /** Starts from ownership that no assignor would make: lopsided, from several generations, and now and then disputed. */
  scatter() {
    const { random, members, can } = this;
    this.generationId = 4;
    for (const { subscription } of members)
      subscription.generationId = can.claimTwice ? random.pick([1, 2, 3, 3, 3]) : 3;
    const owners = this.some(members, members.length);
    for (const [topic, count] of this.partitionCounts) {
      const readers = owners.filter(({ subscription }) => subscription.topics.includes(topic));
      for (let index = 0; index < count && readers.length > 0; index++) {
        const claimants =
          random.below(5) === 0 ? [] : this.some(readers, can.claimTwice && random.below(6) === 0 ? 3 : 1);
        for (const { subscription } of claimants) subscription.ownedPartitions.push(`${topic}-${index}`);
      }
    }
  }

  /** From one to `most` of the items, in their order. */
  some(items, most) {
    const picked = new Set(Array.from({ length: 1 + this.random.below(most) }, () => this.random.pick(items)));
    return items.filter((item) => picked.has(item));
  }
}

// The names that a scenario defines, against which the names that it uses are checked.

import { indexOf, type TopicPartition, topicOf, topicPartition } from "../../model/protocol/names.ts";
import { PARTITION_ROLES, ROLES, type Target } from "../faults/targets.ts";
import type { Path } from "../schema/errors.ts";
import type { Targets } from "../schema/scenario.ts";
import { findWord, quoted, unknownWord } from "../schema/spelling.ts";
import type { Review } from "./review.ts";

export class Names {
  constructor(
    private readonly review: Review,
    private readonly nodes: readonly string[],
    /** The most partitions that each topic comes to have. */
    readonly partitionCounts: ReadonlyMap<string, number>,
  ) {}

  /** Topic names are case-sensitive in Kafka, so only the exact name will do. */
  topic(name: string, path: Path): void {
    if (!this.partitionCounts.has(name))
      this.review.refuse(path, unknownWord("topic", name, [...this.partitionCounts.keys()]));
  }

  partition(name: string, path: Path): TopicPartition {
    const isWellFormed = /.-\d+$/.test(name);
    const count = isWellFormed ? this.partitionCounts.get(topicOf(name)) : undefined;
    if (count === undefined) {
      this.review.refuse(
        path,
        unknownWord(
          "partition",
          name,
          [...this.partitionCounts.keys()].map((topic) => topicPartition(topic, 0)),
        ),
      );
    } else if (indexOf(name) >= count) {
      this.review.refuse(
        path,
        `there is no partition ${name}: the last is ${topicPartition(topicOf(name), count - 1)}`,
      );
    }
    return count === undefined ? name : topicPartition(topicOf(name), indexOf(name));
  }

  targets(targets: Targets, path: Path): Target[] {
    if (targets.length === 0) this.review.refuse(path, "names nobody");
    return [targets]
      .flat()
      .flatMap((text, index) =>
        this.target(text, typeof targets === "string" || targets.length === 1 ? path : [...path, index]),
      );
  }

  private target(text: string, path: Path): Target[] {
    const [, call, argument] = /^([^()]+)\((.*)\)$/.exec(text) ?? [];
    if (call !== undefined && argument !== undefined) {
      const role = findWord(call, PARTITION_ROLES);
      if (role !== undefined) return [{ role, partition: this.partition(argument.trim(), path) }];
      const isCoordinator = findWord(call, ["coordinator"]) !== undefined;
      this.review.refuse(
        path,
        isCoordinator
          ? `${quoted(text)} is nobody: consumer groups are not simulated`
          : unknownWord("role", call, PARTITION_ROLES),
      );
      return [];
    }
    const name = findWord(text, this.nodes);
    if (name !== undefined) return [{ role: "node", name }];
    const role = findWord(text, ROLES) ?? (findWord(text, ["zookeeper"]) && "metadata");
    if (role !== undefined) return [{ role }];
    const isBroker = /^(broker\W*)?\d+$/i.test(text);
    const candidates = isBroker
      ? this.nodes.filter((node) => node.startsWith("broker-"))
      : [...this.nodes, ...ROLES, ...PARTITION_ROLES.map((each) => `${each}(topic-0)`)];
    this.review.refuse(
      path,
      isBroker
        ? `unknown broker ${quoted(text)}; the brokers are ${candidates.join(", ")}`
        : unknownWord("target", text, candidates),
    );
    return [];
  }
}

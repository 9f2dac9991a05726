// The model's Admin, on a real cluster. Each action is an order to the operator's JVM, and waits for the answer.

import type { Admin } from "../../model/admin/admin.ts";
import { releaseHasKey } from "../../model/config/resolve.ts";
import type { NewTopic, TopicAssignment } from "../../model/protocol/admin-messages.ts";
import type { ErrorName } from "../../model/protocol/errors.ts";
import { indexOf, type TopicPartition, topicOf } from "../../model/protocol/names.ts";
import type { Plan } from "../../scenarios/plan/plan.ts";
import { type Task, wait } from "../../sim/task.ts";
import type { History } from "../../spec/history/history.ts";
import type { Settings } from "../applications/program.ts";
import { withChangedSegments, withTopicSegments } from "./small-segments.ts";

export type Word = string | number | readonly number[];

export interface AdminSurroundings {
  readonly plan: Plan;
  readonly history: History;
  /** By topic, where a simulated run first put each partition's replicas. Kafka would choose at random. */
  readonly placements: ReadonlyMap<string, TopicAssignment>;
  /** Resolves to the words of the answer, the first of which is an error's name. */
  ask(words: readonly Word[]): Promise<string[]>;
  fail(error: unknown): void;
}

const json = (fields: object): string => JSON.stringify({ version: 1, ...fields });
const place = (name: TopicPartition): object => ({ topic: topicOf(name), partition: indexOf(name) });

/** A key with no value is to be deleted. */
function keyWords(settings: Settings): string[] {
  return Object.entries(settings).map(([key, value]) => (value === null ? key : `${key}=${value}`));
}

export function realAdmin(run: AdminSurroundings): Admin {
  const { plan, history, placements } = run;
  const order = (...words: Word[]): Task<ErrorName> =>
    wait((resume) => {
      run
        .ask(words)
        .then(([error]) => resume(error as ErrorName))
        .catch((error) => run.fail(error));
    });
  const placed = (topic: string, from: number, to: number, replicaCount: number | undefined): TopicAssignment => {
    const own = placements.get(topic)?.slice(from, to) ?? [];
    return own.length === to - from && own.every(({ length }) => length === replicaCount) ? own : [];
  };
  const assignmentOf = ({ name, partitions, replicas }: NewTopic): TopicAssignment =>
    typeof replicas === "number" ? placed(name, 0, partitions, replicas) : replicas;
  const configOf = ({ config }: NewTopic): Settings => {
    const known = Object.entries(config).filter(([key]) => releaseHasKey(plan.release, "topic", key));
    const all = Object.entries(withTopicSegments(Object.fromEntries(known), plan));
    return Object.fromEntries(all.flatMap(([key, value]) => (value === null ? [] : [[key, String(value)]])));
  };

  const throughBrokers: Admin = {
    createTopic: (topic) => {
      const counts = [topic.partitions, typeof topic.replicas === "number" ? topic.replicas : 0];
      return order("create-topic", topic.name, ...counts, ...assignmentOf(topic), ...keyWords(configOf(topic)));
    },
    deleteTopic: (name) => order("delete-topic", name),
    addPartitions: (topic, total) => {
      const present = history.partitionsOf(topic);
      return order(
        "add-partitions",
        topic,
        total,
        ...placed(topic, present.length, total, present[0]?.assignment.length),
      );
    },
    reassign: (moves) => order("reassign", ...Object.entries(moves).flat()),
    electPreferred: (partitions) => order("elect-preferred", ...partitions),
    electUnclean: (partitions) => order("elect-unclean", ...partitions),
    alterConfigs: ({ type, name }, changes) =>
      order(
        "alter-configs",
        `${type}:${name}`,
        ...keyWords(type === "topic" ? withChangedSegments(changes, plan) : changes),
      ),
    close: () => undefined,
  };
  if (plan.switches.kraft)
    return {
      ...throughBrokers,
      updateFeatures: (levels) => order("update-features", ...Object.entries(levels).flat()),
      unregisterBroker: (brokerId) => order("unregister-broker", brokerId),
    };
  return {
    ...throughBrokers,
    createTopic: (topic) => {
      const assignment = assignmentOf(topic);
      if (assignment.length === 0) return throughBrokers.createTopic(topic);
      const config = [`/config/topics/${topic.name}`, json({ config: configOf(topic) })];
      return order("create", ...config, `/brokers/topics/${topic.name}`, json({ partitions: { ...assignment } }));
    },
    *reassign(moves): Task<ErrorName> {
      const partitions = Object.entries(moves).map(([name, replicas]) => ({ ...place(name), replicas }));
      const error = yield* order("create", "/admin/reassign_partitions", json({ partitions }));
      // The znode is there while an earlier move lasts. Only the Admin API can add to that, or replace it.
      const isRefused = error !== "NONE" && plan.switches.reassignmentsRunSideBySide;
      return isRefused ? yield* throughBrokers.reassign(moves) : error;
    },
    electPreferred: (names) =>
      order("create", "/admin/preferred_replica_election", json({ partitions: names.map(place) })),
    deleteTopic: (name) => order("create", `/admin/delete_topics/${name}`, "-"),
    moveController: () => order("delete", "/controller"),
  };
}

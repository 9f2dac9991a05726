// Creating, describing and deleting topics and groups.

import { assignment, NO_ASSIGNMENT, NO_SUBSCRIPTION, subscription } from "../encoding/consumer-protocol.ts";
// biome-ignore format: one line reads better than seventeen
import { array, boolean, error, fixed, int8, int16, int32, noOperations, noThrottle, nullableArray, nullableString, since, string, struct } from "../encoding/schema.ts";
import { type Api, api, ask, askEach } from "./api.ts";

const Resource = { Topic: 2, Broker: 4 } as const;
const ConfigSource = { Topic: 1, Default: 5 } as const;
/** What the model has no request for. */
const UNSUPPORTED = { error: "INVALID_REQUEST", message: "The simulator does not support this." } as const;

const timeoutMs = fixed(int32, 0);

const CreateTopics = api({
  key: 19,
  versions: [0, 3],
  laterVersion: 4,
  request: struct({
    topics: array(
      struct({
        name: string,
        partitions: int32,
        replicas: int16,
        assignments: array(struct({ index: int32, brokerIds: array(int32) })),
        configs: array(struct({ key: string, value: nullableString })),
      }),
    ),
    timeoutMs,
    validateOnly: since(1, boolean, false),
  }),
  response: struct({
    throttleMs: since(2, noThrottle),
    results: array(struct({ name: string, error, message: since(1, nullableString) })),
  }),
  translate: ({ topics, validateOnly }) =>
    askEach(
      topics,
      ({ name, partitions, replicas, assignments, configs }) => {
        const given = new Map(assignments.map(({ index, brokerIds }) => [index, brokerIds]));
        const layout =
          assignments.length === 0
            ? { partitions, replicas }
            : { partitions: assignments.length, replicas: assignments.map((_, index) => given.get(index) ?? []) };
        const rawConfig = Object.fromEntries(configs.map(({ key, value }) => [key, value ?? ""]));
        return { api: "CreateTopics", topic: { name, ...layout, config: {} }, rawConfig, validateOnly } as const;
      },
      ({ name }, response) => ({ name, message: null, ...(response ?? UNSUPPORTED) }),
    ),
});

const DeleteTopics = api({
  key: 20,
  versions: [0, 3],
  request: struct({ topics: array(string), timeoutMs }),
  response: struct({ throttleMs: since(1, noThrottle), results: array(struct({ name: string, error })) }),
  translate: ({ topics }) =>
    askEach(
      topics,
      (topic) => ({ api: "DeleteTopics", topic }) as const,
      (name, response) => ({ name, ...(response ?? UNSUPPORTED) }),
    ),
});

const CreatePartitions = api({
  key: 37,
  versions: [0, 1],
  request: struct({
    topics: array(struct({ topic: string, count: int32, assignments: nullableArray(array(int32)) })),
    timeoutMs,
    validateOnly: boolean,
  }),
  response: struct({
    throttleMs: noThrottle,
    results: array(struct({ name: string, error, message: nullableString })),
  }),
  translate: ({ topics, validateOnly }) =>
    askEach(
      topics,
      ({ topic, count, assignments }) =>
        assignments?.length ? undefined : ({ api: "CreatePartitions", topic, count, validateOnly } as const),
      ({ topic }, response) => ({ name: topic, message: null, ...(response ?? UNSUPPORTED) }),
    ),
});

const DescribeConfigs = api({
  key: 32,
  versions: [1, 2],
  request: struct({
    resources: array(struct({ type: int8, name: string, keys: nullableArray(string) })),
    wantsSynonyms: fixed(boolean, false),
  }),
  response: struct({
    throttleMs: noThrottle,
    results: array(
      struct({
        error,
        message: fixed(nullableString, null),
        type: int8,
        name: string,
        entries: array(
          struct({
            name: string,
            value: nullableString,
            isReadOnly: fixed(boolean, false),
            source: int8,
            isSensitive: fixed(boolean, false),
            synonyms: fixed(array(string), []),
          }),
        ),
      }),
    ),
  }),
  translate: ({ resources }) =>
    askEach(
      resources,
      ({ type, name }) =>
        type === Resource.Topic || type === Resource.Broker
          ? ({ api: "DescribeConfigs", topic: type === Resource.Topic ? name : null } as const)
          : undefined,
      ({ type, name, keys }, response) => ({
        type,
        name,
        error: (response ?? UNSUPPORTED).error,
        entries: (response?.entries ?? [])
          .filter((entry) => !keys?.length || keys.includes(entry.name))
          .map((entry) => ({ ...entry, source: entry.isTopicsOwn ? ConfigSource.Topic : ConfigSource.Default })),
      }),
    ),
});

const DescribeGroups = api({
  key: 15,
  versions: [0, 3],
  needs: "brokerGroupCoordinator",
  request: struct({ groupIds: array(string), wantsOperations: since(3, fixed(boolean, false)) }),
  response: struct({
    throttleMs: since(1, noThrottle),
    results: array(
      struct({
        error,
        groupId: string,
        state: string,
        protocolType: string,
        protocolName: string,
        members: array(
          struct({ memberId: string, clientId: string, host: fixed(string, "/127.0.0.1"), subscription, assignment }),
        ),
        operations: since(3, noOperations),
      }),
    ),
  }),
  translate: ({ groupIds }) =>
    askEach(
      groupIds,
      (groupId) => ({ api: "DescribeGroups", groupId }) as const,
      (groupId, response) => ({
        groupId,
        ...(response ?? { ...UNSUPPORTED, state: "", protocolType: "", protocolName: "" }),
        members: (response?.members ?? []).map((member) => ({
          ...member,
          subscription: member.protocol?.subscription ?? NO_SUBSCRIPTION,
          assignment: member.assignment ?? NO_ASSIGNMENT,
        })),
      }),
    ),
});

const ListGroups = api({
  key: 16,
  versions: [0, 2],
  laterVersion: 4,
  firstFlexibleVersion: 3,
  needs: "brokerGroupCoordinator",
  request: struct({ states: since(4, array(string), []) }),
  response: struct({
    throttleMs: since(1, noThrottle),
    error,
    groups: array(struct({ groupId: string, protocolType: string, state: since(4, string) })),
  }),
  translate: ({ states }) => ask({ api: "ListGroups", states }),
});

const DeleteGroups = api({
  key: 42,
  versions: [0, 1],
  needs: "brokerGroupCoordinator",
  request: struct({ groupIds: array(string) }),
  response: struct({ throttleMs: noThrottle, results: array(struct({ groupId: string, error })) }),
  translate: ({ groupIds }) =>
    askEach(
      groupIds,
      (groupId) => ({ api: "DeleteGroups", groupId }) as const,
      (groupId, response) => ({ groupId, ...(response ?? UNSUPPORTED) }),
    ),
});

export const ADMIN_APIS: Readonly<Record<string, Api>> = {
  CreateTopics,
  DeleteTopics,
  CreatePartitions,
  DescribeConfigs,
  DescribeGroups,
  ListGroups,
  DeleteGroups,
};

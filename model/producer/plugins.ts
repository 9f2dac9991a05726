// The classes that a producer's config names: Kafka's own, and those that a user supplies.

import { present } from "../../sim/assert.ts";
import type { Random } from "../../sim/random.ts";
import type { ClientEnvironment } from "../client/environment.ts";
import type { ProducerConfig } from "../config/settings.ts";
import { PARTITIONERS, type Partitioner } from "./partitioners.ts";
import type { ProducerRecord, SendResult } from "./records.ts";
import { bytesOf, SERIALIZERS, type Serializer } from "./serializers.ts";

/** As in Kafka, whatever an interceptor throws is ignored. */
export interface Interceptor {
  onSend?(record: ProducerRecord): ProducerRecord;
  onAcknowledgement?(result: SendResult): void;
}

/** A user's classes, by simple name. Each producer process gets new instances. They must be deterministic. */
export interface Plugins {
  readonly partitioners?: Readonly<Record<string, (random: Random) => Partitioner>>;
  readonly interceptors?: Readonly<Record<string, () => Interceptor>>;
  readonly serializers?: Readonly<Record<string, (data: string, topic: string) => Uint8Array>>;
}

export interface ProducerPlugins {
  /** Undefined leaves the choice to the producer itself. */
  readonly partitioner: Partitioner | undefined;
  readonly interceptors: readonly Interceptor[];
  readonly keySerializer: Serializer;
  readonly valueSerializer: Serializer;
}

/** Each class that the config names and that nobody supplies, with the ones that it could be. */
export function missingClasses(
  config: ProducerConfig,
  plugins: Plugins,
): { key: string; name: string; known: string[] }[] {
  const serializers = Object.keys({ ...SERIALIZERS, ...plugins.serializers });
  return [
    {
      key: "partitioner.class",
      name: config["partitioner.class"],
      known: Object.keys({ ...PARTITIONERS, ...plugins.partitioners }),
    },
    { key: "key.serializer", name: config["key.serializer"], known: serializers },
    { key: "value.serializer", name: config["value.serializer"], known: serializers },
    ...config["interceptor.classes"].map((name) => ({
      key: "interceptor.classes",
      name,
      known: Object.keys(plugins.interceptors ?? {}),
    })),
  ].flatMap(({ key, name, known }) => (name === null || known.includes(name) ? [] : [{ key, name, known }]));
}

export function instantiatePlugins(
  { context, config, switches }: ClientEnvironment<ProducerConfig>,
  plugins: Plugins,
): ProducerPlugins {
  const serializer = (name: string): Serializer => {
    const custom = plugins.serializers?.[name];
    return custom ? (data, topic): string => bytesOf(custom(data, topic)) : present(SERIALIZERS[name], name);
  };
  const partitioner = (name: string): Partitioner => {
    const custom = plugins.partitioners?.[name];
    const random = context.random("partitioner");
    return custom ? blaming(name, custom(random)) : present(PARTITIONERS[name], name)(random, switches);
  };
  return {
    partitioner: config["partitioner.class"] === null ? undefined : partitioner(config["partitioner.class"]),
    interceptors: config["interceptor.classes"].map((name) => present(plugins.interceptors?.[name], name)()),
    keySerializer: serializer(config["key.serializer"]),
    valueSerializer: serializer(config["value.serializer"]),
  };
}

/** An exception from a user's partitioner ends the run, and must not pass for the simulator's own. */
function blaming(name: string, partitioner: Partitioner): Partitioner {
  return {
    onNewBatch: partitioner.onNewBatch?.bind(partitioner),
    partition: (...args): number => {
      try {
        return partitioner.partition(...args);
      } catch (cause) {
        throw new Error(`the partitioner ${name} threw ${cause}`, { cause });
      }
    },
  };
}

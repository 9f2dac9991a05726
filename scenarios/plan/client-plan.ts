// The producers and consumers of a scenario, with defaults filled in.

import { consumerConfig, producerConfig } from "../../model/config/configs.ts";
import type { ConsumerConfig, ProducerConfig } from "../../model/config/settings.ts";
import type { ResetTarget } from "../../model/consumer/assigned-partition.ts";
import { missingClasses, type Plugins } from "../../model/producer/plugins.ts";
import { SECOND } from "../../sim/time.ts";
import type { ConsumerSpec, ProducerSpec } from "../schema/scenario.ts";
import { unknownWord } from "../schema/spelling.ts";
import { durationUs } from "../schema/units.ts";
import type { Review } from "./review.ts";

const DEFAULT_RATE = 10;
const DEFAULT_VALUE_BYTES = 100;

export interface ProducerPlan {
  readonly name: string;
  readonly topic: string;
  readonly recordsPerSecond: number;
  /** How many records it sends if nothing holds it up. */
  readonly recordCount: number;
  readonly startUs: number;
  readonly keys: number | readonly string[] | undefined;
  readonly partition: number | undefined;
  readonly valueBytes: number;
  readonly config: ProducerConfig;
}

export interface ConsumerPlan {
  readonly name: string;
  readonly topic: string;
  readonly startUs: number;
  readonly seekTo: ResetTarget | undefined;
  readonly processingUs: number;
  readonly endOffsetsEveryUs: number | undefined;
  readonly config: ConsumerConfig;
}

export function planProducer(
  name: string,
  spec: ProducerSpec,
  loadUs: number,
  plugins: Plugins,
  review: Review,
): ProducerPlan {
  const configPath = ["producers", name, "config"];
  const config = producerConfig(review.configSource([configPath, spec.config]));
  for (const { key, name: className, known } of missingClasses(config, plugins)) {
    review.refuse(
      [...configPath, key],
      `${unknownWord("class", className, known)} (the library's "plugins" option takes your own)`,
    );
  }
  const recordsPerSecond = spec.rate ?? DEFAULT_RATE;
  const startUs = durationUs(spec.start ?? "0");
  const slots = Math.ceil((Math.max(0, loadUs - startUs) * recordsPerSecond) / SECOND);
  return {
    name,
    topic: spec.topic,
    recordsPerSecond,
    recordCount: Math.min(slots, spec.records ?? slots),
    startUs,
    keys: spec.keys,
    partition: spec.partition,
    valueBytes: spec.valueBytes ?? DEFAULT_VALUE_BYTES,
    config,
  };
}

export function planConsumer(name: string, spec: ConsumerSpec, review: Review): ConsumerPlan {
  return {
    name,
    topic: spec.topic,
    startUs: durationUs(spec.start ?? "0"),
    seekTo: spec.seek && (spec.seek === "beginning" ? "earliest" : "latest"),
    processingUs: durationUs(spec.processingTime ?? "0"),
    endOffsetsEveryUs: spec.endOffsetsEvery === undefined ? undefined : durationUs(spec.endOffsetsEvery),
    config: consumerConfig(review.configSource([["consumers", name, "config"], spec.config])),
  };
}

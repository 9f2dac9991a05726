import type { z } from "zod";
import { API_NAMES, type ApiName } from "../../model/protocol/messages.ts";
import { MAX_BROKER_ID } from "../../model/protocol/names.ts";
import {
  CONSUMER_ACTIONS,
  type FaultKind,
  NETWORK_FAULTS,
  OPERATOR_ACTIONS,
  PROCESS_FAULTS,
} from "../../spec/history/faults.ts";
import { configOf } from "./config-schema.ts";
import { LIMITS } from "./limits.ts";
import type { FaultSpec, Trigger } from "./scenario.ts";
import { TRIGGER_NAMES } from "./triggers.ts";
import { bandwidth, byShape, duration, fields, list, onOrOff, text, wholeNumber, word, words } from "./values.ts";

export const brokerId: z.ZodType<number> = wholeNumber(0, MAX_BROKER_ID);
export const brokerIds: z.ZodType<number[]> = list(brokerId, LIMITS.brokers, "replicas");
export const replicationFactor: z.ZodType<number> = wholeNumber(1, LIMITS.brokers);
export const partitionCount: z.ZodType<number> = wholeNumber(1, LIMITS.partitions);

const eventName = word("protocol event", TRIGGER_NAMES);
const triggerFields = fields({
  event: eventName,
  node: words(text).optional(),
  partition: text.optional(),
  nth: wholeNumber(1, LIMITS.records).optional(),
});
const trigger = byShape<Trigger>((value) => (typeof value === "object" ? triggerFields : eventName));
/** Kafka renamed AlterIsr in 3.2. */
const apiNames: z.ZodType<ApiName[]> = words(
  word("request", [...API_NAMES, "AlterPartition"]).transform((name) =>
    name === "AlterPartition" ? "AlterIsr" : name,
  ),
);

export const offset: z.ZodType<number> = wholeNumber(0, Number.MAX_SAFE_INTEGER);
export const logEnd: z.ZodType<"beginning" | "end"> = word("place to seek to", ["beginning", "end"]);

type Field = keyof FaultSpec;
const TIMING: readonly Field[] = ["do", "at", "when", "after", "optional"];
const ENDING: readonly Field[] = ["for", "until"];
const ROUTE: readonly Field[] = ["from", "direction", ...ENDING];

/** The fields that each kind of fault must have, and the others that it may have. */
const FIELDS: Readonly<Record<FaultKind, readonly [required: readonly Field[], optional: readonly Field[]]>> = {
  stop: [["target"], ENDING],
  kill: [["target"], ENDING],
  "power-loss": [["target"], ["loses", ...ENDING]],
  wipe: [["target"], ENDING],
  pause: [["target"], ENDING],
  "slow-disk": [["target"], ["by", ...ENDING]],
  partition: [["target"], ROUTE],
  "slow-network": [["target"], ["by", "bandwidth", ...ROUTE]],
  delay: [["target"], ["requests", "responses", "by", "count", ...ROUTE]],
  disconnect: [["target"], ["from"]],
  "pause-reading": [["target"], ["partition", ...ENDING]],
  seek: [["target", "to"], ["partition"]],
  "create-topic": [["topic"], ["partitions", "replicas", "config"]],
  "delete-topic": [["topic"], []],
  "add-partitions": [["topic", "partitions"], []],
  reassign: [["partition", "replicas"], []],
  "elect-preferred": [[], ["topic", "partition"]],
  "move-controller": [[], []],
  "rolling-restart": [[], ["target", "downtime"]],
};

export function takesField(kind: FaultKind, field: string): boolean {
  return [TIMING, ...FIELDS[kind]].some((names: readonly string[]) => names.includes(field));
}

/** Whether a fault of this kind stays in force until something ends it. */
export function isLasting(kind: FaultKind): boolean {
  return takesField(kind, "for");
}

export const faultSchema: z.ZodType<FaultSpec> = fields({
  do: word("fault", [
    ...PROCESS_FAULTS,
    ...NETWORK_FAULTS,
    ...CONSUMER_ACTIONS,
    ...OPERATOR_ACTIONS,
    "rolling-restart",
  ]),
  at: duration(0).optional(),
  when: trigger.optional(),
  after: duration(0).optional(),
  for: duration(0).optional(),
  until: trigger.optional(),
  optional: onOrOff.optional(),
  target: words(text).optional(),
  from: words(text).optional(),
  direction: word("direction", ["both", "inbound", "outbound"]).optional(),
  by: duration(1).optional(),
  bandwidth: bandwidth.optional(),
  requests: apiNames.optional(),
  responses: apiNames.optional(),
  count: wholeNumber(1, LIMITS.records).optional(),
  to: byShape<FaultSpec["to"]>((value) => (/\d/.test(String(value)) ? offset : logEnd)).optional(),
  downtime: duration(0).optional(),
  loses: word("amount of unflushed data", ["some", "all"]).optional(),
  topic: text.optional(),
  partition: text.optional(),
  partitions: partitionCount.optional(),
  replicas: byShape<number | number[]>((value) => (Array.isArray(value) ? brokerIds : replicationFactor)).optional(),
  config: configOf("topic").optional(),
}).superRefine((fault, context) => {
  const [required, optional] = FIELDS[fault.do];
  const complain = (message: string, ...path: string[]): void => context.addIssue({ code: "custom", message, path });
  if (fault.at === undefined && fault.when === undefined) complain('needs "at" or "when"');
  for (const field of required) if (fault[field] === undefined) complain(`${fault.do} needs "${field}"`);
  for (const field of Object.keys(fault) as Field[]) {
    const allowed = [...required, ...optional];
    if (!allowed.includes(field) && !TIMING.includes(field))
      complain(`${fault.do} takes only ${allowed.join(", ")}`, field);
  }
});

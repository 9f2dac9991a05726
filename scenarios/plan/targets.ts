// What a fault can be aimed at: a host by its name, or whichever hosts have a role when the fault fires.

import type { TopicPartition } from "../../model/protocol/names.ts";

export const ROLES = ["controller", "brokers", "clients", "metadata", "subject"] as const;
export const PARTITION_ROLES = ["leader", "follower", "followers"] as const;

export type Target =
  | { readonly role: "node"; readonly name: string }
  | { readonly role: (typeof ROLES)[number] }
  | { readonly role: (typeof PARTITION_ROLES)[number]; readonly partition: TopicPartition };

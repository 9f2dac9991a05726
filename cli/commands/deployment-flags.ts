// The flags that say where a deployment is described, and what its files leave out.

import type { Command } from "commander";
import { collect } from "./help.ts";

export function withDeploymentFlags(command: Command): Command {
  return command
    .argument("[files...]", "config files of brokers and clients, pasted --describe output, or folders of them")
    .optionsGroup("A running cluster, which is only described:")
    .option("--bootstrap-server <host:port>", "the cluster to ask, as well as or in place of files")
    .option("--command-config <file>", "the admin client's properties, for TLS and SASL")
    .optionsGroup("What the files may not say:")
    .option(
      "--release <version>",
      "the version of Kafka (default: from the files, or else the report says which it assumed)",
    )
    .option("--client-release <version>", "the version of the Java clients (default: the cluster's)")
    .option("--client <kind>", "java or librdkafka, where the keys do not tell (default: java)")
    .option("--brokers <n>", "how many brokers there are")
    .option("--racks <n>", "how many racks they are spread over")
    .option("--rack <id=name>", "the rack of one broker or controller (repeatable)", collect)
    .option("--replicas <n>", "the replication factor of a topic that does not set its own")
    .option("--min-isr <n>", "the min.insync.replicas of such a topic")
    .option(
      "--commit <mode>",
      "when a consumer commits by hand: sync, async, per-record, before or none (default: sync)",
    )
    .option("--sink <kind>", "how it writes to its database: plain, unique-key or with-offsets")
    .option("--profile <name>", "an active profile of Spring, Quarkus or Compose (repeatable)", collect)
    .option("--env <name=value>", "the value of a placeholder or a Terraform variable (repeatable)", collect)
    .option("--max-outage <time>", "a longer stop while a broker is down is an outage (default: from the timeouts)");
}

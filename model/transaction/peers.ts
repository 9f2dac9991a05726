import { getOrCreate } from "../../sim/collections.ts";
import { msToUs } from "../../sim/time.ts";
import { BrokerConnection } from "../protocol/connection.ts";
import { NO_BROKER, type TopicPartition } from "../protocol/names.ts";
import type { HostedPartitions } from "../replica/hosted-partitions.ts";

/** A broker's connections to the leaders of partitions, itself included. */
export class Peers {
  private readonly connections = new Map<number, BrokerConnection>();

  constructor(private readonly hosted: HostedPartitions) {}

  /** A partition that this broker has never heard of, or has been told to forget, is taken to be deleted. */
  isDeleted(partition: TopicPartition): boolean {
    return this.hosted.metadata.state(partition) === undefined;
  }

  /** Undefined while this broker knows of no live leader. */
  leaderOf(partition: TopicPartition): BrokerConnection | undefined {
    const { metadata, environment } = this.hosted;
    const leader = metadata.broker(metadata.state(partition)?.leader ?? NO_BROKER);
    if (leader === undefined) return undefined;
    return getOrCreate(
      this.connections,
      leader.nodeId,
      (id) =>
        new BrokerConnection(environment.context, id, {
          requestTimeoutUs: msToUs(environment.config["request.timeout.ms"]),
        }),
    );
  }
}

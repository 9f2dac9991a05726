// The kinds of request that a reader can show or hide.

export const TRAFFIC = {
  control: "Controller",
  produce: "Produce",
  replication: "Replication",
  consume: "Consume",
  group: "Groups",
  transaction: "Transactions",
  metadata: "Metadata",
  zookeeper: "ZooKeeper",
  quorum: "Quorum",
  heartbeat: "Heartbeats",
} as const;

export type Traffic = keyof typeof TRAFFIC;
export const TRAFFIC_KINDS = Object.keys(TRAFFIC) as Traffic[];

/** The requests that a broker sends as the controller. */
export const CONTROLLER_APIS: readonly string[] = ["LeaderAndIsr", "UpdateMetadata", "StopReplica"];

/** What a controller sends, and what brokers and operators ask of it. */
const CONTROL =
  /^(LeaderAndIsr|StopReplica|ControlledShutdown|ElectLeaders|UnregisterBroker|UpdateFeatures|AssignReplicasToDirs)$|^(Create|Delete)|Alter|Registration$/;

export function trafficOf(api: string, isBetweenBrokers: boolean): Traffic {
  if (api === "Produce") return "produce";
  if (api.endsWith("Heartbeat") || api === "ZkPing") return "heartbeat";
  if (api.startsWith("Zk")) return "zookeeper";
  if (/Quorum|^Vote$/.test(api)) return "quorum";
  if (CONTROL.test(api)) return "control";
  if (/Metadata|ApiVersions/.test(api)) return "metadata";
  if (/Txn|InitProducerId/.test(api)) return "transaction";
  if (/Group|Coordinator|^Offset(Commit|Fetch)$/.test(api)) return "group";
  return isBetweenBrokers ? "replication" : "consume";
}

/** What a client does about an error: nothing, send again, or refresh its metadata and send again. */
type Recovery = "none" | "retry" | "refresh";

/** Kafka's error codes. Messages carry the name; the number is the one used on the wire. */
export const ERRORS = {
  NONE: [0, "none"],
  OFFSET_OUT_OF_RANGE: [1, "none"],
  UNKNOWN_TOPIC_OR_PARTITION: [3, "refresh"],
  LEADER_NOT_AVAILABLE: [5, "refresh"],
  NOT_LEADER_OR_FOLLOWER: [6, "refresh"],
  REQUEST_TIMED_OUT: [7, "retry"],
  BROKER_NOT_AVAILABLE: [8, "none"],
  MESSAGE_TOO_LARGE: [10, "none"],
  STALE_CONTROLLER_EPOCH: [11, "none"],
  NETWORK_EXCEPTION: [13, "refresh"],
  RECORD_LIST_TOO_LARGE: [18, "none"],
  NOT_ENOUGH_REPLICAS: [19, "retry"],
  NOT_ENOUGH_REPLICAS_AFTER_APPEND: [20, "retry"],
  TOPIC_ALREADY_EXISTS: [36, "none"],
  INVALID_PARTITIONS: [37, "none"],
  INVALID_REPLICATION_FACTOR: [38, "none"],
  NOT_CONTROLLER: [41, "retry"],
  FENCED_LEADER_EPOCH: [74, "refresh"],
  UNKNOWN_LEADER_EPOCH: [75, "retry"],
  STALE_BROKER_EPOCH: [77, "none"],
  OFFSET_NOT_AVAILABLE: [78, "retry"],
  INVALID_UPDATE_VERSION: [95, "none"],
} as const satisfies Record<string, readonly [code: number, recovery: Recovery]>;

export type ErrorName = keyof typeof ERRORS;

export function isRetriable(error: ErrorName): boolean {
  return ERRORS[error][1] !== "none";
}

export function invalidatesMetadata(error: ErrorName): boolean {
  return ERRORS[error][1] === "refresh";
}

// The active controller's dealings with brokers: registration, heartbeats, fencing and controlled shutdown.
// Follows ClusterControlManager and BrokerHeartbeatManager. Heartbeats are not in the log, so a new controller
// gives every broker a full session.

import { assert } from "../../sim/assert.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { MS, msToUs } from "../../sim/time.ts";
import { supports } from "../config/cluster-levels.ts";
import type { ErrorName } from "../protocol/errors.ts";
import type {
  BrokerHeartbeatRequest,
  BrokerHeartbeatResponse,
  BrokerRegistrationRequest,
  BrokerRegistrationResponse,
  ControllerRegistrationRequest,
} from "../protocol/kraft-messages.ts";
import type { BrokerRecord } from "../protocol/metadata-records.ts";
import { brokerHost, NO_BROKER, NO_EPOCH, NO_OFFSET } from "../protocol/names.ts";
import type { ReplicationControl } from "./replication-control.ts";
import type { ControllerTerm } from "./term.ts";

const NEXT_FENCING_US = 10 * MS;

interface Session {
  contactUs: number;
  metadataOffset: number;
  /** In a controlled shutdown: the offset that the other brokers must have applied before this one may go. */
  shutdownOffset: number | undefined;
}

export class ClusterControl {
  /** The least recently heard from comes first. */
  private readonly sessions = new Map<number, Session>();
  private readonly timeoutUs: number;
  private readonly check: Timer;

  constructor(
    private readonly term: ControllerTerm,
    private readonly replication: ReplicationControl,
  ) {
    const { context, config } = term.environment;
    this.timeoutUs = msToUs(config["broker.session.timeout.ms"]);
    for (const { brokerId, fenced } of term.image.brokers.values()) if (!fenced) this.touch(brokerId, NO_OFFSET);
    this.check = term.own(context.timer(() => this.fenceOneStaleBroker(), "liveness"));
    // Before KAFKA-17793 nobody is fenced until some broker has been heard from.
    if (term.environment.switches.heartbeatTracker) this.scheduleCheck();
  }

  /** A broker that has crashed waits out its old session. */
  register({
    brokerId,
    incarnationId,
    rack,
    previousBrokerEpoch,
    directoryId,
    supportedLevels,
  }: BrokerRegistrationRequest): BrokerRegistrationResponse {
    const { term } = this;
    const { context, switches, features } = term.environment;
    const existing = term.image.brokers.get(brokerId);
    if (existing?.incarnationId === incarnationId) return this.registerAgain(existing);
    if (this.sessions.has(brokerId) && !this.hasExpired(brokerId)) {
      context.probe("registration-refused-as-duplicate");
      return { api: "BrokerRegistration", error: "DUPLICATE_BROKER_REGISTRATION", brokerEpoch: NO_EPOCH };
    }
    if (!supports(supportedLevels, features.levels))
      return { api: "BrokerRegistration", error: "UNSUPPORTED_VERSION", brokerEpoch: NO_EPOCH };
    // A session starts only with the first heartbeat, and Kafka's incarnation ids have no order to tell a late request by.
    if (incarnationId < (existing?.incarnationId ?? incarnationId))
      context.emit({ kind: "registration-regressed", brokerId });
    if (existing !== undefined) context.probe("registration-replaces-process");
    if (existing?.fenced === false) context.probe("registration-replaces-unfenced");
    if (existing !== undefined && existing.directoryId !== directoryId)
      context.probe("registration-with-new-directory");
    const brokerEpoch = term.leader.nextOffset;
    // A broker that was unregistered may still be an eligible leader, and has no epoch on record to prove a clean shutdown.
    const isUnclean = switches.eligibleLeaderReplicas && existing?.brokerEpoch !== previousBrokerEpoch;
    if (isUnclean && (existing !== undefined || term.image.naming(brokerId).some(({ elr }) => elr?.includes(brokerId))))
      context.emit({ kind: "unclean-shutdown", brokerId });
    this.sessions.delete(brokerId);
    if (switches.heartbeatTracker || switches.eligibleLeaderReplicas) this.replication.remove(brokerId, isUnclean);
    if (!switches.heartbeatTracker) this.scheduleCheck();
    const registeredAtOffset = term.leader.nextOffset;
    term.write({
      type: "Broker",
      brokerId,
      brokerEpoch,
      incarnationId,
      rack,
      registeredAtOffset,
      fenced: true,
      inControlledShutdown: false,
      directoryId,
      supportedLevels,
    });
    return { api: "BrokerRegistration", error: "NONE", brokerEpoch };
  }

  unregister(brokerId: number): ErrorName {
    if (!this.term.image.brokers.has(brokerId)) return "BROKER_ID_NOT_REGISTERED";
    this.replication.remove(brokerId, false);
    this.sessions.delete(brokerId);
    this.term.write({ type: "UnregisterBroker", brokerId });
    return "NONE";
  }

  registerController({ controllerId, supportedLevels }: ControllerRegistrationRequest): ErrorName {
    this.term.write({ type: "Controller", controllerId, supportedLevels });
    return "NONE";
  }

  heartbeat({
    brokerId,
    brokerEpoch,
    currentMetadataOffset,
    wantFence,
    wantShutDown,
  }: BrokerHeartbeatRequest): BrokerHeartbeatResponse {
    const { image, environment } = this.term;
    const broker = image.brokers.get(brokerId);
    if (broker?.brokerEpoch !== brokerEpoch) {
      environment.context.probe("stale-heartbeat");
      return heartbeatRefusal("STALE_BROKER_EPOCH");
    }
    const session = this.touch(brokerId, currentMetadataOffset);
    const isCaughtUp = currentMetadataOffset >= broker.registeredAtOffset;
    // An unfenced broker asks to be fenced only in a heartbeat that it sent while starting, and that has arrived late.
    if (wantFence && !broker.fenced && session.shutdownOffset === undefined) this.fence(broker);
    const shouldShutDown = wantShutDown && this.stepTowardsShutdown(broker, session);
    if (broker.fenced && isCaughtUp && !wantFence && !wantShutDown) {
      environment.context.emit({ kind: "broker-startup", brokerIds: [brokerId] });
      if (image.partitions.size > 0) environment.context.probe("unfencing-uncommitted");
      this.term.write({ ...broker, fenced: false });
      this.replication.electForLeaderless();
    }
    const isFenced = image.brokers.get(brokerId)?.fenced ?? true;
    if (!environment.switches.heartbeatTracker) {
      if (isFenced) this.sessions.delete(brokerId);
      this.scheduleCheck();
    }
    this.assertWatched(brokerId);
    return { api: "BrokerHeartbeat", error: "NONE", isCaughtUp, isFenced, shouldShutDown };
  }

  /** Before KAFKA-16952 a late copy of a request gives a running broker a new epoch, of which it never hears. */
  private registerAgain(existing: BrokerRecord): BrokerRegistrationResponse {
    const { leader, environment } = this.term;
    environment.context.probe("registration-repeated");
    const brokerEpoch = environment.switches.registrationKeepsEpoch ? existing.brokerEpoch : leader.nextOffset;
    if (brokerEpoch !== existing.brokerEpoch && this.sessions.has(existing.brokerId))
      environment.context.emit({ kind: "registration-regressed", brokerId: existing.brokerId });
    this.term.write({ ...existing, brokerEpoch, registeredAtOffset: leader.nextOffset });
    return { api: "BrokerRegistration", error: "NONE", brokerEpoch };
  }

  /** A broker that leads something hands that over first, and stays until the others have heard. Returns whether it may go. */
  private stepTowardsShutdown(broker: BrokerRecord, session: Session): boolean {
    const { term } = this;
    const { brokerId } = broker;
    const { context } = term.environment;
    if (broker.fenced) {
      context.probe("shutdown-of-fenced-broker");
      return true;
    }
    if (term.image.naming(brokerId).some(({ leader }) => leader === brokerId)) {
      context.probe("shutdown-hands-over");
      term.write({ ...broker, inControlledShutdown: true });
      this.replication.remove(brokerId, false);
      session.shutdownOffset ??= term.leader.nextOffset - 1;
      return false;
    }
    const isBehind = ([id, other]: [number, Session]): boolean =>
      other.shutdownOffset === undefined &&
      !term.image.brokers.get(id)?.fenced &&
      other.metadataOffset < (session.shutdownOffset ?? NO_OFFSET);
    if ([...this.sessions].some(isBehind)) {
      context.probe("shutdown-waits-for-brokers");
      return false;
    }
    this.fence(broker);
    return true;
  }

  private touch(brokerId: number, metadataOffset: number): Session {
    const shutdownOffset = this.sessions.get(brokerId)?.shutdownOffset;
    const session = { contactUs: this.term.environment.context.awakeUs, metadataOffset, shutdownOffset };
    this.sessions.delete(brokerId);
    this.sessions.set(brokerId, session);
    return session;
  }

  private hasExpired(brokerId: number): boolean {
    return (this.sessions.get(brokerId) as Session).contactUs + this.timeoutUs < this.term.environment.context.awakeUs;
  }

  private fence(broker: BrokerRecord): void {
    this.term.environment.context.emit({ kind: "broker-failure", brokerIds: [broker.brokerId] });
    this.replication.remove(broker.brokerId, false);
    this.term.write({ ...broker, fenced: true });
    this.term.environment.context.probe("fencing-uncommitted");
  }

  /** One at a time, so a partition can pass through a leader whose session has expired too. */
  private fenceOneStaleBroker(): void {
    const { image, environment } = this.term;
    const expired = [...this.sessions.keys()].filter((id) => this.hasExpired(id));
    if (expired.length > 1) environment.context.probe("several-sessions-expired");
    // The tracker takes them in the order of a hash table.
    const isAnyOrder = environment.switches.heartbeatTracker && expired.length > 1;
    const brokerId = isAnyOrder ? environment.context.random("fencing").pick(expired) : expired[0];
    const broker = image.brokers.get(brokerId ?? NO_BROKER);
    if (broker !== undefined) this.sessions.delete(broker.brokerId);
    if (broker?.fenced === false) {
      if (broker.inControlledShutdown) environment.context.probe("session-expired-in-shutdown");
      environment.context.emit({ kind: "session-expired", host: brokerHost(broker.brokerId) });
      this.fence(broker);
    }
    if (broker !== undefined && environment.switches.heartbeatTracker) this.check.setIn(NEXT_FENCING_US);
    else this.scheduleCheck();
    for (const id of image.brokers.keys()) this.assertWatched(id);
  }

  /** If the broker falls silent now, it will be fenced. */
  private assertWatched(brokerId: number): void {
    const isFenced = this.term.image.brokers.get(brokerId)?.fenced;
    assert(isFenced || this.sessions.has(brokerId), "an unfenced broker has no session that could expire");
    assert(this.check.armed || this.sessions.size === 0, "nothing will check whether a session has expired");
  }

  private scheduleCheck(): void {
    if (this.term.environment.switches.heartbeatTracker) {
      this.check.setIn(Math.max(MS, this.timeoutUs / 8));
      return;
    }
    const [oldest] = this.sessions.values();
    if (oldest !== undefined)
      this.check.setIn(oldest.contactUs + this.timeoutUs + 1 - this.term.environment.context.awakeUs);
  }
}

export function heartbeatRefusal(error: BrokerHeartbeatResponse["error"]): BrokerHeartbeatResponse {
  return { api: "BrokerHeartbeat", error, isCaughtUp: false, isFenced: true, shouldShutDown: false };
}

// The controller's decisions about one partition, as pure functions of the state on record.
// Each returns the new leader and ISR, or undefined if there is nothing that it may do.
// None of them compares the lengths of the replicas' logs.

import type { LeaderAndIsr } from "../protocol/control-messages.ts";
import { NO_BROKER } from "../protocol/names.ts";

export type ElectionResult = Pick<LeaderAndIsr, "leader" | "isr"> | undefined;

/** Whether a broker is registered and not shutting down. */
export type IsLive = (brokerId: number) => boolean;

export function electForOffline(
  replicas: readonly number[],
  isr: readonly number[],
  isLive: IsLive,
  allowUnclean: boolean,
): ElectionResult {
  const liveIsr = isr.filter(isLive);
  const leader = replicas.find((replica) => liveIsr.includes(replica));
  if (leader !== undefined) return { leader, isr: liveIsr };
  const outsider = allowUnclean ? replicas.find(isLive) : undefined;
  return outsider === undefined ? undefined : { leader: outsider, isr: [outsider] };
}

/** Moves leadership to the first of the candidates that is live and in sync, and keeps the ISR. */
export function electAmong(candidates: readonly number[], isr: readonly number[], isLive: IsLive): ElectionResult {
  const leader = candidates.find((replica) => isLive(replica) && isr.includes(replica));
  return leader === undefined ? undefined : { leader, isr };
}

export function removeFromIsr(
  { leader, isr }: LeaderAndIsr,
  brokerId: number,
  keepLastMember: boolean,
): ElectionResult {
  if (!isr.includes(brokerId)) return undefined;
  return {
    leader: leader === brokerId ? NO_BROKER : leader,
    isr: keepLastMember && isr.length === 1 ? isr : isr.filter((replica) => replica !== brokerId),
  };
}

// Which releases have a failure of the catalogue. A release that is in no range is free of it.

import { isAtLeast, MODES, type Mode, modesOf, RELEASES, type Release } from "../model/config/releases.ts";
import { SWITCHES, type SwitchName } from "../model/config/switches.ts";

/** Undecided: the entry's scenario does not show the failure there, and nothing in Kafka's source rules it out. */
export type Status = "affected" | "undecided";

export interface ReleaseRange {
  readonly mode: Mode;
  readonly first: Release;
  readonly last: Release;
  readonly status: Status;
}

export function statusOn(ranges: readonly ReleaseRange[], release: Release, mode: Mode): Status | undefined {
  return ranges.find((each) => each.mode === mode && isAtLeast(release, each.first) && isAtLeast(each.last, release))
    ?.status;
}

/** Ranges are measured on each line's last patch. A patch that lacks the fix has the status of the line before it. */
export function statusOnPatch(
  { ranges, fixedBy }: { readonly ranges: readonly ReleaseRange[]; readonly fixedBy?: SwitchName | undefined },
  release: Release,
  version: string,
  mode: Mode,
): Status | undefined {
  const since = fixedBy && SWITCHES[fixedBy].since;
  const previous = RELEASES[RELEASES.indexOf(release) - 1];
  if (since === undefined || previous === undefined || isAtLeast(version, since) || !isAtLeast(release, since))
    return statusOn(ranges, release, mode);
  // The line before KRaft's first has only ZooKeeper to go by.
  return statusOn(ranges, previous, modesOf(previous).includes(mode) ? mode : "zookeeper");
}

export function spanText({ first, last }: Pick<ReleaseRange, "first" | "last">): string {
  return first === last ? first : `${first} to ${last}`;
}

/** Such as `2.7 to 3.2; undecided on 0.8.2 to 2.6`. Empty if the mode is free of the failure. */
export function rangesText(ranges: readonly ReleaseRange[], mode: Mode): string {
  const spans = (status: Status): string =>
    ranges
      .filter((each) => each.mode === mode && each.status === status)
      .map(spanText)
      .join(", ");
  return [spans("affected"), spans("undecided") && `undecided on ${spans("undecided")}`].filter(Boolean).join("; ");
}

/** Whether the failure ends only because ZooKeeper does. */
export function lastsAsLongAsZooKeeper(ranges: readonly ReleaseRange[]): boolean {
  const [onZooKeeper, onKRaft] = MODES.map((mode) => statusOn(ranges, "3.9", mode));
  return onZooKeeper === "affected" && onKRaft !== "affected";
}

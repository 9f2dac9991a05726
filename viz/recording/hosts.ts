// What a scenario says of its hosts, and no event does.

import type { Plan } from "../../scenarios/plan/plan.ts";
import type { RecordedHost } from "./recording.ts";

export function hostsOf({ controllers, brokers, producers, consumers }: Plan): RecordedHost[] {
  return [
    ...[...controllers, ...brokers].map(({ name, rack, profile }) => ({ name, rack, release: profile.release })),
    ...[...producers, ...consumers].map(({ name, profile }) => ({ name, rack: null, release: profile.release })),
  ];
}

// Looks at the cluster between two steps of a run. It sends nothing and sets no timer, so the run is unchanged.

import type { InspectionPlan } from "../../scenarios/plan/inspection-plan.ts";
import type { Cluster } from "../../scenarios/run/cluster.ts";
import { MS, NEVER_US, SECOND } from "../../sim/time.ts";
import { describeGroup, type GroupDescription } from "./describe-group.ts";
import { describeReplica, type ReplicaDescription } from "./describe-replica.ts";
import { describeTopic, type TopicDescription } from "./describe-topic.ts";

export type Inspection = (TopicDescription | GroupDescription | ReplicaDescription) & {
  readonly timeMs: number;
  readonly title: string;
};

export class Inspector {
  /** In order of time. */
  readonly inspections: Inspection[] = [];
  private due: InspectionPlan[] = [];

  constructor(private readonly cluster: Cluster) {}

  get nextUs(): number {
    const atUs = this.due[0]?.atUs ?? NEVER_US;
    return atUs === NEVER_US ? Number.POSITIVE_INFINITY : this.cluster.originUs + atUs;
  }

  arm(plans: readonly InspectionPlan[]): void {
    this.due = plans.toSorted((left, right) => left.atUs - right.atUs);
  }

  takeNext(remark = ""): void {
    const { cluster } = this;
    const { topic, group, partition = "", broker, offset } = this.due.shift() ?? {};
    const { nowUs } = cluster.simulation.scheduler;
    const [subject, description] =
      topic !== undefined
        ? [`Topic ${topic}`, describeTopic(cluster.history, topic)]
        : group !== undefined
          ? [`Group ${group}`, describeGroup(cluster, group)]
          : [`Log of ${partition}`, describeReplica(cluster, partition, broker, offset)];
    const title = `${subject} at ${(nowUs / SECOND).toFixed(3)} s${remark}`;
    this.inspections.push({ timeMs: nowUs / MS, title, ...description });
  }

  takeRest(): void {
    while (this.due.length > 0) this.takeNext(", the end of the run");
  }
}

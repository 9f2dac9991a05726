// Looks at the cluster between two steps of a run. It sends nothing and sets no timer, so the run is unchanged.

import type { InspectionPlan } from "../../scenarios/plan/inspection-plan.ts";
import type { Cluster } from "../../scenarios/run/cluster.ts";
import type { Steps } from "../../scenarios/run/steps.ts";
import { MS, SECOND } from "../../sim/time.ts";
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

  /** The same steps, with a stop for each inspection. Those whose time never comes are taken at the end. */
  *withStops(steps: Steps, cluster: Cluster): Steps {
    const due = cluster.plan.inspections.toSorted((left, right) => left.atUs - right.atUs);
    for (const timeUs of steps) {
      while (cluster.phase !== "start-up" && due[0] !== undefined && cluster.originUs + due[0].atUs <= timeUs) {
        yield Math.max(cluster.originUs + due[0].atUs, cluster.simulation.scheduler.nowUs);
        this.inspect(cluster, due.shift() as InspectionPlan, "");
      }
      yield timeUs;
    }
    for (const plan of due) this.inspect(cluster, plan, ", the end of the run");
  }

  private inspect(cluster: Cluster, plan: InspectionPlan, remark: string): void {
    const { topic, group, partition = "", broker, offset } = plan;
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
}

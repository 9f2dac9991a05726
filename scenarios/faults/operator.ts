import type { Admin } from "../../model/admin/admin.ts";
import type { ErrorName } from "../../model/protocol/errors.ts";
import { topicOf } from "../../model/protocol/names.ts";
import { present } from "../../sim/assert.ts";
import type { Task } from "../../sim/task.ts";
import type { OperatorAction } from "../../spec/history/faults.ts";
import type { History } from "../../spec/history/history.ts";
import type { FaultPlan } from "../plan/fault-plan.ts";

/** Does what Kafka's command-line tool for the action does. The plan has checked that its fields are there. */
export function operate(
  action: OperatorAction,
  { spec, partition, newTopic }: FaultPlan,
  admin: Admin,
  history: History,
): Task<ErrorName> {
  switch (action) {
    case "create-topic":
      return admin.createTopic(present(newTopic, "the topic to create"));
    case "delete-topic":
      return admin.deleteTopic(present(spec.topic, "the topic"));
    case "add-partitions":
      return admin.addPartitions(present(spec.topic, "the topic"), present(spec.partitions, "the partition count"));
    case "reassign":
      return admin.reassign({ [present(partition, "the partition")]: spec.replicas as readonly number[] });
    case "move-controller":
      return present(admin.moveController?.(), "a way to move the controller");
    case "elect-preferred": {
      const all = [...history.partitions.keys()].filter((name) => topicOf(name) === (spec.topic ?? topicOf(name)));
      return admin.electPreferred(partition === undefined ? all : [partition]);
    }
  }
}

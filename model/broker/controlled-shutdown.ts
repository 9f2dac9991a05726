import type { Task } from "../../sim/task.ts";
import { msToUs } from "../../sim/time.ts";
import { BrokerConnection } from "../protocol/connection.ts";
import type { HostedPartitions } from "../replica/hosted-partitions.ts";
import type { ZkClient } from "../zookeeper/client.ts";
import { CONTROLLER } from "../zookeeper/paths.ts";

/** Asks the controller to move this broker's leaderships away. It gives up after a few tries. */
export function* requestControlledShutdown(zk: ZkClient, hosted: HostedPartitions): Task {
  const { context, config, brokerId, switches } = hosted.environment;
  const { metadata, brokerEpoch } = hosted;
  const requestTimeoutUs = msToUs(config["controller.socket.timeout.ms"]);
  for (let attempt = 0; attempt < config["controlled.shutdown.max.retries"]; attempt++) {
    const controller = switches.shutdownAsksCachedController
      ? metadata.broker(metadata.controllerId)?.nodeId
      : (yield* zk.get<number>(CONTROLLER))?.data;
    if (controller === undefined && !switches.shutdownWaitsForController) return;
    if (controller !== undefined) {
      const connection = new BrokerConnection(context, controller, { requestTimeoutUs });
      const response = yield* connection.call({ api: "ControlledShutdown", brokerId, brokerEpoch: brokerEpoch() });
      connection.close();
      if (response?.error === "NONE" && response.remainingPartitions.length === 0) return;
    }
    yield* context.sleep(msToUs(config["controlled.shutdown.retry.backoff.ms"]));
  }
}

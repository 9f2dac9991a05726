import type { Task } from "../../sim/task.ts";
import { msToUs } from "../../sim/time.ts";
import { BrokerConnection } from "../protocol/connection.ts";
import type { BrokerEnvironment } from "../replica/environment.ts";
import type { ZkClient } from "../zookeeper/client.ts";
import { CONTROLLER } from "../zookeeper/paths.ts";

/** Asks the controller to move this broker's leaderships away. It gives up after a few tries. */
export function* requestControlledShutdown(
  environment: BrokerEnvironment,
  zk: ZkClient,
  brokerEpoch: () => number,
): Task {
  const { context, config, brokerId } = environment;
  const requestTimeoutUs = msToUs(config["controller.socket.timeout.ms"]);
  for (let attempt = 0; attempt < config["controlled.shutdown.max.retries"]; attempt++) {
    const controller = yield* zk.get<number>(CONTROLLER);
    if (controller === undefined && !environment.switches.shutdownWaitsForController) return;
    if (controller !== undefined) {
      const connection = new BrokerConnection(context, controller.data, { requestTimeoutUs });
      const response = yield* connection.call({ api: "ControlledShutdown", brokerId, brokerEpoch: brokerEpoch() });
      connection.close();
      if (response?.error === "NONE" && response.remainingPartitions.length === 0) return;
    }
    yield* context.sleep(msToUs(config["controlled.shutdown.retry.backoff.ms"]));
  }
}

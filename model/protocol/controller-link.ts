// A way to the controller, wherever it is now, for one request at a time. Follows NodeToControllerChannelManager.

import type { Task } from "../../sim/task.ts";
import { MS, SECOND } from "../../sim/time.ts";
import { BrokerConnection, type ConnectionOptions } from "./connection.ts";
import type { ModelContext } from "./events.ts";
import type { Request, Response, ResponseTo } from "./messages.ts";
import { NO_BROKER } from "./names.ts";

const NO_CONTROLLER_BACKOFF_US = 100 * MS;
const SETUP_TIMEOUT_US = 10 * SECOND;
const RECONNECT_BACKOFF_US = 50 * MS;

export class ControllerLink {
  private connection: BrokerConnection | undefined = undefined;

  constructor(
    private readonly context: ModelContext,
    /** Asked only when there is no connection, so a silent controller is kept until a request times out. */
    private readonly findController: () => number,
    private readonly options: ConnectionOptions,
  ) {}

  /** Sends the same request until a controller answers it. No attempt starts after the deadline. */
  *call<R extends Request>(request: R, deadlineUs: number): Task<ResponseTo<R> | undefined> {
    const { context } = this;
    while (context.nowUs < deadlineUs) {
      const controllerId = this.connection?.brokerId ?? this.findController();
      if (controllerId === NO_BROKER) {
        yield* context.sleep(NO_CONTROLLER_BACKOFF_US);
        continue;
      }
      this.connection ??= new BrokerConnection(context, controllerId, this.options);
      if (this.connection.state === "disconnected")
        this.connection.connect(Math.min(this.options.requestTimeoutUs, SETUP_TIMEOUT_US));
      const response = yield* this.connection.call(request);
      if (response !== undefined && !isFromWrongNode(response)) return response;
      this.close();
      yield* context.sleep(RECONNECT_BACKOFF_US);
    }
    return undefined;
  }

  /** A call under way never returns. */
  close(): void {
    this.connection?.close();
    this.connection = undefined;
  }
}

function isFromWrongNode(response: Response): boolean {
  const answers = [response, ...(response.api === "AlterIsr" ? response.partitions : [])];
  return answers.some((answer) => "error" in answer && answer.error === "NOT_CONTROLLER");
}

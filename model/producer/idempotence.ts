// A plain idempotent producer's id. It gets one from any broker, and a restart gets another.

import { spawn, type Task } from "../../sim/task.ts";
import { backOff } from "../client/backoff.ts";
import type { ClientEnvironment } from "../client/environment.ts";
import type { ProducerConfig } from "../config/settings.ts";
import type { SendError } from "../protocol/errors.ts";
import type { TopicPartition } from "../protocol/names.ts";
import { type ClientVersionFlag, NO_PRODUCER } from "../protocol/transaction-messages.ts";
import type { Sender } from "./sender.ts";
import { type SequenceOwner, Sequences } from "./sequences.ts";

/** What the sender needs from whoever looks after the producer's id. */
export interface ProducerSession extends SequenceOwner {
  readonly sequences: Sequences;
  readonly requestVersion?: ClientVersionFlag;
  mayWriteTo(partition: TopicPartition): boolean;
  onSendFailed(error: SendError): void;
}

export class IdempotentSession implements ProducerSession {
  readonly isTransactional = false;
  readonly sequences: Sequences;

  constructor(
    private readonly environment: ClientEnvironment<ProducerConfig>,
    private readonly sender: Sender,
  ) {
    this.sequences = new Sequences(environment.context, environment.switches, this);
    this.onBrokenSequence();
  }

  mayWriteTo(): boolean {
    return true;
  }

  onSendFailed(): void {
    // One failed send does not stop the others.
  }

  onBrokenSequence(): void {
    this.sequences.adopt(NO_PRODUCER);
    spawn(this.obtainId());
  }

  private *obtainId(): Task {
    for (;;) {
      const response = yield* this.sender.client.callAny({
        api: "InitProducerId",
        transactionalId: null,
        transactionTimeoutMs: 0,
        ...NO_PRODUCER,
      });
      if (response?.error === "NONE") {
        this.sequences.adopt(response);
        this.sender.run();
        return;
      }
      yield* backOff(this.environment);
    }
  }
}

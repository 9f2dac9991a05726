// The second step: rule on each instance. It is allowed only for a reason that its guarantee lists, and on evidence from before it.

import { assert } from "../../sim/assert.ts";
import { getOrCreate, groupBy } from "../../sim/collections.ts";
import { checkHeap } from "../../sim/heap.ts";
import type { AnomalyInstance, Stall } from "../detect/instances.ts";
import type { History } from "../history/history.ts";
import type { Send } from "../history/send.ts";
import type { Transaction } from "../history/transaction.ts";
import { judgeLossAt } from "./durability.ts";
import { explainFailure } from "./failed-sends.ts";
import { type Excuse, GUARANTEES } from "./guarantees.ts";
import { judgeLostCommit } from "./offsets.ts";
import { judgeDuplicateProcessing, judgeSkippedRecord } from "./processing.ts";
import { allowed, broken, isBroken, type Ruling, type Run } from "./ruling.ts";
import { judgeNoProgress, judgeOutage } from "./stalls.ts";
import { judgeStuckReplica } from "./stuck-replica.ts";
import type { Terms } from "./terms.ts";
import { judgeHangingTransaction, judgeTornTransaction, judgeTransaction } from "./transactions.ts";
import { judgeLostWrite, judgeReorderedWrite, judgeResend, judgeRetry, judgeVanishedRead } from "./writes.ts";

export class Judge implements Run {
  private readonly byKind: ReadonlyMap<string, readonly AnomalyInstance[]>;
  private readonly rulings = new Map<AnomalyInstance, Ruling>();
  private readonly computed = new Map<unknown, unknown>();

  constructor(
    readonly history: History,
    readonly terms: Terms,
    instances: readonly AnomalyInstance[],
  ) {
    this.byKind = groupBy(instances, ({ kind }) => kind);
  }

  rulingOn(instance: AnomalyInstance): Ruling {
    return getOrCreate(this.rulings, instance, () => {
      checkHeap();
      const ruling = ruleOn(instance, this);
      const listed: readonly Excuse[] = GUARANTEES[instance.kind].excuses;
      assert(
        ruling.excuse === undefined || listed.includes(ruling.excuse),
        `${ruling.excuse} is no excuse for ${instance.kind}`,
      );
      return founded(ruling, instance.timeUs);
    });
  }

  /** Why a client was held up, whether or not that was for long enough to be an anomaly. */
  explainStall(stall: Stall): Ruling {
    return founded(judgeOutage(stall, (stall.timeUs - stall.startUs) / 2, this), stall.timeUs);
  }

  explainFailure(send: Send): Ruling {
    return founded(explainFailure(send, this), send.resultUs);
  }

  instancesOf<Kind extends AnomalyInstance["kind"]>(kind: Kind): readonly Extract<AnomalyInstance, { kind: Kind }>[] {
    return (this.byKind.get(kind) ?? []) as Extract<AnomalyInstance, { kind: Kind }>[];
  }

  following(cause: AnomalyInstance): Ruling {
    return { ...this.rulingOn(cause), follows: cause };
  }

  once<T>(compute: (run: Run) => T): T {
    return getOrCreate(this.computed, compute, () => compute(this)) as T;
  }
}

/** Only what had happened by then is evidence, and without any there is no excuse. */
function founded(ruling: Ruling, untilUs: number): Ruling {
  const earlier = ruling.evidence.filter(({ timeUs }) => timeUs <= untilUs).sort((left, right) => left.id - right.id);
  const evidence = earlier.filter(({ id }, index) => id !== earlier[index - 1]?.id);
  const isFounded = evidence.length > 0 && (ruling.drop?.timeUs ?? 0) <= untilUs;
  return { ...ruling, evidence, excuse: isFounded ? ruling.excuse : undefined };
}

/** The wire does not show what a consumer did with its records, so only a loss in Kafka's own logs puts the blame there. */
function unlessUnseen(ruling: Ruling, { terms }: Run): Ruling {
  const isUnseen = terms.wire !== undefined && isBroken(ruling) && (ruling.drop ?? ruling.follows) === undefined;
  return isUnseen ? { ...ruling, doubt: "real-code" } : ruling;
}

function ruleOn(instance: AnomalyInstance, run: Run): Ruling {
  const { partition, timeUs } = instance;
  switch (instance.kind) {
    case "lost-write":
      return judgeLostWrite(instance, run);
    case "diverged-replicas":
      return broken();
    case "watermark-regression":
      return judgeLossAt(partition, instance.before.event.offset - 1, timeUs, run) ?? broken();
    case "duplicate-write": {
      const [first, again] = [instance.first.send, instance.again.send];
      return first.id === again.id ? judgeRetry(again, timeUs, run) : judgeResend(again, first, run);
    }
    case "reordered-write":
      return judgeReorderedWrite(instance, run);
    case "vanished-read":
      return judgeVanishedRead(instance, timeUs, run);
    case "skipped-record":
      return unlessUnseen(judgeSkippedRecord(instance, run), run);
    case "duplicate-processing":
      return unlessUnseen(judgeDuplicateProcessing(instance, run), run);
    case "lost-commit":
      return judgeLostCommit(instance, run);
    case "aborted-read":
      if (instance.read.event.kind === "store") return allowed("read-uncommitted", instance.read);
      return judgeTransaction(instance.send.transaction as Transaction, timeUs, run);
    case "hanging-transaction":
      return judgeHangingTransaction(instance, run);
    case "torn-transaction":
      return judgeTornTransaction(instance, run);
    case "outage":
      return judgeOutage(instance, run.terms.maxOutageUs ?? 0, run);
    case "no-progress":
      return judgeNoProgress(instance, run);
    case "stuck-replica":
      return judgeStuckReplica(instance, run);
  }
}

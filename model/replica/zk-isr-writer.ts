// Before KIP-497, a leader writes the ISR to ZooKeeper itself, on condition that the znode's version
// is the one that it knows. After a clash it keeps its stale version, so every later try fails too,
// until the controller sends it new state.

import { assert } from "../../sim/assert.ts";
import { spawn, type Task } from "../../sim/task.ts";
import { MS, SECOND } from "../../sim/time.ts";
import type { LeaderAndIsr } from "../protocol/control-messages.ts";
import type { TopicPartition } from "../protocol/names.ts";
import { unlessExpired, type ZkClient } from "../zookeeper/client.ts";
import { versionIfAlreadyWritten } from "../zookeeper/cluster-state.ts";
import { ISR_CHANGES, statePath } from "../zookeeper/paths.ts";
import type { HostedPartitions } from "./hosted-partitions.ts";
import { assertMayPropose } from "./leader-invariants.ts";
import type { IsrWriter, Partition } from "./partition.ts";

const NOTICE_CHECK_US = 2500 * MS;
const NOTICE_QUIET_US = 5 * SECOND;
const NOTICE_MAX_DELAY_US = 60 * SECOND;

export class ZkIsrWriter implements IsrWriter {
  private readonly unreported = new Set<TopicPartition>();
  private lastChangeUs = 0;
  private lastNoticeUs: number;

  constructor(
    private readonly hosted: HostedPartitions,
    private readonly zk: ZkClient,
  ) {
    const { context, switches } = hosted.environment;
    this.lastNoticeUs = context.nowUs;
    if (switches.isrChangePropagation) context.chore(NOTICE_CHECK_US, () => this.notifyController());
  }

  propose(partition: Partition, isr: readonly number[]): void {
    const { context } = this.hosted.environment;
    assertMayPropose(partition, isr, this.hosted);
    const { leaderEpoch } = partition;
    const { highWatermark } = partition.log;
    partition.lock();
    this.hosted.locked.add(partition);
    spawn(unlessExpired(this.write(partition, isr)), (version) => {
      assert(partition.leaderEpoch === leaderEpoch, "a leader epoch changed while the ISR was being written");
      assert(
        partition.log.highWatermark === Math.max(highWatermark, partition.log.logStartOffset),
        "the high watermark moved while the ISR was being written",
      );
      if (version === undefined) {
        const { name, partitionEpoch } = partition;
        context.emit({
          kind: "isr-update-failed",
          partition: name,
          isr,
          partitionEpoch,
          error: "INVALID_UPDATE_VERSION",
        });
      } else {
        partition.partitionEpoch = version;
        partition.setIsr(isr, undefined);
        this.unreported.add(partition.name);
        this.lastChangeUs = context.nowUs;
      }
      this.hosted.locked.delete(partition);
      partition.unlock();
    });
  }

  private *write(partition: Partition, isr: readonly number[]): Task<number | undefined> {
    const { name, leaderId: leader, leaderEpoch, controllerEpoch, partitionEpoch: version } = partition;
    const data: LeaderAndIsr = { leader, leaderEpoch, isr, controllerEpoch };
    const { node } = yield* this.zk.call({ op: "set", path: statePath(name), data, version });
    if (node === undefined) partition.log.probe("isr-write-clashes");
    return node?.version ?? (yield* versionIfAlreadyWritten(this.zk, name, data));
  }

  /** Changes are reported in one batch, once they have died down or have waited a minute. */
  private notifyController(): void {
    const { nowUs } = this.hosted.environment.context;
    const isDue = nowUs - this.lastChangeUs > NOTICE_QUIET_US || nowUs - this.lastNoticeUs > NOTICE_MAX_DELAY_US;
    if (this.unreported.size === 0 || !isDue) return;
    const data = [...this.unreported];
    this.unreported.clear();
    this.lastNoticeUs = nowUs;
    spawn(unlessExpired(this.zk.call({ op: "create", path: `${ISR_CHANGES}/isr_change_`, data, mode: "sequential" })));
  }
}

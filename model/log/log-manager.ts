// All of a broker's logs, with their checkpoint files and background tasks. Follows LogManager.

import { assert } from "../../sim/assert.ts";
import { getOrCreate } from "../../sim/collections.ts";
import type { Directory, Disk } from "../../sim/disk.ts";
import type { Timer } from "../../sim/scheduler.ts";
import { msToUs, NEVER_US } from "../../sim/time.ts";
import type { DynamicConfig } from "../config/dynamic-config.ts";
import { MAX_LONG } from "../config/setting.ts";
import type { Switches } from "../config/switches.ts";
import type { ModelContext } from "../protocol/events.ts";
import { METADATA_PARTITION, NO_EPOCH, type TopicPartition, topicOf } from "../protocol/names.ts";
import { CheckpointFile } from "./checkpoint-file.ts";
import { compactIfDue } from "./cleaner.ts";
import { type CheckpointedOffsets, Log, type LogOwner } from "./log.ts";
import { LogDirectory, ROOT_DIRECTORY } from "./log-directory.ts";
import { applyRetention } from "./retention.ts";

const CLEAN_SHUTDOWN_FILE = ".kafka_cleanshutdown";
const TOPIC_ID_FILE = "partition.metadata";

/** The offsets that move seldom. A file of them is rewritten for each log that is cut or deleted. */
const SLOW_OFFSETS = ["recoveryPoint", "logStartOffset", "firstDirtyOffset"] as const;
type SlowOffset = (typeof SLOW_OFFSETS)[number];

/** The broker epoch in which the last process shut down cleanly, or NO_EPOCH. Loading the logs erases it. */
export function cleanShutdownEpoch(disk: Disk): number {
  return disk.directory(ROOT_DIRECTORY).read<number>(CLEAN_SHUTDOWN_FILE) ?? NO_EPOCH;
}

export class LogManager implements LogOwner {
  readonly logs = new Map<TopicPartition, Log>();
  readonly directory: LogDirectory;
  private readonly byTopic = new Map<string, Set<Log>>();
  private readonly hosted = new Map<TopicPartition, Log>();
  private readonly files: Readonly<Record<keyof CheckpointedOffsets, CheckpointFile>>;
  /** The partitions for which each file may be out of date. */
  private readonly moved: Readonly<Record<SlowOffset, Set<TopicPartition>>> = {
    recoveryPoint: new Set(),
    logStartOffset: new Set(),
    firstDirtyOffset: new Set(),
  };
  private readonly root: Directory;
  private allFlushedAtUs = NEVER_US;
  /** Undefined if it is turned off, or has died. */
  private cleaner: Timer | undefined;

  /** Loads every log on the disk. */
  constructor(
    private readonly context: ModelContext,
    private readonly dynamicConfig: DynamicConfig,
    private readonly switches: Switches,
  ) {
    const { config } = dynamicConfig;
    this.directory = new LogDirectory(context, () =>
      [...this.logs.values()].reduce((sum, { sizeBytes }) => sum + sizeBytes, 0),
    );
    dynamicConfig.onChange(({ type, name }) => {
      for (const log of type === "broker" ? this.logs.values() : this.logsOf(name))
        log.config = dynamicConfig.logConfigOf(topicOf(log.partition));
    });
    this.root = context.disk.directory(ROOT_DIRECTORY);
    this.files = {
      recoveryPoint: new CheckpointFile(this.root, "recoveryPoint"),
      logStartOffset: new CheckpointFile(this.root, "logStartOffset"),
      highWatermark: new CheckpointFile(this.root, "highWatermark"),
      firstDirtyOffset: new CheckpointFile(this.root, "firstDirtyOffset"),
    };
    const cleanShutdown = this.root.read(CLEAN_SHUTDOWN_FILE) !== undefined;
    this.root.delete(CLEAN_SHUTDOWN_FILE);
    const logs = [...context.disk.directories.keys()]
      .filter((name) => name !== ROOT_DIRECTORY && name !== METADATA_PARTITION)
      .map((partition) => {
        const { logStartOffset, logEndOffset, highWatermark } = this.open(partition, true);
        return { partition, logStartOffset, logEndOffset, highWatermark };
      });
    assert(cleanShutdownEpoch(context.disk) === NO_EPOCH, "a crash would now pass for a clean shutdown");
    context.emit({ kind: "logs-loaded", cleanShutdown, logs });

    this.schedule(config["log.retention.check.interval.ms"], () => this.applyRetention());
    this.schedule(config["log.flush.scheduler.interval.ms"], () => this.flushOverdueLogs());
    this.schedule(config["log.flush.offset.checkpoint.interval.ms"], () => this.checkpoint("recoveryPoint"));
    if (config["log.cleaner.enable"])
      this.cleaner = context.chore(msToUs(config["log.cleaner.backoff.ms"]), () => this.compact());
    if (switches.recordBatches) {
      context.chore(msToUs(config["producer.id.expiration.check.interval.ms"]), () => {
        for (const log of this.logs.values()) log.producers.expire();
      });
      this.schedule(config["log.flush.start.offset.checkpoint.interval.ms"], () => this.checkpoint("logStartOffset"));
    }
  }

  /** The log for a replica that the broker starts to host. Its high watermark is whatever the checkpoint says now. */
  host(partition: TopicPartition, topicId: number): Log {
    const log = this.open(partition, false);
    this.context.disk.directory(partition).replace(TOPIC_ID_FILE, topicId);
    const saved = this.files.highWatermark.offsetOf(partition);
    log.setHighWatermark(Math.max(log.logStartOffset, Math.min(saved, log.logEndOffset)));
    assert(!this.hosted.has(partition), "a log was hosted twice");
    assert(log.highWatermark <= Math.max(saved, log.logStartOffset), "a restart raised a high watermark");
    this.hosted.set(partition, log);
    return log;
  }

  logsOf(topic: string): Iterable<Log> {
    return this.byTopic.get(topic) ?? [];
  }

  topicIdOf(partition: TopicPartition): number | undefined {
    return this.context.disk.directory(partition).read(TOPIC_ID_FILE);
  }

  deleteLog(partition: TopicPartition): void {
    const log = this.logs.get(partition);
    if (log === undefined) return;
    this.logs.delete(partition);
    this.hosted.delete(partition);
    this.byTopic.get(topicOf(partition))?.delete(log);
    this.onOffsetsMoved(log);
    this.directory.deleteLater(log.sizeBytes, this.dynamicConfig.config["log.segment.delete.delay.ms"]);
    this.context.disk.directories.delete(partition);
    this.amend("firstDirtyOffset");
    this.amend("recoveryPoint");
    if (this.switches.recordBatches) this.amend("logStartOffset");
    assert(!this.context.disk.directories.has(partition), "a deleted replica is still on disk");
    this.context.emit({ kind: "replica-deleted", partition });
  }

  /** The file of high watermarks is rewritten from the hosted replicas alone, so it forgets any other log's. */
  checkpoint(field: keyof CheckpointedOffsets): void {
    if (field === "highWatermark") {
      this.checkpointHighWatermarks();
      return;
    }
    for (const log of this.amend(field) ? this.logs.values() : [])
      assert(this.files[field].offsetOf(log.partition) === log[field], "a checkpoint missed a change of a log");
  }

  producerExpirationMs(): number {
    const { config } = this.dynamicConfig;
    return config["producer.id.expiration.ms"] ?? config["transactional.id.expiration.ms"];
  }

  onOffsetsMoved({ partition }: Log): void {
    for (const field of SLOW_OFFSETS) this.moved[field].add(partition);
  }

  /** Otherwise a restart would take the records that replace those cut to be flushed, or compacted. */
  onTruncated(log: Log): void {
    this.onOffsetsMoved(log);
    this.amend("recoveryPoint");
    this.amend("firstDirtyOffset");
  }

  onRolled(log: Log): void {
    if (log.config.compacts && this.context.buggify("early-cleaning")) this.context.after(0, () => this.compact());
  }

  onSegmentsDeleted(log: Log, sizeBytes: number): void {
    this.directory.deleteLater(sizeBytes, log.config.fileDeleteDelayMs);
  }

  /** Flushes everything, and returns the time at which the disk will have it all. */
  flushAll(): number {
    let doneAtUs = this.context.nowUs;
    for (const log of this.logs.values()) doneAtUs = Math.max(doneAtUs, log.flush());
    this.allFlushedAtUs = doneAtUs;
    for (const log of this.logs.values()) assert(log.recoveryPoint === log.logEndOffset, "a flush left records out");
    return doneAtUs;
  }

  markCleanShutdown(brokerEpoch: number): void {
    assert(this.allFlushedAtUs <= this.context.nowUs, "a shutdown counted as clean before the logs were flushed");
    for (const log of this.logs.values()) log.producers.takeSnapshot(log.logEndOffset);
    this.checkpoint("highWatermark");
    this.checkpoint("recoveryPoint");
    if (this.switches.recordBatches) this.checkpoint("logStartOffset");
    if (this.directory.write(0)) this.root.replace(CLEAN_SHUTDOWN_FILE, brokerEpoch);
  }

  private checkpointHighWatermarks(): void {
    const file = this.files.highWatermark;
    if (this.hosted.size === 0 || !this.directory.write(0)) return;
    file.write(this.hosted);
    for (const { partition, highWatermark } of this.hosted.values())
      assert(file.offsetOf(partition) === highWatermark, "a checkpoint does not hold a replica's high watermark");
  }

  /** Brings a file up to date, and says whether the disk took it. */
  private amend(field: SlowOffset): boolean {
    if (!this.directory.write(0)) return false;
    this.files[field].write(this.logs, this.moved[field]);
    this.moved[field].clear();
    return true;
  }

  private open(partition: TopicPartition, exists: boolean): Log {
    const saved = (field: keyof CheckpointedOffsets): number => (exists ? this.files[field].offsetOf(partition) : 0);
    return getOrCreate(this.logs, partition, () => {
      const config = this.dynamicConfig.logConfigOf(topicOf(partition));
      const checkpointed = {
        recoveryPoint: saved("recoveryPoint"),
        logStartOffset: saved("logStartOffset"),
        highWatermark: saved("highWatermark"),
        firstDirtyOffset: saved("firstDirtyOffset"),
      };
      const log = new Log(this.context, partition, config, this.switches, checkpointed, this);
      getOrCreate(this.byTopic, topicOf(partition), () => new Set<Log>()).add(log);
      return log;
    });
  }

  private schedule(periodMs: number, task: () => void): void {
    if (periodMs < MAX_LONG)
      this.context.chore(msToUs(periodMs), task, msToUs(this.dynamicConfig.config["log.initial.task.delay.ms"]));
  }

  private applyRetention(): void {
    for (const log of this.logs.values())
      if (!log.config.compacts) applyRetention(log, this.switches, this.context.nowUs);
  }

  /** The cleaner's thread also applies retention to a log that has both policies. */
  private compact(): void {
    const { context, switches, cleaner } = this;
    if (cleaner === undefined) return;
    for (const log of this.logs.values()) {
      if (!log.config.compacts) continue;
      const outcome = log.segments.length > 1 ? compactIfDue(log, context, switches) : "not-due";
      if (outcome === "compacted") {
        this.onOffsetsMoved(log);
        this.amend("firstDirtyOffset");
      }
      if (outcome === "died") {
        cleaner.cancel();
        this.cleaner = undefined;
        return;
      }
      if (log.config.deletes) applyRetention(log, switches, context.nowUs);
    }
  }

  private flushOverdueLogs(): void {
    for (const log of this.logs.values()) {
      if (this.context.nowUs - log.lastFlushUs >= msToUs(log.config.flushMs)) log.flush();
    }
  }
}

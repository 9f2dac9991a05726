// Sends a search's jobs through BullMQ. A job that a dead worker held goes back on the queue by itself,
// and gives the same result wherever it runs. So a job can also be sent twice, as it is when Redis may have lost it.

import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { QueueEvents } from "bullmq";
import type { Job, JobResult } from "../../search/jobs.ts";
import { buildName, connect, liveKey, QUEUE_NAME, type QueuedJob, SEARCH_NOT_LIVE } from "./redis.ts";
import type { Runners } from "./runners.ts";

/** The campaign's own window is what limits the jobs that are out. */
const SLOTS = 1024;
/** Results come back in a stream, which Redis trims to this length. Each job adds four entries. */
const KEPT_EVENTS = 3000;
const HEARTBEAT_MS = 1000;
/** After this long, workers take the search for dead. */
const LIVE_MS = 30_000;
/** After this long, the search takes the server for dead. */
const SILENCE_MS = 5000;
const IDLE_NOTICE_MS = 3000;

interface Waiter {
  send(): void;
  resolve(result: JobResult): void;
  reject(error: Error): void;
}

export async function joinQueue(url: string, onNotice: (message: string) => void = () => undefined): Promise<Runners> {
  const { bullmq, connection, address } = await connect(url);
  const build = buildName();
  const searchId = randomUUID();
  const queue = new bullmq.Queue<QueuedJob>(QUEUE_NAME, {
    connection,
    streams: { events: { maxLen: KEPT_EVENTS } },
  }).on("error", () => undefined);
  const waiters = new Map<string, Waiter>();
  const failAll = (message: string): void => {
    for (const { reject } of waiters.values()) reject(new Error(message));
  };
  const refuse = ({ message }: Error): void => failAll(`Redis at ${address} refused it: ${message}`);
  let count = 0;
  let isClosed = false;
  let events: QueueEvents | undefined;
  // With the server gone this never ends, though it does let go of its connection.
  const stopListening = (): void => void events?.close().catch(() => undefined);
  const listen = (lastEventId: string): void => {
    stopListening();
    events = new bullmq.QueueEvents(QUEUE_NAME, { connection, lastEventId })
      .on("error", () => undefined)
      .on("completed", ({ jobId, returnvalue }) => {
        if (waiters.has(jobId)) clearTimeout(idle);
        waiters.get(jobId)?.resolve(returnvalue as unknown as JobResult);
      })
      .on("failed", ({ jobId, failedReason }) => {
        if (failedReason === SEARCH_NOT_LIVE) waiters.get(jobId)?.send();
        else waiters.get(jobId)?.reject(new Error(`a worker failed: ${failedReason}`));
      })
      .on("progress", ({ jobId, data }) => {
        if (waiters.has(jobId)) onNotice(`Refused a worker of highwater ${data}: this search is ${build}.`);
      });
  };
  /** Starts from whatever the server has now. The queue ignores a job that it holds already. */
  const join = async (): Promise<void> => {
    await connection.set(liveKey(searchId), build, "PX", LIVE_MS);
    // Reading on from the latest entry leaves no gap in which a result could be missed.
    const [latest] = await connection.xrevrange(queue.toKey("events"), "+", "-", "COUNT", 1);
    if (isClosed) return;
    listen(latest?.[0] ?? "0");
    for (const { send } of waiters.values()) send();
  };

  // A server that has restarted may have nothing, or a snapshot from before some of the jobs.
  let mayHaveLostJobs = false;
  connection.on("close", () => {
    mayHaveLostJobs = true;
  });
  const beat = async (): Promise<void> => {
    const isKnown = (await connection.pexpire(liveKey(searchId), LIVE_MS)) === 1;
    if (isClosed) return;
    if (!isKnown || mayHaveLostJobs) {
      mayHaveLostJobs = false;
      onNotice(`Redis at ${address} may have lost jobs, so they are being sent again.`);
      await join().catch(refuse);
    }
    if (!isClosed) silence.refresh();
  };
  const beatLater = (): void => {
    if (!isClosed) heartbeat.refresh();
  };
  // The last answer may have come a whole heartbeat before the server went.
  const silence = setTimeout(() => failAll(`it lost Redis at ${address}`), SILENCE_MS + HEARTBEAT_MS);
  const heartbeat = setTimeout(() => beat().then(beatLater, beatLater), HEARTBEAT_MS);
  const idle = setTimeout(
    () => onNotice(`No worker has answered yet. Start one with: highwater worker --queue ${address}`),
    IDLE_NOTICE_MS,
  );
  void join().catch(refuse);
  return {
    slots: SLOTS,
    run: (job: Job): Promise<JobResult> => {
      const jobId = `${searchId}-${count++}`;
      return new Promise<JobResult>((resolve, reject) => {
        const options = { jobId, lifo: job.type === "triage", removeOnComplete: true, removeOnFail: true };
        const send = (): void => void queue.add(job.type, { build, searchId, job }, options).catch(reject);
        waiters.set(jobId, { send, resolve, reject });
        if (events !== undefined) send();
      }).finally(() => waiters.delete(jobId));
    },
    close: async (): Promise<void> => {
      isClosed = true;
      for (const timer of [silence, heartbeat, idle]) clearTimeout(timer);
      if (connection.status === "ready")
        await Promise.race([connection.del(liveKey(searchId)), delay(HEARTBEAT_MS, undefined, { ref: false })]);
      stopListening();
      connection.disconnect();
    },
  };
}

// Sends a search's jobs through BullMQ. A job that a dead worker held goes back on the queue by itself,
// and gives the same result wherever it runs.

import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Job, JobResult } from "../../search/jobs.ts";
import { buildName, connect, liveKey, QUEUE_NAME, type QueuedJob } from "./redis.ts";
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
  let count = 0;
  const silence = setTimeout(() => failAll(`it lost Redis at ${address}`), SILENCE_MS);
  const beat = (): Promise<unknown> =>
    connection.set(liveKey(searchId), build, "PX", LIVE_MS).then(
      () => silence.refresh(),
      () => undefined,
    );
  const heartbeat = setInterval(beat, HEARTBEAT_MS);
  const idle = setTimeout(
    () => onNotice(`No worker has answered yet. Start one with: highwater worker --queue ${address}`),
    IDLE_NOTICE_MS,
  );
  void beat();
  // Reading on from the latest entry leaves no gap in which a result could be missed.
  const [latest] = await connection.xrevrange(queue.toKey("events"), "+", "-", "COUNT", 1);
  const events = new bullmq.QueueEvents(QUEUE_NAME, { connection, lastEventId: latest?.[0] ?? "0" }).on(
    "error",
    () => undefined,
  );
  events.on("completed", ({ jobId, returnvalue }) => {
    if (waiters.has(jobId)) clearTimeout(idle);
    waiters.get(jobId)?.resolve(returnvalue as unknown as JobResult);
  });
  events.on("failed", ({ jobId, failedReason }) =>
    waiters.get(jobId)?.reject(new Error(`a worker failed: ${failedReason}`)),
  );
  events.on(
    "progress",
    ({ jobId, data }) =>
      waiters.has(jobId) && onNotice(`Refused a worker of highwater ${data}: this search is ${build}.`),
  );
  return {
    slots: SLOTS,
    run: (job: Job): Promise<JobResult> => {
      const jobId = `${searchId}-${count++}`;
      return new Promise<JobResult>((resolve, reject) => {
        waiters.set(jobId, { resolve, reject });
        const options = { jobId, lifo: job.type === "triage", removeOnComplete: true, removeOnFail: true };
        queue.add(job.type, { build, searchId, job }, options).catch(reject);
      }).finally(() => waiters.delete(jobId));
    },
    close: async (): Promise<void> => {
      for (const timer of [silence, heartbeat, idle]) clearTimeout(timer);
      if (connection.status === "ready")
        await Promise.race([connection.del(liveKey(searchId)), delay(HEARTBEAT_MS, undefined, { ref: false })]);
      // With the server gone this never ends, though it does let go of its connection.
      events.close().catch(() => undefined);
      connection.disconnect();
    },
  };
}

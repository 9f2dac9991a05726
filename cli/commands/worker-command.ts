// Takes jobs from the queue and does them on local threads, so that a long one cannot keep its lock from being renewed.

import { once } from "node:events";
import { counted } from "../../report/words/phrases.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import type { JobResult } from "../../search/jobs.ts";
import { workerCount } from "../workers/pool.ts";
import { buildName, connect, liveKey, QUEUE_NAME, type QueuedJob, SEARCH_NOT_LIVE } from "../workers/redis.ts";
import { startThreads } from "../workers/threads.ts";
import type { Outcome } from "./outcome.ts";
import { untilSignalled } from "./signals.ts";

export interface WorkerFlags {
  readonly queue: string;
  readonly workers?: string;
}

/** A dead worker's jobs go back on the queue within about the sum of these. */
const LOCK_MS = 4000;
const STALL_CHECK_MS = 1000;
/** A job that has killed this many workers is given up. */
const MAX_STALLS = 20;

export async function workerCommand(flags: WorkerFlags): Promise<Outcome> {
  const count = workerCount(flags.workers);
  const { bullmq, connection, address } = await connect(flags.queue);
  const build = buildName();
  const threads = startThreads(count);
  const refused = new AbortController();
  let jobs = 0;
  const worker = new bullmq.Worker<QueuedJob, JobResult>(
    QUEUE_NAME,
    async (message, token): Promise<JobResult> => {
      const { build: wanted, searchId, job } = message.data;
      if ((await connection.exists(liveKey(searchId))) === 0) throw new Error(SEARCH_NOT_LIVE);
      if (wanted !== build) {
        await worker.pause(true);
        if (!refused.signal.aborted) await message.updateProgress(build);
        await message.moveToWait(token);
        refused.abort(wanted);
        throw new bullmq.WaitingError();
      }
      const result = await threads.run(job);
      jobs++;
      return result;
    },
    {
      connection,
      concurrency: threads.slots,
      lockDuration: LOCK_MS,
      stalledInterval: STALL_CHECK_MS,
      maxStalledCount: MAX_STALLS,
    },
  );
  worker.on("error", () => undefined);
  connection.once("reconnecting", function report(): void {
    console.error(`Lost Redis at ${address}, and trying again.`);
    connection.once("ready", () => connection.once("reconnecting", report));
  });
  console.error(`highwater ${build} is taking jobs from ${address} on ${counted(count, "thread")}. Ctrl-C ends it.`);
  await untilSignalled((signal) => once(AbortSignal.any([signal, refused.signal]), "abort"));
  // Jobs in hand are left for the queue to give to another worker.
  await worker.close(true);
  connection.disconnect();
  await threads.close();
  if (refused.signal.aborted) {
    const message = `refused: this worker is highwater ${build}, and the search is ${refused.signal.reason}`;
    throw new ScenarioError([{ path: [], message }]);
  }
  return { status: 0, json: { jobs }, text: `Did ${counted(jobs, "job")}.` };
}

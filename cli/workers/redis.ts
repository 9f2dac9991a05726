// What a search and its workers share on Redis: the connection, the names, and the check that they are the same build.

import type { Redis } from "ioredis";
import { VERSION } from "../../report/version.ts";
import { ScenarioError } from "../../scenarios/schema/errors.ts";
import { explore } from "../../search/explore.ts";
import type { Job } from "../../search/jobs.ts";
import { generatedSpace } from "../../search/space.ts";
import { Digest } from "../../sim/digest.ts";

export const QUEUE_NAME = "highwater";

const CONNECT_TIMEOUT_MS = 3000;
const RECONNECT_MS = 200;
const CANARY_SEEDS = [1, 2, 3, 4, 5, 6, 7, 8];

export interface QueuedJob {
  readonly build: string;
  readonly searchId: string;
  readonly job: Job;
}

/** Why a worker drops a job. */
export const SEARCH_NOT_LIVE = "the search had been silent for too long";

/** A search keeps this key alive while it runs, so that the jobs of one that has died are dropped. */
export function liveKey(searchId: string): string {
  return `${QUEUE_NAME}:live:${searchId}`;
}

/** The version, and a digest of a few generated runs, which tells apart two checkouts that share a version. */
export function buildName(): string {
  const digest = new Digest();
  const draws = CANARY_SEEDS.map((seed) => ({ seed }));
  digest.addText(JSON.stringify(explore({ type: "explore", space: generatedSpace({}), draws })));
  return `${VERSION} (${digest.toString().slice(0, 8)})`;
}

export interface RedisConnection {
  readonly bullmq: typeof import("bullmq");
  readonly connection: Redis;
  /** The server, without its password. */
  readonly address: string;
}

function refusal(message: string): ScenarioError {
  return new ScenarioError([{ path: ["--queue"], message }]);
}

/** Throws ScenarioError if the server does not answer at once. After that, a lost connection is tried again for ever. */
export async function connect(text: string): Promise<RedisConnection> {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url === undefined || !/^rediss?:$/.test(url.protocol) || url.hostname === "" || !/^\/?\d*$/.test(url.pathname))
    throw refusal("must be a URL such as redis://127.0.0.1:6379");
  const address = `${url.protocol}//${url.host}`;
  const [bullmq, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]).catch(() => {
    throw refusal('needs the optional packages: run "npm install bullmq ioredis"');
  });
  // Not lazy: BullMQ copies these options, and a lazy connection of its own whose first try fails is never used again.
  const connection = new Redis(url.href, {
    maxRetriesPerRequest: null,
    disconnectTimeout: 0,
    retryStrategy: () => RECONNECT_MS,
  });
  try {
    await new Promise((resolve, reject) => {
      connection.on("error", reject);
      setTimeout(reject, CONNECT_TIMEOUT_MS, new Error(`no answer in ${CONNECT_TIMEOUT_MS / 1000} s`)).unref();
      connection.ping().then(resolve, reject);
    });
  } catch (error) {
    connection.disconnect();
    const { message, code } = error as NodeJS.ErrnoException;
    throw refusal(`cannot use Redis at ${address}: ${message || code}`);
  }
  return { bullmq, connection, address };
}

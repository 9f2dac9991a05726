// These need redis-server, and start their own on a loopback port.

import { once } from "node:events";
import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { VERSION } from "../../cli/library.ts";
import { ONE_THREAD, ROOT, workspace } from "../support/command.ts";
import { COMMANDS } from "../support/docs.ts";
import { requireProgram } from "../support/programs.ts";

const { cwd, start, launch, highwater, json } = workspace();
const SEARCH = [
  "search",
  "--release",
  "2.8",
  "--switch",
  "truncateByLeaderEpoch=off",
  "--without",
  "wipe,power-loss",
  "--runs",
  "400",
];
const eventually = (check) => vi.waitFor(check, { timeout: 240_000, interval: 10 });

async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return { server, port: server.address().port };
}

async function startRedis(context, ...flags) {
  const program = requireProgram("redis-server", context);
  const { server, port } = await listen();
  await once(server.close(), "close");
  const serve = async () => {
    const redis = start(program, ["--bind", "127.0.0.1", "--port", String(port), "--save", "", ...flags]);
    onTestFinished(() => redis.child.kill());
    await eventually(() => expect(redis.output.stdout).toContain("Ready to accept"));
    const restart = async () => {
      redis.child.kill("SIGKILL");
      await redis.ended;
      return serve();
    };
    return { ...redis, url: `redis://127.0.0.1:${port}`, restart };
  };
  return serve();
}

/** The command as the docs give it, with this server in place of theirs. */
function documented(name, url) {
  const words = COMMANDS.find((each) => each[0] === name && each.includes("--queue"));
  return words.with(words.indexOf("--queue") + 1, url);
}

function startWorker(url) {
  const worker = launch(...documented("worker", url), ...ONE_THREAD, "--json");
  onTestFinished(() => worker.child.kill("SIGKILL"));
  return worker;
}

test("killing a worker that holds jobs loses no run and changes no finding", async (context) => {
  const { url } = await startRedis(context);
  const client = new Redis(url);
  onTestFinished(() => client.disconnect());
  const held = () => client.lrange("bull:highwater:active", 0, -1);
  const victim = startWorker(url);
  const queued = json(...SEARCH, "--queue", url);
  // Stopped first, so that what it holds cannot change before it dies.
  await eventually(async () => {
    victim.child.kill("SIGSTOP");
    const isMidway = (await held()).some((id) => Number(id.split("-").at(-1)) > 8);
    victim.child.kill(isMidway ? "SIGKILL" : "SIGCONT");
    expect(isMidway).toBe(true);
  });
  await victim.ended;
  expect(await held()).not.toEqual([]);
  const survivor = startWorker(url);
  const local = await json(...SEARCH, ...ONE_THREAD);
  expect(local.findings).not.toEqual([]);
  expect({ ...(await queued), wallMs: 0 }).toEqual({ ...local, wallMs: 0 });
  survivor.child.kill("SIGTERM");
  const { status, stdout } = await survivor.ended;
  expect(status).toBe(0);
  expect(JSON.parse(stdout).jobs).toBeGreaterThan(0);
}, 600_000);

test("a search outlives a server that loses its jobs, and reaches the same digest", async (context) => {
  const redis = await startRedis(context, "--dbfilename", "restarted.rdb");
  const client = new Redis(redis.url, { maxRetriesPerRequest: null }).on("error", () => undefined);
  onTestFinished(() => client.disconnect());
  const flags = ["search", "--release", "2.8", "--runs", "20", ...ONE_THREAD];
  const search = launch(...flags, "--queue", redis.url, "--json");
  const jobsIn = (list) => client.llen(`bull:highwater:${list}`);
  const untilSent = () => eventually(async () => expect(await jobsIn("wait")).toBeGreaterThan(0));
  await untilSent();
  // The connection stays.
  await client.flushall();
  await untilSent();
  // A snapshot that knows of the search, and not of its jobs.
  await client.del(await client.keys("bull:*"));
  await client.save();
  const restarted = await redis.restart();
  await untilSent();
  // No data at all, while a worker holds jobs.
  rmSync(join(cwd, "restarted.rdb"));
  const worker = startWorker(redis.url);
  await eventually(async () => expect(await jobsIn("active")).toBeGreaterThan(0));
  worker.child.kill("SIGSTOP");
  await restarted.restart();
  worker.child.kill("SIGCONT");
  const { status, stdout, stderr } = await search.ended;
  expect(stderr).toContain("they are being sent again");
  expect({ status, ...JSON.parse(stdout), wallMs: 0 }).toEqual({ ...(await json(...flags)), runs: 20, wallMs: 0 });
});

test("a worker of another version is refused, and its job waits for one that fits", async (context) => {
  const { url } = await startRedis(context);
  for (const name of ["dist", "package.json"]) cpSync(join(ROOT, name), join(cwd, "other", name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(cwd, "other/node_modules"));
  const versionFile = join(cwd, "other/dist/report/version.js");
  writeFileSync(versionFile, readFileSync(versionFile, "utf8").replace(VERSION, "9.9.9"));
  const search = launch(...documented("search", url), "--runs", "20", "--json");
  const refusal = await start(process.execPath, ["other/dist/cli/main.js", "worker", "--queue", url, "--workers", "1"])
    .ended;
  expect(refusal).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/refused: this worker is highwater 9\.9\.9/),
  });
  startWorker(url);
  const { stdout, stderr } = await search.ended;
  expect(stderr).toContain("Refused a worker of highwater 9.9.9");
  expect(JSON.parse(stdout)).toMatchObject({
    runs: 20,
    digest: (await json("search", "--runs", "20", ...ONE_THREAD)).digest,
  });
});

test("a search says when it has no worker, and ends if the server goes", async (context) => {
  const redis = await startRedis(context);
  const search = launch("search", "--runs", "20", "--queue", redis.url);
  await eventually(() => expect(search.output.stderr).toContain("No worker has answered yet"));
  redis.child.kill("SIGKILL");
  expect(await search.ended).toMatchObject({
    status: 3,
    stderr: expect.stringContaining(`it lost Redis at ${redis.url}`),
  });
});

test("a wrong password is an error that does not repeat it", async (context) => {
  const { url } = await startRedis(context, "--requirepass", "right");
  const { status, stdout, stderr } = await highwater("search", "--json", "--queue", url.replace("//", "//:hunter2@"));
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining("WRONGPASS") });
  expect(stdout + stderr).not.toContain("hunter2");
});

test.each(["search", "worker"])("%s gives one clear line for a server that is silent or not there", async (command) => {
  const { server, port } = await listen();
  const attempt = () => highwater(command, "--queue", `redis://127.0.0.1:${port}`);
  const refusal = (cause) => ({
    status: 2,
    stdout: "",
    stderr: `--queue: cannot use Redis at redis://127.0.0.1:${port}: ${cause}\n`,
  });
  expect(await attempt()).toEqual(refusal("no answer in 3 s"));
  server.close();
  expect(await attempt()).toEqual(refusal(`connect ECONNREFUSED 127.0.0.1:${port}`));
});

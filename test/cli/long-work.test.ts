// Progress, Ctrl-C, and the files that a command leaves.

import { spawnSync } from "node:child_process";
import {
  chmodSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { join as shellWords } from "shlex";
import { describe, expect, test, vi } from "vitest";
import { writeOutput } from "../../cli/files/output-files.ts";
import { openPending, writeWhole } from "../../cli/files/whole-file.ts";
import { loadScenario, runScenario, sweep } from "../../cli/library.ts";
import { MAIN, ONE_THREAD, ROOT, workspace } from "../support/command.ts";
import { requireProgram } from "../support/programs.ts";

const { cwd, start, highwater } = workspace();
const read = (...path) => readFileSync(join(cwd, ...path), "utf8");
const list = (name) => readdirSync(join(cwd, name)).sort();
const scenario = (duration) => `release: 2.8\nduration: ${duration}\ntopics: { t: { replicas: 3 } }\n`;
writeFileSync(join(cwd, "endless.yaml"), scenario("20d"));
writeFileSync(join(cwd, "brief.yaml"), scenario("10m"));

/** A folder with these files, each of which says "earlier". */
function folderWith(name, ...files) {
  mkdirSync(join(cwd, name));
  for (const file of files) writeFileSync(join(cwd, name, file), "earlier");
  return (file) => join(cwd, name, file);
}

/** Runs the command on a terminal, and presses Ctrl-C once that shows the text. Standard output goes to a file. */
async function interruptAt(text, words, context) {
  const line = `exec ${shellWords([process.execPath, MAIN, ...words])} > stdout`;
  const { child, output, ended } = start(requireProgram("script", context), ["-qec", line, "/dev/null"]);
  await vi.waitFor(() => expect(output.stdout).toMatch(text), { timeout: 120_000, interval: 10 });
  child.stdin.write("\x03");
  const { status, stdout: terminal } = await ended;
  return { status, terminal, stdout: read("stdout") };
}

describe("run", () => {
  test("shows progress on a terminal, and Ctrl-C ends it with the earlier files as they were", async (context) => {
    const at = folderWith("run", "trace.json", "page.html");
    const words = ["run", "endless.yaml", "--json", "--trace", at("trace.json"), "--html", at("page.html")];
    expect(await interruptAt(/0% +running the scenario/, words, context)).toMatchObject({ status: 130, stdout: "" });
    expect(list("run").map((file) => [file, read("run", file)])).toEqual([
      ["page.html", "earlier"],
      ["trace.json", "earlier"],
    ]);
  });

  test("progress does not change a run, and a pipe gets none", async () => {
    const reports = [];
    const { digest } = runScenario(loadScenario(join(cwd, "brief.yaml")), {
      onProgress: (each) => reports.push(each.fraction),
    });
    expect(new Set(reports).size).toBeGreaterThan(1);
    // Most of this run is an idle stretch, which is skipped.
    expect(reports.filter((fraction) => fraction > 0.3 && fraction < 0.7).length).toBeGreaterThan(1);
    expect(reports).toEqual(reports.toSorted((left, right) => left - right));
    const { stdout, stderr } = await highwater("run", "brief.yaml", "--json");
    expect([JSON.parse(stdout).digest, stderr]).toEqual([digest, ""]);
  });
});

describe("sweep", () => {
  test("keeps the runs that it has on Ctrl-C, and says that it is partial", async (context) => {
    const at = folderWith("sweep", "runs.csv");
    const words = [
      "sweep",
      "endless.yaml",
      "--vary",
      "duration=1s,20d",
      "--seeds",
      "1",
      "--csv",
      at("runs.csv"),
      ...ONE_THREAD,
    ];
    const { status, terminal, stdout } = await interruptAt(/1 of 2 runs/, words, context);
    expect(status).toBe(3);
    expect(stdout).toMatch(
      /1s .* none\n20d .* not finished\n.*The sweep is partial: it was interrupted after 1 of 2 runs/s,
    );
    expect(terminal).toContain("Undecided: the rest of the sweep");
    expect(read("sweep", "runs.csv")).toMatch(/\n1s,1,.*,[0-9a-f]{16},,\n20d,1,.*the sweep was interrupted/);
    expect(list("sweep")).toEqual(["runs.csv"]);
  });

  test("a signal that has aborted already leaves every run unfinished", async () => {
    const result = await sweep({
      scenario: loadScenario(join(cwd, "endless.yaml")),
      workers: 1,
      signal: AbortSignal.abort(),
    });
    expect(result.interruption).toContain("after 0 of 3 runs");
  });
});

test("a confirm that does not get to run leaves the earlier log", async () => {
  const words = [MAIN, "confirm", "brief.yaml", "--log", folderWith("confirm", "log")("log")];
  const { status, stderr } = await start(process.execPath, words, { env: { PATH: cwd } }).ended;
  expect([status, stderr, read("confirm", "log")]).toEqual([3, expect.stringContaining("It needs Java"), "earlier"]);
});

describe("a file", () => {
  const MODULE = pathToFileURL(join(ROOT, "dist/cli/files/whole-file.js")).href;
  const command = (code) => [
    process.execPath,
    "--input-type=module",
    "-e",
    `import { writeWhole } from "${MODULE}"; ${code}`,
  ];

  test.each(["SIGINT", "SIGTERM"])("is finished before a %s that comes halfway ends the process", (signal) => {
    const at = folderWith(signal, "file");
    const [program, ...words] = command(
      `writeWhole(process.argv[1], function* () { yield "a"; process.kill(process.pid, "${signal}"); yield "b"; });`,
    );
    expect(spawnSync(program, [...words, at("file")]).signal).toBe(signal);
    expect([list(signal), read(signal, "file")]).toEqual([["file"], "ab"]);
  });

  test("stays as it was if the writing fails", () => {
    const at = folderWith("failed", "file");
    function* content() {
      yield "a";
      throw new Error("no space");
    }
    expect(() => writeWhole(at("file"), content)).toThrow("no space");
    expect([list("failed"), read("failed", "file")]).toEqual([["file"], "earlier"]);
  });

  test("that is streamed shows only when it is committed", () => {
    const pending = openPending(folderWith("streamed", "file")("file"));
    const text = "0123456789".repeat(250_000);
    writeFileSync(pending.descriptor, text);
    expect([list("streamed"), read("streamed", "file")]).toEqual([["file"], "earlier"]);
    pending.commit();
    pending.close();
    expect([list("streamed"), read("streamed", "file") === text]).toEqual([["file"], true]);
  });

  test("keeps its links and its permissions", () => {
    const at = folderWith("links", "private", "shared");
    chmodSync(at("private"), 0o600);
    symlinkSync("private", at("link"));
    symlinkSync("missing", at("dangling"));
    linkSync(at("shared"), at("alias"));
    for (const name of ["link", "dangling", "alias"]) writeOutput(at(name), name);
    expect(["private", "missing", "shared"].map((name) => read("links", name))).toEqual(["link", "dangling", "alias"]);
    expect(["link", "dangling"].map((name) => lstatSync(at(name)).isSymbolicLink())).toEqual([true, true]);
    expect(statSync(at("private")).mode & 0o777).toBe(0o600);
  });

  test.each([
    ["/dev/stdout on a pipe", "write /dev/stdout | cat > out", "text"],
    ["/dev/stdout on a file", "{ printf '<'; write /dev/stdout; printf '>'; } > out", "<text>"],
    ["a named pipe", "mkfifo fifo; cat fifo > out & write fifo; wait; test -p fifo", "text"],
  ])("may be %s", (_, line, expected) => {
    const write = shellWords(command('writeWhole(process.argv[1], () => ["text"]);'));
    expect(spawnSync("sh", ["-c", `write() { ${write} "$1"; }; ${line}`], { cwd }).status).toBe(0);
    expect(read("out")).toBe(expected);
  });
});

import { number } from "../../report/words/phrases.ts";
import { type SearchOptions, search } from "../api/search.ts";
import { FindingsFolder } from "../files/findings-folder.ts";
import { loadScenario } from "../files/load.ts";
import { tuneForGeneratedRuns } from "../workers/engine-flags.ts";
import { type OverrideFlags, overridesOf } from "./flags.ts";
import { type Outcome, statusOf } from "./outcome.ts";
import { progressBar } from "./progress.ts";
import { formatSearch, type SavedResult } from "./search-text.ts";
import { untilSignalled } from "./signals.ts";

/** The values are still text. `search` checks them, and takes either form. */
export type SearchFlags = OverrideFlags &
  Pick<SearchOptions, "runs" | "time" | "shard" | "workers" | "queue"> &
  NonNullable<SearchOptions["budget"]> & { readonly out: string };

export async function searchCommand(idOrFile: string | undefined, flags: SearchFlags): Promise<Outcome> {
  const { runs, time, shard, workers, queue, faults, without, targets, maxFaults, maxFaultyBrokers } = flags;
  const { seed, ...overrides } = overridesOf(flags);
  const given = idOrFile === undefined ? overrides : { scenario: loadScenario(idOrFile, overrides) };
  if (idOrFile === undefined) tuneForGeneratedRuns();
  const folder = new FindingsFolder(flags.out);
  const bar = progressBar("{runs} runs, {found} found");
  let found = 0;
  const result = await untilSignalled((signal) =>
    search({
      ...given,
      seed,
      runs,
      time,
      shard,
      workers,
      queue,
      signal,
      budget: { faults, without, targets, maxFaults, maxFaultyBrokers },
      onProgress: (count, fraction) => {
        const payload = { runs: number(count), found };
        if (bar.isActive) bar.update(fraction, payload);
        else bar.start(1, fraction, payload);
      },
      // Saved at once, so that not even a crash loses it.
      onFinding: ({ kind, scenario }) => {
        found++;
        folder.save(kind, scenario);
      },
      onNotice: (message) => console.error(`${bar.isActive && process.stderr.isTTY ? "\n" : ""}${message}`),
    }),
  ).finally(() => bar.stop());
  const saved: SavedResult = {
    ...result,
    findings: result.findings.map(({ scenario, ...finding }) => ({
      ...finding,
      file: folder.save(finding.kind, scenario),
    })),
    failures: result.failures.map(({ scenario, ...failure }) => ({
      ...failure,
      file: folder.save("no-verdict", scenario),
    })),
  };
  const { findings, failures, undecided, interruption } = saved;
  // A search that was cut short has not shown that all is well, and a run with no verdict outranks a finding.
  const { status, error } = statusOf(findings.length > 0 && failures.length === 0, [
    ...failures.map(({ run, message }) => ({ what: `run ${run}`, why: message })),
    ...undecided,
    ...(interruption === undefined ? [] : [{ what: "the rest of the search", why: interruption }]),
  ]);
  return { status, json: { ...saved, error }, text: formatSearch(saved, idOrFile !== undefined) };
}

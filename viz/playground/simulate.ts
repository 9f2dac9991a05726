import { useEffect, useState } from "preact/hooks";
import { Run } from "../run/run.ts";
import { messageOf } from "../timeline/guard.tsx";
import type { Answer, Job } from "./worker.ts";

/** The worker's code is in the page, so that the page also works as a file, with no server. */
const workerUrl = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

/** Runs the job on a thread of its own, which the signal ends. The promise is then never settled. */
export function simulate(job: Job, signal?: AbortSignal): Promise<Run> {
  const worker = new Worker(workerUrl);
  signal?.addEventListener("abort", () => worker.terminate());
  worker.postMessage(job);
  return new Promise<Answer>((resolve) => {
    worker.onmessage = ({ data }): void => resolve(data);
    worker.onerror = ({ message }): void => resolve({ problem: `the simulator stopped: ${message}` });
  }).then((answer) => {
    worker.terminate();
    if ("problem" in answer) throw new Error(answer.problem);
    return new Run(answer.recording);
  });
}

export interface Simulation {
  /** The last one that was made, which stays while the next is under way or has failed. */
  readonly run: Run | undefined;
  readonly problem: string | undefined;
  readonly isBusy: boolean;
}

/** `ready` is a run to use as it is, in place of running the text. */
export function useSimulation(text: string | undefined, ready?: Run): Simulation {
  const [last, setLast] = useState<{ text?: string; run?: Run; problem?: string }>({});
  useEffect(() => {
    if (text === undefined || ready !== undefined) {
      setLast({ run: ready });
      return undefined;
    }
    const control = new AbortController();
    simulate(text, control.signal).then(
      (run) => setLast({ text, run }),
      (error) => setLast(({ run }) => ({ text, run, problem: messageOf(error) })),
    );
    return () => control.abort();
  }, [text, ready]);
  if (text === undefined || ready !== undefined) return { run: ready, problem: undefined, isBusy: false };
  return { run: last.run, problem: last.text === text ? last.problem : undefined, isBusy: last.text !== text };
}

// The entry point of each worker thread.

export { perform as default } from "../../scenarios/search/jobs.ts";

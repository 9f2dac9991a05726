// The library's entry point under Node: everything in `highwater/core`, and the loading of files.

export * from "../scenarios/index.ts";
export { listClaims } from "./claims.ts";
export { type CatalogueEntry, listCatalogue, loadScenario } from "./load.ts";
export { type SearchOptions, type SearchResult, search } from "./search/search.ts";
export { type SweepOptions, sweep } from "./sweep.ts";

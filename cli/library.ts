// The library's entry point under Node: everything in `highwater/core`, and the loading of files.

export type { AuditFinding, AuditResult } from "../scenarios/audit/result.ts";
export * from "../scenarios/index.ts";
export { type AuditOptions, audit, readSettings } from "./audit/audit.ts";
export { listClaims } from "./claims.ts";
export { type CatalogueEntry, listCatalogue, loadScenario } from "./load.ts";
export { type SearchOptions, type SearchResult, search } from "./search/search.ts";
export { type SweepOptions, sweep } from "./sweep.ts";

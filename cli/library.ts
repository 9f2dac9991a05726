// The library's entry point under Node: everything in `highwater/core`, and the loading of files.

export type { AuditFinding, AuditResult } from "../audit/result.ts";
export { type AuditOptions, audit, readSettings } from "./audit/audit.ts";
export { listClaims } from "./claims.ts";
export * from "./core.ts";
export { type CatalogueEntry, listCatalogue, loadScenario } from "./load.ts";
export { type SearchOptions, type SearchResult, search } from "./search/search.ts";
export { type SweepOptions, sweep } from "./sweep.ts";

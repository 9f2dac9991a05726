// The library's entry point under Node: everything in `highwater/core`, and the loading of files.

import "./files/node-heap.ts";

export type { AuditOptions } from "../audit/driver/audit.ts";
export type { AuditFinding, AuditResult } from "../audit/report/result.ts";
export { audit, type ImportOptions, type ImportResult, importCluster, readSettings } from "./api/audit.ts";
export { type SearchOptions, type SearchResult, search } from "./api/search.ts";
export { type SweepOptions, sweep } from "./api/sweep.ts";
export * from "./core.ts";
export { listClaims } from "./files/claims.ts";
export { type CatalogueEntry, listCatalogue, loadScenario } from "./files/load.ts";

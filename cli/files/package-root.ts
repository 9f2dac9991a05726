import { createRequire } from "node:module";
import { dirname } from "node:path";

/** Where the data files that ship in the package are, whether this runs from the source or from `dist`. */
export const PACKAGE_ROOT: string = dirname(createRequire(import.meta.url).resolve("highwater/package.json"));

// What build.mjs puts into the playground.

declare const WORKER_SOURCE: string;
/** The text of each YAML file in the catalogue, and in `lessons/`, by its name. */
declare const CATALOGUE: Readonly<Record<string, string>>;
declare const LESSON_FILES: Readonly<Record<string, string>>;

import type { Path } from "../schema/errors.ts";

/** One process of an application. */
export interface Instance {
  /** Its host. */
  readonly name: string;
  /** The application's name, and its place in the scenario. */
  readonly application: string;
  readonly path: Path;
}

/** What sets each instance's host, `transactional.id` and `group.instance.id` apart. A lone instance needs nothing. */
export function instanceSuffixes(count = 1): string[] {
  return count === 1 ? [""] : Array.from({ length: count }, (_, index) => `-${index + 1}`);
}

export function withSuffix<Key extends string, Values extends Readonly<Record<Key, string | null>>>(
  config: Values,
  key: Key,
  suffix: string,
): Values {
  return config[key] === null ? config : { ...config, [key]: config[key] + suffix };
}

/** Returns the map's value for the key, creating it first if need be. */
export function getOrCreate<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  create: (key: K) => V,
): V {
  let value = map.get(key);
  if (value === undefined) {
    value = create(key);
    map.set(key, value);
  }
  return value;
}

/** Removes the first occurrence of the item, if there is one. */
export function remove<T>(items: T[], item: T): void {
  const index = items.indexOf(item);
  if (index < 0) return;
  // Not `splice`, which allocates, and this runs for every batch.
  for (let each = index + 1; each < items.length; each++) items[each - 1] = items[each] as T;
  items.pop();
}

/** Drops items from the end. Unlike setting the length, it keeps the array's storage for reuse. */
export function shorten<T>(items: T[], length: number): void {
  while (items.length > length) items.pop();
}

/** Up to this length, a list that is added to is copied. */
const TIGHT_LIST = 4;

/** As `push`, but it may return a copy. A first push makes room for 17 items, and each partition has many lists of one. */
export function appended<T>(items: T[], item: T): T[] {
  if (items.length === 0) return [item];
  if (items.length < TIGHT_LIST) return items.concat([item]);
  items.push(item);
  return items;
}

export function sameItems<T>(left: readonly T[], right: readonly T[]): boolean {
  return left.length === right.length && left.every((item, index) => item === right[index]);
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) getOrCreate(groups, keyOf(item), (): T[] => []).push(item);
  return groups;
}

/** The index of the last item whose key is at most the target, or -1. Keys must ascend. */
export function floorIndex<T>(items: ArrayLike<T>, keyOf: (item: T) => number, target: number): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyOf(items[middle] as T) <= target) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/**
 * A copy whose hidden class in V8 depends on its keys alone. That of a spread copy changes as the
 * code warms up, and each change throws away the optimised code that reads it. `Array.from` does the
 * same for a long-lived array, where `map` does not.
 */
export function uniform<T extends object>(object: T): T {
  return Object.assign({}, object);
}

/** Up to this length, a search costs less than an index. */
const SHORT_LIST = 16;
const setsOfLists = new WeakMap<readonly unknown[], ReadonlySet<unknown>>();

/** As `includes`, for a list that never changes. A long one is indexed at the first question. */
export function listHas<T>(items: readonly T[], item: T): boolean {
  if (items.length <= SHORT_LIST) return items.includes(item);
  const set = setsOfLists.get(items) ?? new Set(items);
  setsOfLists.set(items, set);
  return set.has(item);
}

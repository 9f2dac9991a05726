// For the maps and sets that every replica has and few use. An empty Map or Set takes about 200 bytes, and these 32.

const NO_ENTRIES: ReadonlyMap<never, never> = new Map<never, never>();
const NO_ITEMS: ReadonlySet<never> = new Set<never>();

export class LazyMap<K, V> {
  private map: Map<K, V> | undefined = undefined;

  get size(): number {
    return this.map?.size ?? 0;
  }

  get(key: K): V | undefined {
    return this.map?.get(key);
  }

  has(key: K): boolean {
    return this.map?.has(key) ?? false;
  }

  set(key: K, value: V): void {
    this.map ??= new Map();
    this.map.set(key, value);
  }

  delete(key: K): boolean {
    return this.map?.delete(key) ?? false;
  }

  keys(): IterableIterator<K> {
    return (this.map ?? NO_ENTRIES).keys();
  }

  values(): IterableIterator<V> {
    return (this.map ?? NO_ENTRIES).values();
  }

  [Symbol.iterator](): IterableIterator<[K, V]> {
    return (this.map ?? NO_ENTRIES).entries();
  }
}

export class LazySet<T> {
  private set: Set<T> | undefined = undefined;

  get size(): number {
    return this.set?.size ?? 0;
  }

  has(item: T): boolean {
    return this.set?.has(item) ?? false;
  }

  add(item: T): void {
    this.set ??= new Set();
    this.set.add(item);
  }

  delete(item: T): boolean {
    return this.set?.delete(item) ?? false;
  }

  clear(): void {
    this.set?.clear();
  }

  [Symbol.iterator](): IterableIterator<T> {
    return (this.set ?? NO_ITEMS).values();
  }
}

type Numbers = Int32Array | Float64Array;
type StoreType<Store> = new (length: number) => Store;

const FIRST_CAPACITY = 4;
/** A typed array of its own costs 200 bytes and a call to the allocator, so lists up to this length share pages. */
const MOST_ON_A_PAGE = 64;
const PAGE_LENGTH = 2048;

/** The page of each type that is being handed out. No part of one is handed out twice. */
const pages = new Map<StoreType<Numbers>, { readonly store: Numbers; used: number }>();

function pageWithRoom(Store: StoreType<Numbers>, length: number): { readonly store: Numbers; used: number } {
  let page = pages.get(Store);
  if (page === undefined || page.used + length > PAGE_LENGTH) {
    page = { store: new Store(PAGE_LENGTH), used: 0 };
    pages.set(Store, page);
  }
  return page;
}

/** A growing list of numbers outside the garbage-collected heap, which would grow to several times their size. */
export class NumberList<Store extends Numbers> {
  length = 0;
  private store: Store;
  private start = 0;
  private capacity = 0;

  constructor(Store: StoreType<Store>) {
    this.store = pageWithRoom(Store, 0).store as Store;
  }

  /** The numbers as they are now. It is not a copy. */
  get values(): Store {
    return this.store.subarray(this.start, this.start + this.length) as Store;
  }

  at(index: number): number | undefined {
    return index >= 0 && index < this.length ? this.store[this.start + index] : undefined;
  }

  push(value: number): void {
    if (this.length === this.capacity) this.grow();
    this.store[this.start + this.length++] = value;
  }

  private grow(): void {
    const Store = this.store.constructor as StoreType<Store>;
    const capacity = Math.max(FIRST_CAPACITY, 2 * this.capacity);
    const page = capacity > MOST_ON_A_PAGE ? { store: new Store(capacity), used: 0 } : pageWithRoom(Store, capacity);
    if (this.length > 0) page.store.set(this.values, page.used);
    this.store = page.store as Store;
    this.start = page.used;
    this.capacity = capacity;
    page.used += capacity;
  }
}

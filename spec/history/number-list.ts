/** A growing list of numbers outside the garbage-collected heap, which would grow to several times their size. */
export class NumberList<Store extends Int32Array | Float64Array> {
  length = 0;
  private store: Store;

  constructor(private readonly Store: new (length: number) => Store) {
    this.store = new Store(8);
  }

  /** The numbers as they are now. It is not a copy. */
  get values(): Store {
    return this.store.subarray(0, this.length) as Store;
  }

  at(index: number): number | undefined {
    return index < this.length ? this.store[index] : undefined;
  }

  push(value: number): void {
    if (this.length === this.store.length) {
      const larger = new this.Store(2 * this.length);
      larger.set(this.store);
      this.store = larger;
    }
    this.store[this.length++] = value;
  }
}

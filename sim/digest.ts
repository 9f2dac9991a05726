/** A rolling 64-bit fingerprint of a run, in integer arithmetic only. It detects change; it is not a secure hash. */
export class Digest {
  // Typed storage keeps full 32-bit values unboxed on every engine.
  private readonly lanes = Int32Array.of(0x811c9dc5, 0x9e3779b9);

  /** Mixes in the low 32 bits of an integer. */
  add(value: number): void {
    const first = Math.imul((this.lanes[0] as number) ^ value, 0x5bd1e995);
    this.lanes[0] = first ^ (first >>> 15);
    const second = Math.imul((this.lanes[1] as number) + first, 0x27d4eb2f);
    this.lanes[1] = second ^ (second >>> 13);
  }

  addText(text: string): void {
    for (let index = 0; index < text.length; index++) this.add(text.charCodeAt(index));
  }

  toString(): string {
    return Array.from(this.lanes, (lane) => (lane >>> 0).toString(16).padStart(8, "0")).join("");
  }
}

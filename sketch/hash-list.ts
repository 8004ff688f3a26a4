/** A sorted set of 64-bit hashes, each as its high word and then its low word. */
export class HashList {
  private words = new Uint32Array(8);
  size = 0;

  add(high: number, low: number): void {
    let from = 0;
    for (let to = this.size; from < to;) {
      const middle = (from + to) >> 1;
      const order = (this.words[2 * middle] ?? 0) - high || (this.words[2 * middle + 1] ?? 0) - low;
      if (order === 0) return;
      if (order < 0) from = middle + 1;
      else to = middle;
    }
    if (2 * this.size === this.words.length) {
      const grown = new Uint32Array(2 * this.words.length);
      grown.set(this.words);
      this.words = grown;
    }
    this.words.copyWithin(2 * from + 2, 2 * from, 2 * this.size++);
    this.words[2 * from] = high;
    this.words[2 * from + 1] = low;
  }

  forEach(visit: (high: number, low: number, index: number) => void): void {
    for (let i = 0; i < this.size; i++) visit(this.words[2 * i] ?? 0, this.words[2 * i + 1] ?? 0, i);
  }
}

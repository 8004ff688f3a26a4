/** What a note's closeness in meaning is worth, in the unit of a word of the question that one note has. */
import type { Embedding } from "../model/index.ts";
import type { Similarities, TagIndex } from "../store/index.ts";

export const P = { floor: 0.3, base: 0.1, worth: 3, nearest: 10, leg0: 0.5, leg1: 0.7, later: 0.5 };

export class Closeness {
  readonly #similarities: Similarities;
  readonly #trust: number;

  constructor(index: TagIndex, { vector, legibility }: Embedding) {
    this.#similarities = index.similarities(vector);
    this.#trust = Math.max(0, Math.min(1, (legibility - P.leg0) / (P.leg1 - P.leg0)));
  }

  nearest(limit: number): Map<number, number> {
    return this.#trust < 1 ? new Map() : this.#similarities.nearest(limit, P.floor);
  }

  of(note: number): { similarity?: number; earned: number } {
    const similarity = this.#trust > 0 ? this.#similarities.of(note) : undefined;
    return { similarity, earned: this.#trust * P.worth * Math.max(0, (similarity ?? 0) - P.base) };
  }
}

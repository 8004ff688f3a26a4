/** How close notes are to a question in meaning, and what that counts for beside their words. */
import type { Embedding } from "../model/index.ts";
import type { Similarities, TagIndex } from "../store/index.ts";
import type { Question } from "./question.ts";
import { isForeign } from "./stop-words.ts";

/** English questions lie above this, even with their names in lower case. */
const MIN_LEGIBILITY = 0.5;

/** With no word in common, a note is evidence from this cosine on. Unrelated texts seldom reach it. */
const FLOOR = 0.3;

/** Once there is some evidence, a note below the floor is weighed too if it is nearly as close as the closest. */
const NEAR = { floor: 0.2, behind: 0.1 };

/** The cosine that says nothing. */
const BASE = 0.1;

/** Vectors blur names and numbers, so a note that lacks the question's loses this share of its closeness. */
const NAMELESS = 0.6;

/** What closeness is worth in the search, in words that one note has. A vector says less of a longer note. */
const WORTH = { whole: 9, byBrevity: 0.6 };

/** The cosine that a note without a vector is taken to have, by the share of the question's words that it holds. */
const GUESS = { none: 0.15, all: 0.7 };

export interface Closeness {
  /** Its cosine with the question, if both have a vector. */
  similarity?: number;
  /** The same, or else a guess. It is 0 for every note where the question has no vector. */
  cosine: number;
  /** The cosine above the base, less the discount for names that it lacks. */
  closeness: number;
}

export const UNCOMPARED: Closeness = { cosine: 0, closeness: 0 };

/** Texts in a language that the embedder does not know all look alike to it, so they are routed by their words. */
export function isLegible(text: string, { legibility }: Embedding): boolean {
  return legibility >= MIN_LEGIBILITY && !isForeign(text);
}

export class Meaning {
  /** Of one unit of closeness. */
  readonly worth: number;
  readonly #similarities: Similarities;
  readonly #question: Question;
  /** For each term, its weight if it is a name, a number or a word that the embedder has to spell out. */
  readonly #names: number[];

  constructor(index: TagIndex, question: Question, { vector, unknown }: Embedding) {
    this.#similarities = index.similarities(vector);
    this.#question = question;
    this.worth = WORTH.whole * question.brevity ** WORTH.byBrevity;
    this.#names = question.terms.map(({ word, weight, known, specific }) =>
      known && (specific || unknown.includes(word.toLowerCase())) ? weight : 0,
    );
  }

  /** The closest notes, with their cosines. `found` says that some note has a word of the question. */
  nearest(limit: number, found: boolean): Map<number, number> {
    const nearest = [...this.#similarities.nearest(limit, NEAR.floor)];
    const closest = nearest.reduce((most, [, cosine]) => Math.max(most, cosine), 0);
    const floor = found || closest >= FLOOR ? Math.min(FLOOR, closest - NEAR.behind) : FLOOR;
    return new Map(nearest.filter(([, cosine]) => cosine >= floor));
  }

  of(note: number, earnings: Float64Array): Closeness {
    const lacked = (weights: number[]): number => {
      const total = weights.reduce((a, b) => a + b, 0);
      return total && weights.reduce((sum, weight, i) => sum + (earnings[i]! > 0 ? 0 : weight), 0) / total;
    };
    const similarity = this.#similarities.of(note);
    const cosine =
      similarity ?? GUESS.all - (GUESS.all - GUESS.none) * lacked(this.#question.terms.map(({ weight }) => weight));
    return { similarity, cosine, closeness: Math.max(0, cosine - BASE) * (1 - NAMELESS * lacked(this.#names)) };
  }
}

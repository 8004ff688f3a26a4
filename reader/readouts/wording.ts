/** A question's words, of which each may be accounted for once: as a stream, a group, a date, a variable or a cue. */
import { stemmer } from "stemmer";

/** What a question may want besides a plain count or value. The cues are ordinary English. */
const CUES = {
  count: "many number count distinct unique different cardinality",
  both: "both also too again common overlap shared return returned back intersection",
  either: "either together combined total altogether overall across union all",
  only: "not only never didn't weren't without",
  share: "share percent percentage fraction proportion jaccard",
  most: "most highest largest biggest greatest maximum peak busiest top",
  fewest: "fewest least lowest smallest minimum quietest",
  compare: "more fewer less than higher lower larger smaller greater bigger difference exceed over under above below",
  each: "each every per",
  value: "value values variable variables cell cells current currently now final latest hold holds equal equals set",
};

export type Cue = keyof typeof CUES;

interface Word {
  key: string;
  from: number;
  to: number;
  taken: boolean;
}

function wordsOf(text: string): Word[] {
  const parts = /\p{Lu}?\p{Ll}[\p{Ll}\p{M}]*(?:['’]t\b)?|\p{Lu}+(?!\p{Ll})|[\p{Lo}\p{M}]+|\d+(?:[.,]\d+)*/gu;
  return [...text.matchAll(parts)].map(({ 0: word, index }) => ({
    key: stemmer(word.normalize().toLowerCase().replace("’", "'")),
    from: index,
    to: index + word.length,
    taken: false,
  }));
}

export function keysOf(text: string): string[] {
  return wordsOf(text).map(({ key }) => key);
}

export class Wording {
  readonly text: string;
  readonly #words: Word[];

  constructor(text: string) {
    this.text = text;
    this.#words = wordsOf(text);
  }

  /** Whether a word that nothing else accounts for gives this cue. */
  cues(cue: Cue): boolean {
    const keys = keysOf(CUES[cue]);
    return this.#words.some(({ key, taken }) => !taken && keys.includes(key));
  }

  /** Takes one of each of the name's words, if all are still free, and returns where the first stands. */
  take(name: string, { adjoining = false } = {}): number | undefined {
    const keys = keysOf(name);
    const free = (key: string) => (word?: Word) => word?.key === key && !word.taken;
    const start = this.#words.findIndex((_, at) => keys.every((key, i) => free(key)(this.#words[at + i])));
    const found = keys.map((key, i) =>
      start >= 0 ? this.#words[start + i] : adjoining ? undefined : this.#words.find(free(key)),
    );
    if (found.length === 0 || found.includes(undefined)) return undefined;
    for (const word of found) word!.taken = true;
    return found[0]!.from;
  }

  /** Returns whether the stretch was free. */
  takeSpan(from: number, to: number): boolean {
    const inside = this.#words.filter((word) => word.from < to && word.to > from);
    if (inside.some(({ taken }) => taken)) return false;
    for (const word of inside) word.taken = true;
    return true;
  }

  /** Whether a term of the question is accounted for, or is a cue. */
  explains(term: string): boolean {
    const known = new Set([
      ...this.#words.filter(({ taken }) => taken).map(({ key }) => key),
      ...keysOf(Object.values(CUES).join(" ")),
    ]);
    return keysOf(term).every((key) => known.has(key));
  }
}

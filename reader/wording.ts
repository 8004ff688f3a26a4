/** A question's words, of which each may be accounted for once: as a stream, a group, a date, a variable or a cue. */
import { stemmer } from "stemmer";

/** What a question may want besides a plain count or value. The cues are ordinary English. */
const CUES = {
  count: "many number count counts distinct unique different cardinality",
  both: "both also too again common overlap shared return returned back intersection",
  either: "either or together combined total altogether overall union all",
  not: "not never didn't weren't wasn't isn't aren't don't without except",
  only: "only",
  share: "share percent percentage fraction proportion",
  jaccard: "jaccard",
  most: "most highest largest biggest greatest maximum peak busiest top",
  fewest: "fewest least lowest smallest minimum quietest",
  more: "more higher larger greater bigger exceed exceeds above",
  fewer: "fewer less lower smaller below",
  difference: "difference",
  sum: "sum plus",
  equal: "equal equals same exactly",
  each: "each per daily hourly monthly",
  every: "every",
  value: "value values variable variables cell cells current currently now final latest",
};

export type Cue = keyof typeof CUES;

const CUE_OF = new Map(
  Object.entries(CUES).flatMap(([cue, words]) => words.split(" ").map((word) => [word, cue as Cue])),
);

/** "IPs" is one word, and "getUserID" three. */
const WORD =
  /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}?\p{Ll}[\p{Ll}\p{M}]*(?:['’]t\b)?|\p{Lu}+(?!\p{Ll})|[\p{Lo}\p{M}]+|\d+(?:[.,]\d+)*/gu;

interface Word {
  key: string;
  cue: Cue | undefined;
  from: number;
  to: number;
  taken: boolean;
}

function wordsOf(text: string): Word[] {
  return [...text.matchAll(WORD)].map(({ 0: word, index }) => {
    const plain = word.normalize().toLowerCase().replace("’", "'");
    return { key: stemmer(plain), cue: CUE_OF.get(plain), from: index, to: index + word.length, taken: false };
  });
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

  get isYesOrNo(): boolean {
    return /^\W*(is|are|was|were|do|does|did|has|have|had)\b/i.test(this.text);
  }

  /** The text, with blanks for what was taken. */
  get rest(): string {
    const blanked = (text: string, { from, to }: Word): string =>
      text.slice(0, from) + " ".repeat(to - from) + text.slice(to);
    return this.#words.filter(({ taken }) => taken).reduce(blanked, this.text);
  }

  /** Where a word that nothing else accounts for gives this cue. */
  placeOf(cue: Cue): number | undefined {
    return this.#words.find((word) => !word.taken && word.cue === cue)?.from;
  }

  cues(...cues: Cue[]): boolean {
    return cues.some((cue) => this.placeOf(cue) !== undefined);
  }

  /** Whether it has no cue but these. A readout that ignored a cue would answer another question. */
  cuesOnly(...cues: Cue[]): boolean {
    return this.#words.every(({ taken, cue }) => taken || !cue || cues.includes(cue));
  }

  /** Takes the name's words, if they are free and in its order, and returns where the first stands. */
  take(name: string, order: "adjoining" | "in order" | "any order" = "in order"): number | undefined {
    const keys = keysOf(name);
    const fits = (word: Word | undefined, key: string): boolean => word?.key === key && !word.taken;
    const start = this.#words.findIndex((_, at) => keys.every((key, i) => fits(this.#words[at + i], key)));
    let after = -1;
    const found = keys.map((key, i) => {
      if (start >= 0 || order === "adjoining") return start < 0 ? undefined : this.#words[start + i];
      after = this.#words.findIndex((word, at) => (order === "any order" || at > after) && fits(word, key));
      return this.#words[after];
    });
    if (found.length === 0 || found.includes(undefined)) return undefined;
    for (const word of found) word!.taken = true;
    return found[0]!.from;
  }

  /** Takes the name where it stands as a whole, spelt exactly so: C is not found in C++. */
  takeExact(name: string, admits: (rest: string) => boolean = () => true): number | undefined {
    for (let at = this.text.indexOf(name); at >= 0; at = this.text.indexOf(name, at + 1)) {
      const [before, rest] = [this.text.slice(Math.max(0, at - 2), at), this.text.slice(at + name.length)];
      const whole = !/[\p{L}\p{N}_][-.'’]?$/u.test(before) && !/^([-.]?[\p{L}\p{N}_]|#|\+\+)/u.test(rest);
      if (whole && admits(rest) && this.takeSpan(at, at + name.length)) return at;
    }
    return undefined;
  }

  /** Returns whether the stretch was free. */
  takeSpan(from: number, to: number): boolean {
    const inside = this.#words.filter((word) => word.from < to && word.to > from);
    if (inside.some(({ taken }) => taken)) return false;
    for (const word of inside) word.taken = true;
    return true;
  }

  /** Whether a term of the question names something that was taken. */
  names(term: string): boolean {
    return keysOf(term).every((key) => this.#words.some((word) => word.taken && word.key === key));
  }

  isCue(term: string): boolean {
    return CUE_OF.has(term.toLowerCase());
  }
}

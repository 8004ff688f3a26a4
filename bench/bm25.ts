/** The text-retrieval baseline: BM25 in memory, with an analyser for each language, which routing does not get. */
import { stemmer } from "stemmer";

export type Language = "en" | "de" | "zh";

const K1 = 1.2;
const B = 0.75;

const wordSet = (words: string): Set<string> => new Set(words.split(/\s+/));

export const ENGLISH_STOPS =
  wordSet(`a about also an and any are as at be been being both but by can could did do does for from
  had has have he her him his how i if in into is it its many much of on or s she so some than that the their them then
  there these they this those to was we were what when where which while who whom whose why with would you`);

const GERMAN_STOPS =
  wordSet(`aber als am an auch auf aus bei bis das dass dem den der des die dies diese dieser durch ein
  eine einem einen einer eines er es für gab gibt haben hat hatte ihr ihre im in ist kann man mit nach nicht oder sein
  seine sich sie sind über um und viele vom von vor wann war waren warum was welche welchem welchen welcher welches wem
  wen wer werden wie wird wo wurde wurden zu zum zur`);

/** Folds umlauts and strips inflections until none is left, in the manner of the CISTEM stemmer. */
function germanStem(word: string): string {
  let stem = word.replace(/^ge(?=.{4})/, "");
  for (let before = ""; before !== stem && stem.length > 3;) {
    before = stem;
    stem = stem.replace(stem.length > 5 ? /(?:e[mr]|nd|[tesn])$/ : /[tesn]$/, "");
  }
  return stem;
}

const tokens = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const fold = (word: string): string => word.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("ß", "ss");
const segmenter = new Intl.Segmenter("zh", { granularity: "word" });

const ANALYSERS: Record<Language, (text: string) => string[]> = {
  en: (text) => tokens(text).flatMap((word) => (ENGLISH_STOPS.has(word) ? [] : stemmer(fold(word)))),
  de: (text) => tokens(text).flatMap((word) => (GERMAN_STOPS.has(word) ? [] : germanStem(fold(word)))),
  // Dictionary words, and pairs of characters for the names that the dictionary lacks.
  zh: (text) => [
    ...[...segmenter.segment(text)].flatMap(({ segment }) => tokens(segment)),
    ...[...text.matchAll(/(?=(\p{sc=Han}{2}))/gu)].map((match) => `pair ${match[1]}`),
  ],
};

export class Bm25 {
  readonly #analyse: (text: string) => string[];
  readonly #postings = new Map<string, Map<number, number>>();
  readonly #lengths: number[];
  readonly #averageLength: number;

  constructor(documents: string[], language: Language) {
    this.#analyse = ANALYSERS[language];
    this.#lengths = documents.map((text, document) => {
      const terms = this.#analyse(text);
      for (const term of terms) {
        const counts = this.#postings.get(term) ?? new Map<number, number>();
        this.#postings.set(term, counts.set(document, (counts.get(document) ?? 0) + 1));
      }
      return terms.length;
    });
    this.#averageLength = this.#lengths.reduce((a, b) => a + b, 0) / documents.length;
  }

  /** The indexes of the `k` best documents. */
  search(query: string, k: number): number[] {
    const scores = new Map<number, number>();
    for (const term of new Set(this.#analyse(query))) {
      const counts = this.#postings.get(term) ?? new Map<number, number>();
      const idf = Math.log((this.#lengths.length + 1) / (counts.size + 0.5));
      for (const [document, count] of counts) {
        const bulk = 1 - B + (B * this.#lengths[document]!) / this.#averageLength;
        scores.set(document, (scores.get(document) ?? 0) + (idf * count * (K1 + 1)) / (count + K1 * bulk));
      }
    }
    return [...scores.keys()].sort((a, b) => scores.get(b)! - scores.get(a)!).slice(0, k);
  }
}

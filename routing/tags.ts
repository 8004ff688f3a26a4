/** How a sidecar's numbers are laid out. */
import type { Sidecar } from "../store/index.ts";

/** Raise it whenever the same note would get other tags. */
export const TAGGING_VERSION = 1;

/** A tag is 44 bits of keyed hash and two flags, which SQLite stores in six bytes. */
const PHRASE = 1;
const SUBJECT = 2;
const FLAGS = 4;

const untagged = (hash: number): number => Math.floor(hash / 16) * FLAGS;

export const wordTag = (hash: number): number => untagged(hash);

/** Of two words in a row, or a compound. */
export const phraseTag = (hash: number): number => untagged(hash) + PHRASE;

/** The same word or phrase as a piece of a subject. So a mention leads to the notes about it without the key. */
export const subjectTag = (tag: number): number => tag + SUBJECT;

export const isPhrase = (tag: number): boolean => tag % 2 === PHRASE;

export const isSubject = (tag: number): boolean => tag % FLAGS >= SUBJECT;

/** How a note uses a word or phrase. (The count of a subject tag is simply the number of pieces in its subject.) */
export interface Use {
  times: number;
  /** It is written like a name, or the note has no capitals to tell by. */
  named: boolean;
  /** It occurs only inside longer words. */
  partOnly: boolean;
}

/** More would change no score, and would take a second byte. */
const MAX_TIMES = 31;

export function countOf({ times, named, partOnly }: Use): number {
  return 4 * Math.min(times, MAX_TIMES) + 2 * Number(partOnly) + Number(named);
}

export function useOf(count: number): Use {
  return { times: count >> 2, partOnly: (count & 2) > 0, named: (count & 1) > 0 };
}

function wholeWords({ tags, counts }: Sidecar): number[] {
  return tags.filter((tag, i) => !isPhrase(tag) && !isSubject(tag) && !useOf(counts[i]!).partOnly);
}

/** The number of words that only `a` has, only `b` has, and both have. A version or a decimal number is one word. */
export function compareWords(a: Sidecar, b: Sidecar): { onlyA: number; onlyB: number; shared: number } {
  const inA = new Set(wholeWords(a));
  const inB = wholeWords(b);
  const shared = inB.filter((tag) => inA.has(tag)).length;
  return { onlyA: inA.size - shared, onlyB: inB.length - shared, shared };
}

/** The words of a note that none of the `others` has, and those of them that are written like names. */
export function spareWords(note: Sidecar, others: Sidecar[]): { words: number[]; names: number[] } {
  const known = new Set(others.flatMap(({ tags }) => tags));
  const spare = wholeWords(note).filter((tag) => !known.has(tag));
  const isName = (tag: number): boolean => useOf(note.counts[note.tags.indexOf(tag)]!).named;
  return { words: spare, names: spare.filter(isName) };
}

/** A question as weighted tags. */
import type { TagIndex } from "../store/index.ts";
import { rarity } from "./rarity.ts";
import { isForeign } from "./stop-words.ts";
import type { Tagger } from "./tagger.ts";
import { subjectTag } from "./tags.ts";
import { isCased, isUnspaced, scan } from "./words.ts";
import type { Word } from "./words.ts";

/** What each kind of clue is worth beside a word of the same rarity. Without spaces, a pair is what a word is. */
const WORTH = {
  pair: 0.4,
  unspacedPair: 0.8,
  part: 0.3,
  half: 0.6,
  subject: 0.6,
  subjectRarity: 0.1,
  oneWordSubject: 0.8,
};

/** Where a question's capitals show its names, its other words are discounted: as clues, on their own, as subjects. */
const PLAIN = { weight: 0.7, alone: 0.5, subject: 0.3 };

/** Shorter pieces of a word are other words mostly by chance. */
const MIN_HALF = 4;

/** The content words of a short sentence. */
const SHORT_NOTE = 5;

export interface QuestionTerm {
  /** As in the question. */
  word: string;
  /** Its rarity, up to 1 for a word that one note has, or none. */
  weight: number;
  /** Some note that the filter admits has it. */
  known: boolean;
  /** A name, number or identifier, as far as the question shows. */
  specific: boolean;
}

/** A tag to look for. */
export interface Clue {
  tag: number;
  frequency: number;
  weight: number;
}

/** A word or phrase of the question. `alone` is how far it identifies a note that no link leads to. */
export interface WordClue extends Clue {
  alone: number;
}

/** A word or pair of the question, as a piece of some note's subject. `shares` splits its weight among the terms. */
export interface SubjectClue extends Clue {
  shares: { term: number; weight: number }[];
}

export interface Question {
  terms: QuestionTerm[];
  /** First one for each term, then those for pairs, compounds and parts of words. */
  clues: WordClue[];
  subjects: SubjectClue[];
  /** How short the notes are that it is put to: 1 for short sentences, and about 0.3 for paragraphs. */
  brevity: number;
}

function isSpecific({ text, opensSentence, joined }: Word): boolean {
  return joined || /\p{N}|.\p{Lu}/u.test(text) || (!opensSentence && /^\p{Lu}/u.test(text));
}

/** The longest beginning and the longest ending of a word that some note has: "Funk" and "wellen" of "Funkwellen". */
function halvesOf(word: string, index: TagIndex, tagger: Tagger): number[] {
  const cuts = Array.from({ length: Math.max(0, word.length - MIN_HALF - 2) }, (_, i) => i + 3);
  return [cuts.map((cut) => word.slice(0, -cut)), cuts.map((cut) => word.slice(cut))].flatMap((pieces) => {
    const tags = pieces.map((piece) => tagger.word(piece).tag);
    return tags[index.frequencies(tags).findIndex((frequency) => frequency > 0)] ?? [];
  });
}

export function parseQuestion(index: TagIndex, tagger: Tagger, text: string): Question {
  const { words, compounds } = scan(text);
  const { notes, length } = index.totals();
  const cased = isCased(words);
  const plain = (word: Word): boolean => cased && !word.marked && !isUnspaced(word);

  const clues: WordClue[] = [];
  const places = new Map<number, number>();
  const place = (tag: number, factor: number, ordinary: boolean): number => {
    if (!places.has(tag)) {
      const frequency = index.frequencies([tag])[0]!;
      const weight = factor * rarity(frequency, notes) * (ordinary ? PLAIN.weight : 1);
      const alone = rarity(frequency, notes) * (ordinary ? PLAIN.alone : 1);
      places.set(tag, clues.push({ tag, frequency, weight, alone }) - 1);
    }
    return places.get(tag)!;
  };

  const terms: QuestionTerm[] = [];
  const termOf = words.map((word) => {
    const term = place(tagger.word(word.text).tag, 1, plain(word));
    const { tag, frequency } = clues[term]!;
    terms[term] ??= { word: word.text, weight: rarity(frequency, notes), known: index.holds(tag), specific: false };
    terms[term].specific ||= isSpecific(word);
    return term;
  });

  const subjects = new Map<number, SubjectClue>();
  const addSubject = (piece: number, positions: number[], factor: number): void => {
    const tag = subjectTag(piece);
    const frequency = index.frequencies([tag])[0]!;
    if (frequency === 0) return;
    const shares = positions.map((i) => {
      const term = termOf[i]!;
      const weight = WORTH.subject * terms[term]!.weight + WORTH.subjectRarity * rarity(frequency, notes);
      return { term, weight: weight * factor * (plain(words[i]!) ? PLAIN.subject : 1) };
    });
    subjects.set(tag, { tag, frequency, weight: shares.reduce((sum, share) => sum + share.weight, 0), shares });
  };

  words.forEach((word, i) => {
    const { tag, parts } = tagger.word(word.text);
    addSubject(tag, [i], WORTH.oneWordSubject);
    for (const part of parts) place(part, WORTH.part, false);
    if (i === 0) return;
    const pair = tagger.pair(words[i - 1]!, word);
    place(pair, isUnspaced(word) ? WORTH.unspacedPair : WORTH.pair, plain(word) || plain(words[i - 1]!));
    addSubject(pair, [i - 1, i], 1);
  });
  // Other languages write compounds as one word, and no vector makes up for that.
  for (const { word } of isForeign(text) ? terms.filter(({ known }) => !known) : [])
    for (const half of halvesOf(word, index, tagger)) place(half, WORTH.half, false);
  for (const compound of compounds) place(tagger.compound(compound), 1, false);
  const brevity = length > SHORT_NOTE * notes ? Math.sqrt((SHORT_NOTE * notes) / length) : 1;
  return { terms, clues, subjects: [...subjects.values()], brevity };
}

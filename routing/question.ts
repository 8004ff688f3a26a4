/** A question as weighted tags. */
import type { TagIndex } from "../store/index.ts";
import { rarity } from "./rarity.ts";
import type { Tagger } from "./tagger.ts";
import { subjectTag } from "./tags.ts";
import { WEIGHTS } from "./weights.ts";
import { isUnspaced, scan } from "./words.ts";
import type { Word } from "./words.ts";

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

/** A word or pair of the question, as a piece of some note's subject. `shares` splits its weight among the terms. */
export interface SubjectClue extends Clue {
  shares: { term: number; weight: number }[];
}

export interface Question {
  terms: QuestionTerm[];
  /** First one for each term, then those for pairs, compounds and parts of words. */
  clues: Clue[];
  subjects: SubjectClue[];
}

function isSpecific({ text, opensSentence, joined }: Word): boolean {
  return joined || /\p{N}|.\p{Lu}/u.test(text) || (!opensSentence && /^\p{Lu}/u.test(text));
}

export function parseQuestion(index: TagIndex, tagger: Tagger, text: string): Question {
  const { words, compounds } = scan(text);
  const { notes } = index.totals();
  const cased = words.some((word) => !word.opensSentence && /\p{Lu}/u.test(word.text));
  const plain = (word: Word): boolean => cased && !word.marked && !isUnspaced(word);

  const clues: Clue[] = [];
  const places = new Map<number, number>();
  const place = (tag: number, factor: number): number => {
    if (!places.has(tag)) {
      const frequency = index.frequencies([tag])[0]!;
      places.set(tag, clues.push({ tag, frequency, weight: factor * rarity(frequency, notes) }) - 1);
    }
    return places.get(tag)!;
  };

  const terms: QuestionTerm[] = [];
  const termOf = words.map((word) => {
    const term = place(tagger.word(word.text).tag, plain(word) ? WEIGHTS.plain : 1);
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
      const weight = WEIGHTS.subject * terms[term]!.weight + WEIGHTS.subjectFlat * rarity(frequency, notes);
      return { term, weight: weight * factor * (plain(words[i]!) ? WEIGHTS.subjectPlain : 1) };
    });
    subjects.set(tag, { tag, frequency, weight: shares.reduce((sum, share) => sum + share.weight, 0), shares });
  };

  words.forEach((word, i) => {
    const { tag, parts } = tagger.word(word.text);
    addSubject(tag, [i], WEIGHTS.subjectSingle);
    for (const part of parts) place(part, WEIGHTS.part);
    if (i === 0) return;
    const pair = tagger.pair(words[i - 1]!, word);
    place(pair, isUnspaced(word) ? WEIGHTS.unspacedPair : WEIGHTS.pair);
    addSubject(pair, [i - 1, i], 1);
  });
  for (const compound of compounds) place(tagger.compound(compound), 1);
  return { terms, clues, subjects: [...subjects.values()] };
}

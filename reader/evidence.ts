/** What the tags alone say about routed notes: whether they bear on the question, and which to believe first. */
import { compareWords } from "../routing/index.ts";
import type { QuestionTerm, RoutedNote } from "../routing/index.ts";
import type { LiveNote } from "../store/index.ts";

export type Candidate = LiveNote & RoutedNote;

/** Below this share of the question's weight, a match is a coincidence of words. */
const MIN_COVERAGE = 0.25;

/** A look-alike matches all of a question but its name or number. Evidence must hold more than this share of those. */
const MIN_SPECIFIC_COVERAGE = 0.5;

/** A note of up to this many content words states about one fact, which a newer note may overtake. */
const FACT_WORDS = 24;

function share(terms: QuestionTerm[], held: Set<QuestionTerm>): number {
  const weigh = (some: QuestionTerm[]): number => some.reduce((sum, term) => sum + term.weight, 0);
  return terms.length === 0 ? 1 : weigh(terms.filter((term) => held.has(term))) / weigh(terms);
}

/** Why these notes, taken together, cannot answer the question; or nothing if they might. */
export function shortfall(terms: QuestionTerm[], notes: Candidate[]): string | undefined {
  const held = new Set(notes.flatMap(({ matched }) => matched.map((i) => terms[i]!)));
  const specific = terms.filter((term) => term.specific);
  const lacking =
    share(specific, held) <= MIN_SPECIFIC_COVERAGE ? specific : share(terms, held) < MIN_COVERAGE ? terms : [];
  const words = lacking.filter((term) => !held.has(term)).map(({ word }) => `"${word}"`);
  return words.length > 0 ? `The closest notes do not mention ${words.join(", ")}.` : undefined;
}

/** Words before a noun that do not pick out another thing. */
const IDLE_QUALIFIERS =
  /^(current|new|newest|latest|last|next|exact|correct|right|actual|main|usual|same|full|total|real|present)$/;

/**
 * Lower-case look-alikes: "wifi" in "the wifi code" tells that code from the gate's, as a name would. A paragraph may
 * say the same in other words, so this holds only against a short note.
 */
export function withQualifiers(
  question: string,
  { terms, chain }: { terms: QuestionTerm[]; chain: Candidate[] },
): QuestionTerm[] {
  if (!chain.every(isFact)) return terms;
  const held = new Set(chain.flatMap(({ matched }) => matched.map((i) => terms[i]!.word.toLowerCase())));
  const phrases = [...question.toLowerCase().matchAll(/\b(?:the|our|my|your|their) (\p{L}+) (?=(\p{L}+))/gu)];
  const foreign = phrases.filter(
    ([, first, noun]) => !held.has(first!) && held.has(noun!) && !IDLE_QUALIFIERS.test(first!),
  );
  return terms.map((term) =>
    foreign.some(([, first]) => first === term.word.toLowerCase()) ? { ...term, specific: true } : term,
  );
}

export function isFact({ card }: LiveNote): boolean {
  return card.sidecar.length <= FACT_WORDS;
}

/** The newest fact that matches the question in every word that `note` does, which may be `note` itself. */
export function newestLike(note: Candidate, others: Candidate[]): Candidate {
  const alike = (other: Candidate): boolean => isFact(other) && note.matched.every((i) => other.matched.includes(i));
  return isFact(note) ? others.filter(alike).reduce((a, b) => (b.at > a.at ? b : a), note) : note;
}

/** Whether `newer` says what `older` says of the same things, but for a word: "closed" for "open". */
export function revises(newer: Candidate, older: Candidate, terms: QuestionTerm[]): boolean {
  const { onlyA, onlyB, shared } = compareWords(older.card.sidecar, newer.card.sidecar);
  const sameThings = older.matched.every((i) => !terms[i]!.specific || newer.matched.includes(i));
  return newer.at > older.at && sameThings && onlyA <= 1 && onlyB <= 2 && shared > onlyA;
}

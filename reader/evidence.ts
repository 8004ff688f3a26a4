/** What the tags alone say about routed notes: whether they bear on the question, and which to believe first. */
import { compareWords } from "../routing/index.ts";
import type { QuestionTerm, RoutedNote } from "../routing/index.ts";
import type { LiveNote } from "../store/index.ts";
import { ageWanted } from "./wanted.ts";

export type Candidate = LiveNote & RoutedNote;

/** A note, and how it bears on the question. */
export type Holder = LiveNote & Pick<RoutedNote, "matched" | "similarity">;

/** Where words are all there is to go by, a match below this share of the question's weight is a coincidence. */
const MIN_COVERAGE = 0.25;

/**
 * Otherwise evidence is the sum of that share, the similarity, and this much of the answer's probability. A longer note
 * matches more by chance, so what it needs rises with its words, from that of a remark to that of a paragraph.
 */
const ANSWER_WEIGHT = 0.5;
const NEEDED = { remark: { words: 16, evidence: 0.55 }, paragraph: { words: 48, evidence: 1.27 } };

/** A look-alike matches all of a question but its name or number. Evidence must hold more than this share of those. */
const MIN_SPECIFIC_COVERAGE = 0.5;

/** A note of up to this many content words states about one fact, which a newer note may overtake. */
const FACT_WORDS = 24;

function share(terms: QuestionTerm[], held: Set<QuestionTerm>): number {
  const weigh = (some: QuestionTerm[]): number => some.reduce((sum, term) => sum + term.weight, 0);
  return terms.length === 0 ? 1 : weigh(terms.filter((term) => held.has(term))) / weigh(terms);
}

function isEnough(coverage: number, notes: Holder[], merit: number): boolean {
  const similarities = notes.flatMap(({ similarity }) => similarity ?? []);
  if (similarities.length < notes.length || notes.length === 0) return coverage >= MIN_COVERAGE;
  const { remark, paragraph } = NEEDED;
  const words = Math.min(paragraph.words, Math.max(remark.words, ...notes.map(({ card }) => card.sidecar.length)));
  const rise = ((paragraph.evidence - remark.evidence) * (words - remark.words)) / (paragraph.words - remark.words);
  return coverage + Math.max(...similarities) + ANSWER_WEIGHT * Math.exp(merit) >= remark.evidence + rise;
}

/** Why these notes, taken together, cannot bear an answer of this merit; or nothing if they can. */
export function shortfall(terms: QuestionTerm[], notes: Holder[], merit = 0): string | undefined {
  const held = new Set(notes.flatMap(({ matched }) => matched.map((i) => terms[i]!)));
  const specific = terms.filter((term) => term.specific);
  const stated = terms.filter(({ word }) => !ageWanted(word));
  const lacking =
    share(specific, held) <= MIN_SPECIFIC_COVERAGE
      ? specific
      : isEnough(share(stated, held), notes, merit)
        ? []
        : stated;
  const words = lacking.filter((term) => !held.has(term)).map(({ word }) => `"${word}"`);
  return words.length > 0 ? `The closest notes do not mention ${words.join(", ")}.` : undefined;
}

/** Words before a noun that do not pick out another thing. */
export const IDLE_QUALIFIERS =
  /^(current|new|newest|latest|last|next|exact|correct|right|actual|main|usual|same|full|total|real|present|previous|former|original|initial)$/;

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

/** Whether `newer` says what `older` says of the same things, but for a word: "closed" for "open". */
export function revises(newer: Holder, older: Holder, terms: QuestionTerm[]): boolean {
  const { onlyA, onlyB, shared } = compareWords(older.card.sidecar, newer.card.sidecar);
  const sameThings = older.matched.every((i) => !terms[i]!.specific || newer.matched.includes(i));
  return newer.at > older.at && sameThings && onlyA <= 1 && onlyB <= 2 && shared > onlyA;
}

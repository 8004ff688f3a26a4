/** What a path of notes is worth. The unit is a word of the question that one note has. */
import type { Link } from "./links.ts";
import { byAge } from "./matcher.ts";
import type { Match } from "./matcher.ts";
import type { Question } from "./question.ts";

/** A question names where its chain starts, so the first note's rarest term counts this much more. */
const ANCHOR = 0.5;

/** How much of its earnings a later note brings: for new words, for its subject, for words covered already. */
const LATER = { words: 0.9, subject: 0.8, repeated: 0.03 };

/** The further discount on new words where no link leads to the note. */
const UNLINKED = 0.8;

/** What a third note must bring to pay for itself. */
const THIRD_TOLL = 0.7;

export interface Via {
  from: Match;
  link: Link;
}

export interface Path {
  last: Match;
  /** The path without its last note. */
  before?: Path;
  /** The link to the last note, from any earlier one. The two halves of a comparison have none. */
  via?: Via;
  /** The number of terms that the last note holds and the earlier ones lack. */
  newTerms: number;
  /** What the last note's subject earns beyond the earlier ones'. */
  newSubject: number;
  value: number;
}

export function stepsOf(path: Path): Path[] {
  return path.before ? [...stepsOf(path.before), path] : [path];
}

export function byValue(a: Path, b: Path): number {
  const order = b.value - a.value || byAge(a.last, b.last);
  return order || (a.before && b.before ? byValue(a.before, b.before) : Number(!b.before) - Number(!a.before));
}

/** For each entry of `earnings`, the most that a note of the path earns. */
export function coveredBy({ last, before }: Path): Float64Array {
  return before ? coveredBy(before).map((earned, i) => Math.max(earned, last.earnings[i]!)) : last.earnings;
}

export function start({ terms, clues }: Question, last: Match): Path {
  const held = terms.filter((_, i) => last.earnings[i]! > 0);
  const value = last.direct + ANCHOR * Math.max(0, ...held.map((term) => term.weight));
  const newSubject = last.earnings.subarray(clues.length).reduce((a, b) => a + b, 0);
  return { last, newTerms: held.length, newSubject, value };
}

/** The path `before`, which earns `covered`, with one more note. */
export function hop(
  { terms, clues }: Question,
  before: Path,
  covered: Float64Array,
  last: Match,
  via: Via | undefined,
): Path {
  const strength = via?.link.strength ?? 0;
  const linked = Math.min(1, strength);
  let [words, repeated, newSubject] = [0, 0, 0];
  last.earnings.forEach((earned, i) => {
    const clue = clues[i];
    if (!clue) newSubject += Math.max(0, earned - covered[i]!);
    else if (covered[i]! > 0) repeated += earned;
    else words += earned * (linked + (1 - linked) * UNLINKED * clue.alone);
  });
  const known = [...terms.keys()].filter((i) => terms[i]!.known);
  const open = known.filter((i) => covered[i] === 0);
  const newTerms = open.filter((i) => last.earnings[i]! > 0).length;
  const step = { last, before, via, newTerms, newSubject };
  const gain = LATER.words * words + LATER.subject * newSubject;
  if (!before.before) return { ...step, value: before.value + gain + LATER.repeated * repeated + strength };

  // Links are averaged, so that a path cannot win by wandering along strong ones.
  const firstLink = before.via?.link.strength ?? 0;
  const cost = THIRD_TOLL + (firstLink - strength) / 2;
  // The end of an unbroken chain is let off, by the share of the question that it settles and if both links are strong.
  const completes = newTerms === open.length && before.via && via?.from === before.last;
  const weaker = Math.min(firstLink, strength);
  const relief = completes ? Math.min(1, (2 * newTerms) / Math.max(1, known.length) + weaker * weaker * weaker) : 0;
  return { ...step, value: before.value + gain - cost * (1 - relief) };
}

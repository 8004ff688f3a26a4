/** A beam search for short paths of notes that cover the question between them. */
import type { TagIndex } from "../store/index.ts";
import { linksFrom } from "./links.ts";
import type { Link } from "./links.ts";
import { byAge } from "./matcher.ts";
import type { Match, Matcher } from "./matcher.ts";
import type { Question } from "./question.ts";
import { WEIGHTS } from "./weights.ts";

/** The neighbours of a note that get an exact score. */
const NEIGHBOURS = 16;

export interface Path {
  last: Match;
  /** The path without its last note, and the link that leads on from it. Two halves of a comparison have none. */
  before?: Path;
  link?: Link;
  /** What the notes earn between them. */
  coverage: number;
  weakestLink: number;
  value: number;
}

export function stepsOf(path: Path): Path[] {
  return path.before ? [...stepsOf(path.before), path] : [path];
}

export function byValue(a: Path, b: Path): number {
  return b.value - a.value || byAge(a.last, b.last) || (a.before && b.before ? byValue(a.before, b.before) : 0);
}

/** Every path that the search looked at, single notes included, best first. */
export function walk(index: TagIndex, question: Question, matcher: Matcher): Path[] {
  const asked = new Set(question.clues.map((clue) => clue.tag));
  const known = new Map<number, Map<number, Link>>();

  const extend = (path: Path): Path[] => {
    const members = stepsOf(path).map((step) => step.last);
    const covered = path.last.earnings.map((_, i) => Math.max(...members.map(({ earnings }) => earnings[i]!)));
    const links = known.get(path.last.note) ?? linksFrom(index, path.last.note, asked);
    known.set(path.last.note, links);
    const promises = new Map<number, number>();
    for (const [note, { strength }] of links) promises.set(note, strength + matcher.promise(note, covered));
    const candidates = new Set([...matcher.match(matcher.best(promises, NEIGHBOURS)), ...matcher.pool]);
    return [...candidates]
      .filter((next) => !members.includes(next))
      .map((next) => hop(path, covered, next, links.get(next.note), question.clues.length));
  };

  const singles = matcher.pool.map((match): Path => {
    const coverage = match.direct + WEIGHTS.anchor * Math.max(...question.terms.map((term, i) => (match.earnings[i] ? term.weight : 0)));
    return { last: match, coverage, weakestLink: Infinity, value: coverage };
  });
  const pairs = seedsOf(singles, question).flatMap(extend).sort(byValue);
  const triples = pairs.slice(0, WEIGHTS.beam).flatMap(extend);
  return [...singles, ...pairs, ...triples].sort(byValue);
}

/** The best matches, and the best with the question's rarest word, which look-alikes of the last hop could crowd out. */
function seedsOf(singles: Path[], { terms }: Question): Path[] {
  const weights = terms.map((term) => (term.known ? term.weight : 0));
  const rarest = weights.indexOf(Math.max(...weights));
  const anchor = singles.findIndex(({ last }) => last.earnings[rarest]! > 0);
  return singles.filter((_, i) => i < WEIGHTS.seeds || i === anchor);
}

function hop(before: Path, covered: Float64Array, next: Match, link: Link | undefined, clues: number): Path {
  const strength = link?.strength ?? 0;
  let words = 0;
  let subject = 0;
  next.earnings.forEach((earned, i) => {
    if (covered[i]! > 0 && i < clues) return;
    if (i < clues) words += earned;
    else subject += Math.max(0, earned - covered[i]!);
  });
  const trust = WEIGHTS.unlinked + WEIGHTS.linked * Math.min(1, strength);
  const overlap = before.before ? -WEIGHTS.third : WEIGHTS.overlap * (next.direct - words - subject);
  const coverage = before.coverage + trust * words + WEIGHTS.rest * subject + overlap;
  const weakestLink = Math.min(before.weakestLink, strength);
  return { last: next, before, link, coverage, weakestLink, value: coverage + WEIGHTS.link * weakestLink };
}

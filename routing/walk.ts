/** A beam search for paths of up to three notes that cover the question between them. */
import type { TagIndex } from "../store/index.ts";
import { linksFrom } from "./links.ts";
import type { Link } from "./links.ts";
import type { Match, Matcher } from "./matcher.ts";
import { byValue, coveredBy, hop, start, stepsOf } from "./path.ts";
import type { Path, Via } from "./path.ts";
import type { Question } from "./question.ts";

/** The notes that the walk starts from, and the pairs that it takes a hop further. */
const SEEDS = 4;
const BEAM = 3;

/** The neighbours of a path that get an exact score. */
const NEIGHBOURS = 16;

/** Every path that the search looked at, single notes included, best first. */
export function walk(index: TagIndex, question: Question, matcher: Matcher): Path[] {
  const asked = new Set(question.clues.map((clue) => clue.tag));
  const known = new Map<Match, Map<number, Link>>();

  const extend = (path: Path): Path[] => {
    const members = stepsOf(path).map((step) => step.last);
    const covered = coveredBy(path);
    const vias = new Map<number, Via>();
    for (const from of members) {
      if (!known.has(from)) known.set(from, linksFrom(index, from.note, asked));
      for (const [note, link] of known.get(from)!) {
        if (link.strength > (vias.get(note)?.link.strength ?? 0)) vias.set(note, { from, link });
      }
    }
    const promises = matcher.promises(new Map([...vias].map(([note, { link }]) => [note, link.strength])), covered);
    const candidates = new Set([...matcher.match(matcher.best(promises, NEIGHBOURS)), ...matcher.pool]);
    return [...candidates]
      .filter((next) => !members.includes(next))
      .map((next) => hop(question, path, covered, next, vias.get(next.note)));
  };

  const singles = matcher.pool.map((match) => start(question, match));
  const pairs = seedsOf(question, singles).flatMap(extend).sort(byValue);
  const triples = distinct(pairs, BEAM).flatMap(extend);
  return [...singles, ...pairs, ...triples].sort(byValue);
}

/** The best matches, and the best with the question's rarest word, which look-alikes of the last hop could crowd out. */
function seedsOf({ terms }: Question, singles: Path[]): Path[] {
  const weights = terms.map((term) => (term.known ? term.weight : 0));
  const rarest = weights.indexOf(Math.max(...weights));
  const anchor = singles.findIndex(({ last }) => last.earnings[rarest]! > 0);
  return singles.filter((_, i) => i < SEEDS || i === anchor);
}

/** The first `limit` pairs that are not an earlier one reversed. */
function distinct(pairs: Path[], limit: number): Path[] {
  const kept: Path[] = [];
  for (const pair of pairs) {
    if (kept.length === limit) break;
    if (!kept.some(({ last, before }) => last === pair.before!.last && before!.last === pair.last)) kept.push(pair);
  }
  return kept;
}

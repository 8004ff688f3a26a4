import type { Embedding } from "../model/index.ts";
import type { NoteId, TagIndex } from "../store/index.ts";
import { chainOf } from "./chain.ts";
import type { Link } from "./links.ts";
import { byAge, Matcher } from "./matcher.ts";
import type { Match } from "./matcher.ts";
import { Closeness } from "./meaning.ts";
import { stepsOf } from "./path.ts";
import type { Path } from "./path.ts";
import { parseQuestion } from "./question.ts";
import type { QuestionTerm } from "./question.ts";
import type { Tagger } from "./tagger.ts";
import { walk } from "./walk.ts";

/** A note scores what its best path is worth, plus this share of its own match. */
const OWN_SHARE = 0.1;

/** The best matches that follow the chain, whatever their paths. Else a wrong seed's neighbours would crowd them out. */
const KEPT = { oneHop: 3, more: 2 };

export interface RoutedNote {
  id: NoteId;
  at: number;
  /** What notes are ranked by. */
  score: number;
  /** Its own match with the question, before any hop. */
  direct: number;
  /** Its cosine with the question. Absent if either has no vector, or the embedder cannot read the question. */
  similarity?: number;
  /** The terms that it holds, as indexes. */
  matched: number[];
  /** The hop that reached it. */
  via?: { from: NoteId; link: Link["kind"] };
}

export interface Route {
  /** The question's content words. */
  terms: QuestionTerm[];
  /** Best first, starting with those of the chain. Empty when no note shares a content word with the question. */
  notes: RoutedNote[];
  /** The best path of the walk, first hop first. It is one note when no path does clearly better. */
  chain: RoutedNote[];
}

/** The `k` notes most likely to answer the question. Replicas with the same fragments give the same route. */
export function route(index: TagIndex, tagger: Tagger, text: string, k: number, embedding?: Embedding): Route {
  return index.snapshot(() => {
    const question = parseQuestion(index, tagger, text);
    const { terms } = question;
    const matcher = new Matcher(index, question, k, embedding && new Closeness(index, embedding));
    const paths = walk(index, question, matcher);
    const [best] = paths;
    if (!best) return { terms, notes: [], chain: [] };

    const routed = ({ last, via }: Path, score: number): RoutedNote => ({
      id: last.id,
      at: last.at,
      score,
      direct: last.direct,
      similarity: last.similarity,
      matched: [...terms.keys()].filter((i) => last.earnings[i]! > 0),
      ...(via && { via: { from: via.from.id, link: via.link.kind } }),
    });
    const singleOf = (match: Match): Path => paths.find((path) => !path.before && path.last === match)!;
    const single = singleOf(matcher.pool[0]!);
    const top = best.value + OWN_SHARE * single.last.direct;
    const chain = chainOf(terms, paths, single).map((step) => routed(step, top));

    const front = chain.toSorted((a, b) => b.direct - a.direct);
    const seen = new Set(front.map((note) => note.id));
    for (const match of matcher.pool.slice(0, chain.length === 1 ? KEPT.oneHop : KEPT.more)) {
      if (!seen.has(match.id)) front.push(routed(singleOf(match), top));
      seen.add(match.id);
    }

    const others: { note: RoutedNote; depth: number }[] = [];
    for (const path of paths) {
      stepsOf(path).forEach((step, depth) => {
        if (!seen.has(step.last.id))
          others.push({ note: routed(step, path.value + OWN_SHARE * step.last.direct), depth });
        seen.add(step.last.id);
      });
    }
    others.sort((a, b) => b.note.score - a.note.score || a.depth - b.depth || byAge(a.note, b.note));
    return { terms, notes: [...front, ...others.map(({ note }) => note)].slice(0, k), chain };
  });
}

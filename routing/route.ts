import type { Embedding } from "../model/index.ts";
import type { NoteId, TagIndex } from "../store/index.ts";
import type { Link } from "./links.ts";
import { byAge, Matcher } from "./matcher.ts";
import type { Match } from "./matcher.ts";
import { isLegible, Meaning } from "./meaning.ts";
import { weigh } from "./odds.ts";
import type { Path } from "./path.ts";
import { parseQuestion } from "./question.ts";
import type { QuestionTerm } from "./question.ts";
import type { Tagger } from "./tagger.ts";
import { walk } from "./walk.ts";

/** Notes that state one fact in turn ("Mary went to the hall", "to the garden") differ in cosine by less than this. */
const ALIKE = 0.15;

/** Without vectors, this many of the best matches follow the chain. Else a wrong seed's neighbours would crowd them out. */
const KEPT = { oneHop: 3, more: 2 };

export interface RoutedNote {
  id: NoteId;
  at: number;
  /** What notes are ranked by, from 0 to 1. */
  score: number;
  /** Its own match with the question, by words and meaning, before any hop. */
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
  /** Best first, starting with those of the chain. Empty when no note has a word of the question or is close to it. */
  notes: RoutedNote[];
  /** The notes that the question most likely needs, first hop first. */
  chain: RoutedNote[];
}

/** Vectors know nothing of time. So the newest note that matches as `best` does gets a place, whatever its odds. */
function latestLike(best: Match, pool: Match[], terms: QuestionTerm[]): Match[] {
  const held = [...terms.keys()].filter((i) => best.earnings[i]! > 0);
  const alike = pool.filter(
    ({ cosine, earnings }) => cosine > best.cosine - ALIKE && held.every((i) => earnings[i]! > 0),
  );
  return held.length > 0 ? alike.sort(byAge).slice(0, 1) : [];
}

/** The `k` notes most likely to answer the question. Replicas with the same fragments give the same route. */
export function route(index: TagIndex, tagger: Tagger, text: string, k: number, embedding?: Embedding): Route {
  return index.snapshot(() => {
    const question = parseQuestion(index, tagger, text);
    const { terms } = question;
    const meaning = embedding && isLegible(text, embedding) ? new Meaning(index, question, embedding) : undefined;
    const matcher = new Matcher(index, question, k, meaning);
    const paths = walk(index, question, matcher);
    if (paths.length === 0) return { terms, notes: [], chain: [] };

    const { chain, notes } = weigh(question, paths, meaning !== undefined);
    const chanceOf = (match: Match): number => notes.get(match)!.chance;
    const byChance = (a: Match, b: Match): number => chanceOf(b) - chanceOf(a) || byAge(a, b);
    const ranked = [...notes.keys()].sort(byChance);
    const front = chain.map(({ last }) => last).sort(byChance);
    if (!meaning) front.push(...matcher.pool.slice(0, front.length === 1 ? KEPT.oneHop : KEPT.more));
    else if (front.length === 1) {
      const runnerUp = ranked.filter((match) => match !== front[0]).slice(0, 1);
      front.push(...runnerUp, ...latestLike(front[0]!, matcher.pool, terms));
    }
    const order = [...new Set([...front, ...ranked])];
    // Each place has the chance that is due to it, so scores fall even where a note was moved up.
    const routed = ({ last, via }: Path): RoutedNote => ({
      id: last.id,
      at: last.at,
      score: chanceOf(ranked[order.indexOf(last)]!),
      direct: last.direct,
      similarity: last.similarity,
      matched: [...terms.keys()].filter((i) => last.earnings[i]! > 0),
      ...(via && { via: { from: via.from.id, link: via.link.kind } }),
    });
    return { terms, notes: order.slice(0, k).map((match) => routed(notes.get(match)!.step)), chain: chain.map(routed) };
  });
}

import { route } from "../routing/index.ts";
import type { QuestionTerm } from "../routing/index.ts";
import { similarityOf } from "../store/index.ts";
import type { Filter, LiveNote } from "../store/index.ts";
import type { Candidate, Holder } from "./evidence.ts";
import type { ReaderParts } from "./reads.ts";
import type { Trace } from "./trace.ts";

export interface Routed {
  terms: QuestionTerm[];
  /** Best first. */
  notes: Candidate[];
  /** The notes that the question spans, first hop first; or only the best note. */
  chain: Candidate[];
  /** Routed to, and left out. */
  damaged?: string[];
}

/** Routes and loads the notes on one snapshot, so that none is retracted in between. */
export function routeNotes(
  { store, tagger, embedding }: Pick<ReaderParts, "store" | "tagger" | "embedding">,
  question: string,
  k: number,
  filter: Filter,
): Routed {
  return store.db.read(() => {
    const { terms, notes, chain } = route(store.tagIndex(filter), tagger, question, k, embedding);
    const { notes: whole, damaged } = store.notes.readable(notes.map(({ id }) => id));
    const routed = new Map(notes.map((note) => [note.id, note]));
    const load = (note: LiveNote): Candidate => ({ ...note, ...routed.get(note.id)! });
    // A finding is reached by its own tags, never by a hop from a note that happens to share a number with the question.
    const candidates = whole.map(load).filter(({ card, matched }) => !card.finding || matched.length > 0);
    return {
      terms,
      ...(damaged.length > 0 && { damaged }),
      notes: candidates,
      chain: chain.flatMap(({ id }) => candidates.find((note) => note.id === id) ?? []),
    };
  });
}

/** Enough to get past the newer notes that share the words by chance. */
const NEWEST = 100;
const ROUTED = 8;

/** Further searches on behalf of a question. They leave out findings, and say how each note bears on that question. */
export interface Searches {
  /** The notes that match a text by its words, best first. */
  route: (text: string) => Holder[];
  /** The notes that hold every content word of a text, newest first. */
  newestWith: (text: string) => Holder[];
  /** The notes that hold the rarest of these tags that several notes have, newest first. */
  sharing: (tags: number[]) => Holder[];
}

export function searchesFor(
  { store, tagger, embedding }: Pick<ReaderParts, "store" | "tagger" | "embedding">,
  terms: QuestionTerm[],
  filter: Filter,
): Searches {
  const holders = (notes: LiveNote[]): Holder[] =>
    notes
      .filter(({ card }) => !card.finding)
      .map((note) => ({
        ...note,
        matched: [...terms.keys()].filter((i) => note.card.sidecar.tags.includes(tagger.word(terms[i]!.word).tag)),
        similarity: embedding && similarityOf(embedding.vector, note.card.sidecar),
      }));
  const newest = (tags: number[]): LiveNote[] =>
    store.notes.readable(tags.length > 0 ? store.tagIndex(filter).newestHolders(tags, NEWEST) : []).notes;
  return {
    route: (text) =>
      holders(routeNotes({ store, tagger }, text, ROUTED, filter).notes.toSorted((a, b) => b.direct - a.direct)),
    newestWith: (text) => holders(store.db.read(() => newest(tagger.wordTags(text)))),
    sharing: (tags) =>
      store.db.read(() => {
        const frequencies = store.tagIndex(filter).frequencies(tags);
        const least = Math.min(...frequencies.filter((frequency) => frequency > 1));
        return holders(
          tags
            .filter((_, i) => frequencies[i] === least)
            .slice(0, ROUTED)
            .flatMap((tag) => newest([tag])),
        );
      }),
  };
}

export function traceRouting({ terms, notes, chain, damaged }: Routed, ms: number): Trace["routing"] {
  const words = terms.map(({ word }) => word);
  const routed = notes.map(({ id, score, similarity, matched, via }) => ({
    id,
    score,
    similarity,
    matched: matched.map((i) => words[i]!),
    via,
  }));
  return { terms: words, notes: routed, chain: chain.map(({ id }) => id), ms, ...(damaged && { damaged }) };
}

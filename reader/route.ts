import { route } from "../routing/index.ts";
import type { QuestionTerm } from "../routing/index.ts";
import type { Filter, LiveNote } from "../store/index.ts";
import type { Candidate } from "./evidence.ts";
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
    const load = (note: LiveNote): Candidate => ({ ...note, ...notes.find(({ id }) => id === note.id)! });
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

export function traceRouting({ terms, notes, chain, damaged }: Routed, ms: number): Trace["routing"] {
  const words = terms.map(({ word }) => word);
  const routed = notes.map(({ id, score, matched, via }) => ({
    id,
    score,
    matched: matched.map((i) => words[i]!),
    via,
  }));
  return { terms: words, notes: routed, chain: chain.map(({ id }) => id), ms, ...(damaged && { damaged }) };
}

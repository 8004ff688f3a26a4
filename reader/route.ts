import { route } from "../routing/index.ts";
import type { QuestionTerm, RoutedNote } from "../routing/index.ts";
import type { Filter } from "../store/index.ts";
import type { Candidate } from "./evidence.ts";
import type { ReaderParts } from "./reads.ts";
import type { Trace } from "./trace.ts";

export interface Routed {
  terms: QuestionTerm[];
  /** Best first. */
  notes: Candidate[];
  /** The notes that the question spans, first hop first; or only the best note. */
  chain: Candidate[];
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
    const load = (routed: RoutedNote): Candidate => ({ ...store.notes.live(routed.id)!, ...routed });
    // A finding is reached by its own tags, never by a hop from a note that happens to share a number with the question.
    const candidates = notes.map(load).filter(({ card, matched }) => !card.finding || matched.length > 0);
    return {
      terms,
      notes: candidates,
      chain: chain.flatMap(({ id }) => candidates.find((note) => note.id === id) ?? []),
    };
  });
}

export function traceRouting({ terms, notes, chain }: Routed, ms: number): Trace["routing"] {
  const words = terms.map(({ word }) => word);
  const routed = notes.map(({ id, score, matched, via }) => ({
    id,
    score,
    matched: matched.map((i) => words[i]!),
    via,
  }));
  return { terms: words, notes: routed, chain: chain.map(({ id }) => id), ms };
}

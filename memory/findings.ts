import { ANY_KIND, parseFinding } from "../store/index.ts";
import type { LiveNote } from "../store/index.ts";
import { toPage } from "./notes.ts";
import type { ListOptions } from "./notes.ts";
import type { Replica } from "./replica.ts";
import { viewOf } from "./views.ts";
import type { NoteView } from "./views.ts";

/** `subject` is the series, and `at` the time of the peak. A latent-only store has no figures. */
export interface StoredFinding extends NoteView {
  kind: string;
  value: number | null;
  usual: number | null;
}

export interface FindingsResult {
  /** Newest first. */
  findings: StoredFinding[];
  /** How many there are, beyond the limit too. */
  total: number;
}

/** Every finding carries the tags of `ANY_KIND`, so only the notes with the rarest of those need be opened. */
export function findings({ store, tagger }: Replica, options: ListOptions): FindingsResult {
  const { filter, limit = Infinity, offset } = toPage(options);
  const index = store.tagIndex(filter);
  return index.snapshot(() => {
    const tags = ANY_KIND.split(", ").map((word) => tagger.word(word).tag);
    const counts = index.frequencies(tags);
    const all = index
      .postings(tags[counts.indexOf(Math.min(...counts))]!)
      .map(({ note }) => store.notes.live(index.identify(note).id)!)
      .filter(({ card }) => card.finding)
      .sort((a, b) => b.at - a.at || (a.id < b.id ? 1 : -1));
    const shown = (note: LiveNote): StoredFinding => {
      const { value = null, usual = null } = parseFinding(note.card.text ?? "") ?? {};
      return { ...viewOf(store, note, filter), kind: note.card.finding!, value, usual };
    };
    return { findings: all.slice(offset, offset + limit).map(shown), total: all.length };
  });
}

import { FINDING_MARK, parseFinding } from "../store/index.ts";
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

/** Only the notes with the tag that every finding carries need be opened. */
export function findings({ store, tagger }: Replica, options: ListOptions): FindingsResult {
  const { filter, limit = Infinity, offset } = toPage(options);
  const index = store.tagIndex(filter);
  const shown = (note: LiveNote): StoredFinding => {
    const { value = null, usual = null } = parseFinding(note.card.text ?? "") ?? {};
    return { ...viewOf(store, note, filter), kind: note.card.finding!, value, usual };
  };
  return index.snapshot(() => {
    const ids = index.postings(tagger.word(FINDING_MARK).tag).map(({ note }) => index.identify(note).id);
    const all = store.notes
      .readable(ids)
      .notes.filter(({ card }) => card.finding)
      .sort((a, b) => b.at - a.at || (a.id < b.id ? 1 : -1));
    return { findings: all.slice(offset, offset + limit).map(shown), total: all.length };
  });
}

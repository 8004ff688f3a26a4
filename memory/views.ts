import type { Readout } from "../reader/index.ts";
import type { Filter, Note, Store } from "../store/index.ts";

/** A note as callers see it. */
export interface NoteView {
  id: string;
  ref: string | null;
  subject: string | null;
  /** Null in a latent-only store. */
  text: string | null;
  scope: string | null;
  writer: string | null;
  /** ISO 8601, in UTC. Null for a purged note, a stream or a variable. */
  at: string | null;
  /** Where it stood in a file, from the store's parent folder. */
  file: string | null;
  line: number | null;
  /** The notes that replaced the same note as this one did, and are live too. */
  conflicts: string[];
}

export function viewOf(store: Store, { id, at, card, retracted }: Note, filter?: Filter): NoteView {
  const { ref = null, subject = null, text = null, scope = null, writer = null, file = null, line = null } = card ?? {};
  const time = at === undefined ? null : new Date(at).toISOString();
  const conflicts = retracted ? [] : store.notes.conflicts(id, filter);
  return { id, ref, subject, text, scope, writer, at: time, file, line, conflicts };
}

/** Each stream and variable that was read out, as a source whose text is its readouts. */
export function sourcesOf(readouts: Readout[]): NoteView[] {
  const blank = { subject: null, scope: null, writer: null, at: null, file: null, line: null, conflicts: [] };
  const worded = ({ text, exact, low, high }: Readout): string =>
    exact ? text : `${text} (Estimated; 95% interval ${low} to ${high}.)`;
  return [...new Map(readouts.map(({ id, ref }) => [id, ref]))].map(([id, ref]) => {
    const lines = readouts.filter((readout) => readout.id === id).map(worded);
    return { id, ref, text: lines.join("\n"), ...blank };
  });
}

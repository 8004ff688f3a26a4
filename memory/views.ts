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
  /** ISO 8601, in UTC. Null only for a purged note. */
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

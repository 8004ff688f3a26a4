/** Decides what adding a note comes to, given what the store already holds. */
import type { Tagger } from "../../routing/index.ts";
import { vectorOf } from "../../store/index.ts";
import type { Card, ContentId, LiveNote, NoteId, NoteMeta, Store } from "../../store/index.ts";
import type { NewNote } from "./note.ts";

export type Outcome =
  | "added"
  /** It was there, and now has the new time and writer. */
  | "repeated"
  | "unchanged"
  /** An import met a note that was forgotten or replaced here. */
  | "skipped";

export interface Plan {
  id: NoteId;
  outcome: Outcome;
  /** Absent when there is nothing to write. */
  write?: { meta: NoteMeta; card: Card };
}

let lastTime = 0;

/** Rises with every call, so that notes added in one millisecond keep their order. */
function now(): number {
  return (lastTime = Math.max(Date.now(), lastTime + 0.001));
}

export function contentOf(store: Store, { text, subject, scope, ref }: NewNote): ContentId {
  return store.keys.name("content", text.normalize(), subject, scope, ref) as ContentId;
}

function cardOf(store: Store, tagger: Tagger, note: NewNote): Card {
  const { text, routeBy, subject, scope, writer, ref, file, line, finding } = note;
  const whole = note.whole && store.keys.name("whole", note.whole);
  const sidecar = { ...tagger.sidecar(routeBy ? { text: routeBy } : { text, subject }), meaning: note.meaning };
  const source = store.latentOnly ? {} : { text, routeBy };
  return {
    ...source,
    subject,
    scope,
    writer,
    ref,
    file,
    line,
    finding,
    whole,
    routedByProxy: routeBy ? true : undefined,
    sidecar,
  };
}

/** An import of a note that is live writes only what a reader would otherwise miss: a later time, a new place, a vector. */
function planReimport(store: Store, tagger: Tagger, note: NewNote, live: LiveNote): Plan {
  const { id, content, generation, card } = live;
  // A line that a file repeats further down than before says it anew.
  const time = note.at ?? (note.recurs && note.file === card.file && note.line! > card.line! ? now() : undefined);
  const later = time !== undefined && time > live.at;
  const moved =
    note.file === card.file && (note.line !== card.line || (!store.latentOnly && note.routeBy !== card.routeBy));
  const embedded = note.file === card.file && note.meaning && !vectorOf(card.sidecar);
  if (!later && !moved && !embedded) return { id, outcome: "unchanged" };
  const at = later ? time : live.at;
  const meta: NoteMeta = { kind: "note", note: id, content, generation, at, revision: live.revision + 1 };
  const writer = later ? note.writer : card.writer;
  return {
    id,
    outcome: later ? "repeated" : "unchanged",
    write: { meta, card: cardOf(store, tagger, { ...note, writer }) },
  };
}

export function planNote(store: Store, tagger: Tagger, note: NewNote): Plan {
  const { notes, origins, keys } = store;
  const content = contentOf(store, note);
  const live = notes.holding(content);
  const gist = keys.name("gist", note.text.normalize(), note.ref);
  const gists = { gist, scopedGist: keys.name("scoped gist", gist, note.scope) };
  if (note.origin) {
    if (live) return planReimport(store, tagger, note, live);
    // A note that left its origin and is back (A, then B, then A) returns. One that was retired in place does not.
    const last = notes.latest(content);
    const retired =
      notes.forgotten(gists, note.scope, note.origin) ??
      (last && origins.of(last).includes(note.origin) ? last : undefined);
    if (retired) return { id: retired, outcome: "skipped" };
  }

  // A note is of a later generation than all that it replaces. Two replicas can then never replace each other's
  // notes in a circle, which would lose both.
  const replaces = new Set(note.replaces);
  const floor = Math.max(0, ...[...replaces].map((old) => 1 + (notes.get(old)?.generation ?? 0)));
  const idOf = (generation: number): NoteId => keys.name("note", content, generation) as NoteId;
  let generation = Math.max(floor, live?.generation ?? 0);
  while (notes.retraction(idOf(generation))) generation++;
  const id = idOf(generation);
  if (live && live.id !== id) replaces.add(live.id);

  const meta: NoteMeta = { kind: "note", note: id, content, generation, ...gists, at: note.at ?? now() };
  if (replaces.size > 0) meta.replaces = [...replaces];
  if (live?.id === id) meta.revision = live.revision + 1;
  const card = cardOf(store, tagger, note);
  // Adding a note again must not lose how it is routed.
  if (live?.card.routedByProxy && !note.routeBy) {
    const { routeBy, routedByProxy, finding, sidecar } = live.card;
    Object.assign(card, { routeBy, routedByProxy, finding, sidecar });
  }
  return { id, outcome: live?.id === id ? "repeated" : "added", write: { meta, card } };
}

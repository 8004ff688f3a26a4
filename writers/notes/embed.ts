/** Gives notes their vectors: on their way in, or later. */
import { EMBEDDER } from "../../model/index.ts";
import { vectorOf } from "../../store/index.ts";
import type { Meaning, NoteId, Store } from "../../store/index.ts";
import { bareMeta } from "./encode.ts";
import type { NewNote } from "./note.ts";
import { contentOf } from "./plan.ts";

/** A vector for each text, or nothing if the embedder cannot be had. */
export type Embed = (texts: string[]) => Promise<Int8Array[] | undefined>;

/** About the part of a text that the embedder reads. */
const OPENING_CHARACTERS = 400;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** What the embedder reads. The subject goes first, unless the text's opening has its words anyway. */
function embeddedText({ text, subject = "", routeBy }: Pick<NewNote, "text" | "subject" | "routeBy">): string {
  if (routeBy) return routeBy;
  const opening = new Set(wordsOf(text.slice(0, OPENING_CHARACTERS)));
  return wordsOf(subject).every((word) => opening.has(word)) ? text : `${subject}: ${text}`;
}

const meaningOf = (vector: Int8Array): Meaning => ({ model: EMBEDDER.name, vector: Buffer.from(vector) });

/** The vector that a note has here already, unless it is now routed by another text. */
function storedMeaning(store: Store, note: NewNote): Meaning | undefined {
  const card = store.notes.holding(contentOf(store, note))?.card;
  const same = card && (note.routeBy ? card.routeBy === note.routeBy : !card.routedByProxy);
  return same && vectorOf(card.sidecar) ? card.sidecar.meaning : undefined;
}

/** The notes with their vectors. A finding gets none: it is reached by its series and its kind alone. */
export async function withMeaning(store: Store, given: NewNote[], embed: Embed | undefined): Promise<NewNote[]> {
  const notes = given.map((note) => ({ ...note, meaning: note.meaning ?? storedMeaning(store, note) }));
  const bare = notes.filter(({ meaning, finding }) => !meaning && !finding);
  const vectors = bare.length > 0 ? await embed?.(bare.map(embeddedText)) : undefined;
  vectors?.forEach((vector, i) => (bare[i]!.meaning = meaningOf(vector)));
  return notes;
}

/** Writes a revision of each note's card, with a vector. Returns how many, or nothing without an embedder. */
export async function embedStored(store: Store, ids: NoteId[], embed: Embed): Promise<number | undefined> {
  const notes = store.notes.readable(ids).notes.filter(({ card }) => card.text !== undefined);
  const vectors = await embed(notes.map(({ card }) => embeddedText({ ...card, text: card.text! })));
  if (!vectors) return undefined;
  return store.db.write(() => {
    const drafts = notes.flatMap(({ id, card: { routeBy } }, i) => {
      // Another process may have changed the note meanwhile.
      const note = store.notes.live(id);
      if (!note || note.card.routeBy !== routeBy || vectorOf(note.card.sidecar)) return [];
      const card = { ...note.card, sidecar: { ...note.card.sidecar, meaning: meaningOf(vectors[i]!) } };
      return [{ meta: { ...bareMeta(note), at: note.at, revision: note.revision + 1 }, payload: { card } }];
    });
    return store.write(drafts).length;
  });
}

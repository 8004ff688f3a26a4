/** Notes and blocks for the benchmarks and tests of sync, which never looks inside a block and so needs no model. */
import { Tagger } from "../routing/index.ts";
import type { NoteId, Store } from "../store/index.ts";
import { writeNotes } from "../writers/index.ts";
import type { NewNote } from "../writers/index.ts";

export const MODEL = "model-a";

export async function addNotes(store: Store, notes: Iterable<NewNote>): Promise<NoteId[]> {
  const ids: NoteId[] = [];
  await writeNotes(notes, {
    store,
    tagger: new Tagger(store.keys),
    engine: () => Promise.reject(new Error("These notes are deferred.")),
    onNote: (_, id) => ids.push(id),
  });
  return ids;
}

/** Gives a live note a block, and names it in the set. */
export function addBlock(store: Store, note: NoteId, bytes: Uint8Array, model = MODEL): Promise<void> {
  const { content, generation } = store.notes.get(note)!;
  return store.blocks.stage({ note, model, bytes }, (block) =>
    store.db.write(() => {
      store.write([{ meta: { kind: "note", note, content, generation, model }, payload: { modelName: model }, block }]);
      store.blocks.adopt(block);
    }),
  );
}

export async function addNote(store: Store, text: string, block?: Uint8Array): Promise<NoteId> {
  const [id] = await addNotes(store, [{ text }]);
  if (block) await addBlock(store, id!, block);
  return id!;
}

import { noteText } from "../../model/index.ts";
import type { Engine } from "../../model/index.ts";
import type { LiveNote, Note, NoteMeta, Store } from "../../store/index.ts";

/** The meta of a fragment that adds a part to a note without touching its card. */
export function bareMeta({ id, content, generation }: Note): NoteMeta {
  return { kind: "note", note: id, content, generation };
}

/** The note as the model sees it, if its source is here. */
export function sourceOf({ card: { subject, text } }: LiveNote): string | undefined {
  return text === undefined ? undefined : noteText({ subject, text });
}

const underWay = new WeakMap<Store, Map<string, Promise<Buffer>>>();

/** As `makeBlock`. Calls that want the same block at once share one encoding, unless the first is cancelled or fails. */
export function encodeNote(store: Store, engine: Engine, note: LiveNote, signal?: AbortSignal): Promise<Buffer> {
  const making = underWay.get(store) ?? new Map<string, Promise<Buffer>>();
  const key = `${note.id} ${engine.fingerprint}`;
  const shared = making.get(key);
  if (shared) return shared.catch(() => encodeNote(store, engine, note, signal));
  const block = makeBlock(store, engine, note, signal).finally(() => making.delete(key));
  underWay.set(store, making.set(key, block));
  return block;
}

/**
 * Makes a note's block from its source, and keeps it within the disk budget. Only the first block for a model enters
 * the set: one that is made again stays local, or the set would grow with every eviction. All blocks of a
 * read-only replica stay local.
 */
async function makeBlock(store: Store, engine: Engine, note: LiveNote, signal?: AbortSignal): Promise<Buffer> {
  const model = engine.fingerprint;
  const bytes = await engine.encode(sourceOf(note)!, signal);
  await store.blocks.stage({ note: note.id, model, bytes }, (block) =>
    store.db.write(() => {
      if (store.blocks.held(note.id, model) || store.notes.retraction(note.id)) return;
      if (!store.readOnly && !store.notes.namedBlocks(note.id).some((named) => named.model === model)) {
        store.write([{ meta: { ...bareMeta(note), model }, payload: { modelName: engine.name }, block }]);
      }
      store.blocks.adopt(block);
    }),
  );
  store.blocks.trim(store.diskBudget);
  return bytes;
}

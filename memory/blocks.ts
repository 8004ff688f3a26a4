import { codeOf, MasreadError, newerFormat } from "../errors.ts";
import { laterRecipe } from "../model/index.ts";
import type { Engine } from "../model/index.ts";
import type { CallOptions } from "../progress.ts";
import type { ReaderParts } from "../reader/index.ts";
import type { LiveNote, Store } from "../store/index.ts";
import { fetchBlock, remoteOf } from "../sync/index.ts";
import { encodeNote, sourceOf } from "../writers/index.ts";

/** A damaged block is dropped if it can be fetched or made again. If it is the only form of its note, the damage is an error. */
async function readHeld(store: Store, note: LiveNote, engine: Engine): Promise<Buffer | undefined> {
  const held = store.blocks.held(note.id, engine.fingerprint);
  if (!held) return undefined;
  try {
    const block = await store.blocks.read(held);
    engine.check(block);
    return block;
  } catch (cause) {
    if (codeOf(cause) !== "DAMAGED") throw cause;
    if (sourceOf(note) === undefined && !remoteOf(store)) {
      const message = `The block of note ${note.id} is damaged or missing, and this store keeps no source to remake it from.`;
      throw new MasreadError("DAMAGED", message, { cause });
    }
    store.blocks.drop(held.hash);
    return undefined;
  }
}

function unreadable(store: Store, note: LiveNote, engine: Engine): MasreadError {
  const named = store.notes.namedBlocks(note.id);
  if (named.some(({ model }) => model === engine.fingerprint)) {
    return new MasreadError(
      "DAMAGED",
      `The block of note ${note.id} is not here, and this store keeps no sources. Sync, or import a bundle that has it.`,
    );
  }
  const later = named.map(({ model }) => laterRecipe(model, engine.fingerprint)).find(Boolean);
  if (later) return newerFormat(`The block of note ${note.id}`, later);
  const models = [...new Set(named.map((block) => `${store.notes.modelName(block)} (${block.model.slice(0, 8)})`))];
  const loaded = `${engine.name} (${engine.fingerprint.slice(0, 8)})`;
  const message = `Note ${note.id} has no source, and only ${models.join(" or ")} can read its block, not ${loaded}.`;
  return new MasreadError("MODEL_MISMATCH", `${message} Choose that model with --model.`);
}

/** Gives the reader each block: from the disk, else from the relay, else made from the note's source. */
export function blockSource(store: Store, { signal, onProgress }: CallOptions): ReaderParts["blockOf"] {
  let encoded = 0;
  return async (note, engine) => {
    const held = await readHeld(store, note, engine);
    if (held) return { block: held, from: "disk" };
    const fetched =
      (await fetchBlock(store, note.id, engine.fingerprint, { signal })) && (await readHeld(store, note, engine));
    if (fetched) return { block: fetched, from: "relay" };
    if (sourceOf(note) === undefined) throw unreadable(store, note, engine);
    onProgress?.({ task: "Encoding at first read", done: encoded++, unit: "notes" });
    return { block: await encodeNote(store, engine, note, signal), from: "encoded" };
  };
}

/** Moving notes without a relay: bundles, plain exports, and other folders. */
import { createReadStream } from "node:fs";
import { join, resolve, sep } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { MasreadError } from "../errors.ts";
import { DEFAULT_MODEL } from "../model/index.ts";
import { realPath } from "../paths.ts";
import type { CallOptions } from "../progress.ts";
import { openStore, replaceWithStream, storeExists } from "../store/index.ts";
import type { Store } from "../store/index.ts";
import { exportBundle, importBundle, mergeStores } from "../sync/index.ts";
import type { Intake, Moved } from "../sync/index.ts";
import { carryOver } from "../writers/index.ts";
import type { Carried, Embed } from "../writers/index.ts";
import { Meanings } from "./meaning.ts";
import { STORE_NAME } from "./replica.ts";
import type { Replica } from "./replica.ts";
import { transferOptions } from "./sync.ts";
import type { BlockOptions } from "./sync.ts";

export interface ExportOptions extends BlockOptions {
  /** Write the live notes, unsealed, as JSON Lines that `add` reads. */
  plain?: boolean;
}

export interface ExportResult extends Moved {
  path: string;
  /** Live notes. */
  notes: number;
}

export type MergeResult =
  /** Two replicas of one store. Both now hold the union. */
  | (Intake & { sameKey: true; sent: Moved })
  /** The other store's live notes and streams were imported, and it is unchanged. */
  | (Carried & { sameKey: false; digest: string });

async function exportPlain(store: Store, path: string, signal?: AbortSignal): Promise<Moved> {
  if (store.latentOnly) throw new MasreadError("INVALID_INPUT", "A latent-only store keeps no text to export.");
  function* lines(): Generator<string> {
    for (const id of store.notes.list({}).reverse()) {
      const note = store.notes.live(id);
      if (!note) continue;
      const { text, subject, ref, scope, writer, routeBy } = note.card;
      yield `${JSON.stringify({ at: new Date(note.at), text, subject, ref, scope, writer, routeBy })}\n`;
    }
  }
  return { fragments: 0, blocks: 0, bytes: await replaceWithStream(path, lines(), signal) };
}

/** An export may take the place of an earlier one, but of no other file. */
async function refuseForeign(path: string): Promise<void> {
  const start = await textOf(createReadStream(path, { end: 20 })).catch(() => "");
  if (start === "" || /^(masread bundle\n|\{"at":")/.test(start)) return;
  throw new MasreadError("INVALID_INPUT", `${path} exists, and is no earlier export. Remove it, or name another file.`);
}

export async function exportTo({ store }: Replica, file: string, options: ExportOptions): Promise<ExportResult> {
  const path = resolve(file);
  if (realPath(path).startsWith(realPath(store.folder) + sep)) {
    throw new MasreadError("INVALID_INPUT", "Export to a place outside the store's own folder.");
  }
  await refuseForeign(path);
  const moved = await (options.plain ? exportPlain(store, path, options.signal) : exportBundle(store, path, options));
  return { path, notes: store.notes.count(), ...moved };
}

export async function importFrom(replica: Replica, file: string, options: BlockOptions): Promise<Intake> {
  if (!replica.exists) {
    throw new MasreadError(
      "NO_STORE",
      "A bundle opens only with its store's key. Run `masread join` with an invite first.",
    );
  }
  return importBundle(replica.store, resolve(file), await transferOptions(replica.model, options));
}

export function carryInto(replica: Replica, from: Store, { signal, onProgress }: CallOptions): Promise<Carried> {
  const store = replica.writable();
  const engine = (): ReturnType<Replica["engine"]> => replica.engine({ signal, onProgress });
  const meanings = new Meanings(replica, { signal, onProgress });
  const embed: Embed = (texts) => meanings.vectors(texts);
  return carryOver(from, { store, tagger: replica.tagger, engine, embed, signal, onProgress });
}

async function unite(replica: Replica, other: Store, options: BlockOptions): Promise<MergeResult> {
  const intake = await mergeStores(replica.store, other, await transferOptions(replica.model, options));
  const theirs = await transferOptions(other.settings.get("model") ?? DEFAULT_MODEL, options);
  const { received: sent, refused } = await mergeStores(other, replica.store, theirs);
  return { sameKey: true, ...intake, sent, refused: [...intake.refused, ...refused] };
}

/** `folder` is a store, or the project that holds one. */
export async function merge(replica: Replica, folder: string, options: BlockOptions): Promise<MergeResult> {
  const path = storeExists(join(folder, STORE_NAME)) ? join(folder, STORE_NAME) : folder;
  if (!storeExists(path)) throw new MasreadError("INVALID_INPUT", `There is no store at ${resolve(folder)}.`);
  if (replica.exists && realPath(resolve(path)) === realPath(replica.path)) {
    throw new MasreadError("INVALID_INPUT", `${resolve(folder)} is this store itself.`);
  }
  const other = openStore(path, undefined, "file first");
  try {
    if (other.keys.id === replica.create().keys.id) return await unite(replica, other, options);
    return { sameKey: false, ...(await carryInto(replica, other, options)), digest: replica.store.fragments.digest() };
  } finally {
    other.close();
  }
}

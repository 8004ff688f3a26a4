import { catalogFingerprint, fetchModel } from "../model/index.ts";
import type { Engine } from "../model/index.ts";
import type { CallOptions } from "../progress.ts";
import type { NoteId, Store } from "../store/index.ts";
import { encodeNote, sourceOf } from "../writers/index.ts";
import { Meanings } from "./meaning.ts";
import type { WordsOnly } from "./meaning.ts";
import type { Replica } from "./replica.ts";

/** About fifty tokens, whose encoding is timed for the estimate. */
const SAMPLE = "The time that this sentence takes is measured once. ".repeat(5);

/** The nonce and the authentication tag of a sealed block. */
const SEAL_BYTES = 28;

export interface Estimate {
  /** The notes that lack a block and fit in the disk budget, newest first. */
  notes: number;
  tokens: number;
  bytes: number;
  seconds: number;
  /** The notes that do not fit. Each is still encoded when it is read. */
  overBudget: number;
}

export interface EncodeOptions extends CallOptions {
  /** Only estimate. */
  dryRun?: boolean;
  /** With `false`, only vectors are made, and the language model is not needed. */
  blocks?: boolean;
  /** Called before the work starts. */
  onEstimate?: (estimate: Estimate) => void;
}

export interface EncodeResult extends WordsOnly {
  encoded: number;
  /** The older notes that were given vectors. */
  embedded: number;
  /** The live notes that still lack a block. */
  remaining: number;
  estimate: Estimate;
}

/** As many of `ids` as fit in the budget beside the blocks that are in use. Other blocks will give way. */
export function affordable(
  store: Store,
  engine: Engine,
  ids: NoteId[],
): { ids: NoteId[]; tokens: number; bytes: number } {
  const inUse = store.blocks
    .all()
    .filter(({ note, model }) => model === engine.fingerprint && !store.notes.retraction(note));
  const room = inUse.reduce((left, { size }) => left - size, store.diskBudget);
  const work = { ids: [] as NoteId[], tokens: 0, bytes: 0 };
  for (const id of ids) {
    const [note] = store.notes.readable([id]).notes;
    if (!note) continue;
    const { tokens, bytes } = engine.measure(sourceOf(note)!);
    if (work.bytes + bytes + SEAL_BYTES > room) break;
    work.ids.push(id);
    work.tokens += tokens;
    work.bytes += bytes + SEAL_BYTES;
  }
  return work;
}

/** Each block is durable before the next is begun, so an interrupted run loses at most one. Returns how many it made. */
export async function encodeEach(store: Store, engine: Engine, ids: NoteId[], options: CallOptions): Promise<number> {
  let made = 0;
  for (const [done, id] of ids.entries()) {
    options.onProgress?.({ task: "Encoding", done, total: ids.length, unit: "notes" });
    const [note] = store.notes.readable([id]).notes;
    if (!note || store.blocks.held(id, engine.fingerprint)) continue;
    await encodeNote(store, engine, note, options.signal);
    made++;
  }
  if (ids.length > 0) options.onProgress?.({ task: "Encoding", done: ids.length, total: ids.length, unit: "notes" });
  return made;
}

async function secondsPerToken(engine: Engine, signal?: AbortSignal): Promise<number> {
  const started = performance.now();
  await engine.encode(SAMPLE, signal);
  return (performance.now() - started) / 1000 / engine.measure(SAMPLE).tokens;
}

export async function encode(replica: Replica, options: EncodeOptions): Promise<EncodeResult> {
  const { store } = replica;
  const meanings = new Meanings(replica, { ...options, insist: true });
  await meanings.embedder();
  const vectors = { embedded: options.dryRun ? 0 : await meanings.catchUp(), ...meanings.report };
  if (options.blocks !== false) return { ...(await encodeBlocks(replica, options)), ...vectors };
  const remaining = store.blocks.lacking(catalogFingerprint(replica.model)).length;
  return { encoded: 0, remaining, estimate: { notes: 0, tokens: 0, bytes: 0, seconds: 0, overBudget: 0 }, ...vectors };
}

async function encodeBlocks(replica: Replica, options: EncodeOptions): Promise<Omit<EncodeResult, "embedded">> {
  const { store } = replica;
  if (!replica.download) await fetchModel(replica.model, options);
  const engine = await replica.engine(options);
  store.blocks.sweep();
  const lacking = store.blocks.lacking(engine.fingerprint);
  const { ids, tokens, bytes } = affordable(store, engine, lacking);
  const seconds = tokens > 0 ? tokens * (await secondsPerToken(engine, options.signal)) : 0;
  const estimate = { notes: ids.length, tokens, bytes, seconds, overBudget: lacking.length - ids.length };
  options.onEstimate?.(estimate);
  const encoded = options.dryRun ? 0 : await encodeEach(store, engine, ids, options);
  return { encoded, remaining: store.blocks.lacking(engine.fingerprint).length, estimate };
}

import { MasreadError, toMasreadError } from "../errors.ts";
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

/** About 2,000 tokens, which take some forty seconds on two cores. More than that is deferred. */
const ENCODE_AT_ONCE_BYTES = 8000;

export interface WhenToEncode {
  /** Make no blocks now. The notes are searchable at once, and each is encoded at its first read. */
  defer?: boolean;
  /** Make the blocks now, however many. By default, that is done up to about 2,000 tokens. */
  encode?: boolean;
}

export interface Encoded {
  encoded: number;
  /** Notes left without a block, and why. */
  deferred: number;
  deferredBecause?: string;
}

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
function affordable(store: Store, engine: Engine, ids: NoteId[]): { ids: NoteId[]; tokens: number; bytes: number } {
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
async function encodeEach(store: Store, engine: Engine, ids: NoteId[], options: CallOptions): Promise<number> {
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

/** For new notes, which are durable by now. A model that cannot be had only defers their blocks, unless `encode` insists. */
export async function encodeNow(
  replica: Replica,
  sizes: Map<NoteId, number>,
  options: WhenToEncode & CallOptions,
): Promise<Partial<Encoded>> {
  const { store } = replica;
  // Without loading it, only a catalog model's fingerprint is known. For another, any block is taken to be its own.
  const fingerprint = catalogFingerprint(replica.model);
  const bare = [...sizes.keys()].filter((id) => !store.blocks.held(id, fingerprint));
  const defer = (deferredBecause: string): Partial<Encoded> => ({ deferred: bare.length, deferredBecause });
  if (bare.length === 0 && !options.encode) return {};
  if (options.defer) return defer("That was asked for.");
  const bytes = bare.reduce((sum, id) => sum + sizes.get(id)!, 0);
  if (!options.encode && bytes > ENCODE_AT_ONCE_BYTES) return defer("The input is large.");
  try {
    const engine = await replica.engine(options);
    const lacking = [...sizes.keys()].filter((id) => !store.blocks.held(id, engine.fingerprint));
    // A few new notes push out the least used blocks. A whole import must not push out its own.
    const ids = bytes > ENCODE_AT_ONCE_BYTES ? affordable(store, engine, lacking).ids : lacking;
    const encoded = await encodeEach(store, engine, ids, options);
    const deferred = lacking.length - ids.length;
    return { encoded, deferred, ...(deferred > 0 && { deferredBecause: "The disk budget is used up." }) };
  } catch (cause) {
    const { code, message } = toMasreadError(cause);
    if (code === "MODEL_UNAVAILABLE" && !options.encode) return defer(message);
    throw new MasreadError(code, `${message} The notes are stored and searchable, but not all are encoded.`, { cause });
  }
}

export async function download(replica: Replica, options: CallOptions): Promise<void> {
  await new Meanings(replica, { ...options, insist: true }).embedder();
  await fetchModel(replica.model, options);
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

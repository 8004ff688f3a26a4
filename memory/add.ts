import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MasreadError, toMasreadError } from "../errors.ts";
import { catalogFingerprint } from "../model/index.ts";
import type { NoteId } from "../store/index.ts";
import type { NewNote, Outcome } from "../writers/index.ts";
import { affordable, encodeEach } from "./encode.ts";
import { prepare } from "./input.ts";
import type { AddInput, InputOptions, Prepared } from "./input.ts";
import { Meanings } from "./meaning.ts";
import type { WordsOnly } from "./meaning.ts";
import { refuseUnknown } from "./options.ts";
import { Replica } from "./replica.ts";

/** About 2,000 tokens, which take some forty seconds on two cores. More than that is deferred. */
const ENCODE_AT_ONCE_BYTES = 8000;

export interface AddOptions extends InputOptions {
  /** Make no blocks now. The notes are searchable at once, and each is encoded at its first read. */
  defer?: boolean;
  /** Make the blocks now, however many. By default, that is done up to about 2,000 tokens. */
  encode?: boolean;
  /** Store nothing, and return `preview`. */
  dryRun?: boolean;
}

export interface AddResult extends Record<Outcome, number>, WordsOnly {
  /** The live notes that hold the input, in its order. */
  ids: string[];
  /** Passages and records that a changed file no longer holds. */
  retracted: number;
  encoded: number;
  /** Notes left without a block, and why. */
  deferred: number;
  deferredBecause?: string;
  /** Files in the folders that could not be read. */
  unread: { path: string; reason: string }[];
  preview?: (Pick<NewNote, "text" | "subject" | "ref" | "line"> & { outcome: Outcome })[];
}

/** The notes are durable by now. A model that cannot be had only defers their blocks, unless `encode` insists. */
export async function encodeNow(
  replica: Replica,
  sizes: Map<NoteId, number>,
  options: AddOptions,
): Promise<Partial<AddResult>> {
  const { store } = replica;
  // Without loading it, only a catalog model's fingerprint is known. For another, any block is taken to be its own.
  const fingerprint = catalogFingerprint(replica.model);
  const bare = [...sizes.keys()].filter((id) => !store.blocks.held(id, fingerprint));
  const defer = (deferredBecause: string): Partial<AddResult> => ({ deferred: bare.length, deferredBecause });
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

export async function writePrepared(replica: Replica, prepared: Prepared, options: AddOptions): Promise<AddResult> {
  const { signal, onProgress, dryRun } = options;
  const store = replica.writable();
  if (store.latentOnly && options.defer) {
    throw new MasreadError("INVALID_INPUT", "A latent-only store keeps no text to encode later, so it cannot defer.");
  }
  const counts = { added: 0, repeated: 0, unchanged: 0, skipped: 0 };
  const ids: NoteId[] = [];
  const sizes = new Map<NoteId, number>();
  const preview: NonNullable<AddResult["preview"]> = [];
  const meanings = new Meanings(replica, options);
  let [written, shown] = [0, 0];
  // A batch is embedded first, which takes most of its time, and then written.
  const advance = (done: number): void =>
    onProgress?.({ task: "Adding", done: (shown = Math.max(shown, done)), total: prepared.total, unit: "notes" });
  const retracted = await prepared.write({
    store,
    tagger: replica.tagger,
    engine: () => replica.engine(options),
    embed: (texts) => meanings.vectors(texts, (done) => advance(written + done)),
    signal,
    dryRun,
    onNote: ({ text, subject, ref, line }, id, outcome) => {
      counts[outcome]++;
      advance(++written);
      if (dryRun) preview.push({ text, subject, ref, line, outcome });
      if (dryRun || outcome === "skipped") return;
      ids.push(id);
      if (outcome !== "unchanged" || options.encode) sizes.set(id, Buffer.byteLength(text));
    },
  });
  const result = {
    ids,
    ...counts,
    retracted,
    encoded: 0,
    deferred: 0,
    unread: prepared.unread ?? [],
    ...meanings.report,
  };
  if (dryRun) return { ...result, preview };
  if (store.latentOnly) return { ...result, encoded: counts.added };
  return { ...result, ...(await encodeNow(replica, sizes, options)) };
}

export async function add(replica: Replica, input: AddInput, options: AddOptions): Promise<AddResult> {
  refuseUnknown(options, "subject scope writer at defer encode dryRun signal onProgress");
  if (options.defer && options.encode) throw new MasreadError("INVALID_INPUT", "Choose one of encode and defer.");
  const prepared = await prepare(input, options, replica);
  if (!options.dryRun || replica.exists) return writePrepared(replica, prepared, options);
  // A dry run must not create the store, so it plans against an empty one.
  const standIn = new Replica(await mkdtemp(join(tmpdir(), "masread-dry-run-")), undefined);
  try {
    return await writePrepared(standIn, prepared, options);
  } finally {
    await standIn.close();
    await rm(standIn.path, { recursive: true });
  }
}

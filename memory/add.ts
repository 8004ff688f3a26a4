import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MasreadError } from "../errors.ts";
import type { NoteId } from "../store/index.ts";
import type { NewNote, Outcome } from "../writers/index.ts";
import { encodeNow } from "./encode.ts";
import type { Encoded, WhenToEncode } from "./encode.ts";
import { prepare } from "./input.ts";
import type { AddInput, InputOptions, Prepared } from "./input.ts";
import { Meanings } from "./meaning.ts";
import type { WordsOnly } from "./meaning.ts";
import { refuseUnknown } from "./options.ts";
import { Replica } from "./replica.ts";

export interface AddOptions extends InputOptions, WhenToEncode {
  /** Store nothing, and return `preview`. */
  dryRun?: boolean;
}

export interface AddResult extends Record<Outcome, number>, Encoded, WordsOnly {
  /** The live notes that hold the input, in its order. */
  ids: string[];
  /** Passages and records that a changed file no longer holds. */
  retracted: number;
  /** Files in the folders that could not be read. */
  unread: { path: string; reason: string }[];
  preview?: (Pick<NewNote, "text" | "subject" | "ref" | "line"> & { outcome: Outcome })[];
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

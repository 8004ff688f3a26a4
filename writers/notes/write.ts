import { setImmediate as breathe } from "node:timers/promises";
import { MasreadError } from "../../errors.ts";
import { noteText } from "../../model/index.ts";
import type { Engine } from "../../model/index.ts";
import type { CallOptions } from "../../progress.ts";
import type { Tagger } from "../../routing/index.ts";
import type { NoteId, Store } from "../../store/index.ts";
import { carriedSketch } from "../sketches.ts";
import { withMeaning } from "./embed.ts";
import type { Embed } from "./embed.ts";
import { bareMeta } from "./encode.ts";
import type { NewNote } from "./note.ts";
import { planNote } from "./plan.ts";
import type { Outcome, Plan } from "./plan.ts";

/** Large enough to index quickly, and small enough that other writers wait a second or two at most. */
const BATCH_NOTES = 1000;

export interface Writing extends CallOptions {
  store: Store;
  tagger: Tagger;
  /** Called only for a latent-only store, where a note cannot exist without its block. */
  engine: () => Promise<Engine>;
  embed?: Embed;
  dryRun?: boolean;
  /** Told of each note, in order, once it is durable. */
  onNote: (note: NewNote, id: NoteId, outcome: Outcome) => void;
}

/** Stores notes with their sources, tags and vectors. Their blocks come later, unless the store is latent-only. */
export async function writeNotes(notes: Iterable<NewNote> | AsyncIterable<NewNote>, writing: Writing): Promise<void> {
  const latent = writing.store.latentOnly && !writing.dryRun;
  const batch: NewNote[] = [];
  const embedded = (some: NewNote[]): Promise<NewNote[]> =>
    withMeaning(writing.store, some, writing.dryRun ? undefined : writing.embed);
  for await (const note of notes) {
    writing.signal?.throwIfAborted();
    if (latent) await writeLatent((await embedded([note]))[0]!, writing);
    // What follows a replacement must be planned with the replacement in place.
    else if (batch.push(note) === BATCH_NOTES || note.replaces?.length) {
      commit(await embedded(batch.splice(0)), writing);
      await breathe();
    }
  }
  if (batch.length > 0) commit(await embedded(batch), writing);
}

function commit(batch: NewNote[], { store, tagger, dryRun, onNote }: Writing): void {
  const plan = (): Plan[] => batch.map((note) => planNote(store, tagger, note));
  const plans = dryRun
    ? plan()
    : store.db.write(() => {
        const planned = plan();
        store.write(
          planned.flatMap(({ write }) => (write ? [{ meta: write.meta, payload: { card: write.card } }] : [])),
        );
        planned.forEach(({ id }, i) => attach(store, batch[i]!, id));
        return planned;
      });
  plans.forEach(({ id, outcome }, i) => onNote(batch[i]!, id, outcome));
}

/** What goes with a note, in the same transaction. */
function attach(store: Store, { origin, sketches = [] }: NewNote, id: NoteId): void {
  if (origin) store.origins.add(origin, id);
  if (sketches.length === 0 || store.notes.retraction(id)) return;
  store.write(sketches.flatMap(([stream, sketch]) => carriedSketch(store, id, stream, sketch)));
}

/** One fragment carries the card and the block, so that no replica ever has a note that it cannot read. */
async function writeLatent(note: NewNote, writing: Writing): Promise<void> {
  const { store, tagger, signal } = writing;
  const { id, outcome } = planNote(store, tagger, note);
  if (outcome === "skipped") return commit([note], writing);
  const engine = await writing.engine();
  const model = engine.fingerprint;
  const held = store.blocks.held(id, model);
  // Adding the text again is the one way to mend a damaged block here.
  if (held && (await store.blocks.read(held).catch(() => store.blocks.drop(held.hash)))) return commit([note], writing);

  const bytes = await engine.encode(noteText(note), signal);
  const plan = await store.blocks.stage({ note: id, model, bytes }, (block) => {
    requireRoom(store, block.size);
    return store.db.write(() => {
      const current = planNote(store, tagger, note);
      if (current.id !== id || current.outcome === "skipped") return undefined;
      const meta = { ...(current.write?.meta ?? bareMeta(store.notes.get(id)!)), model };
      store.write([{ meta, payload: { card: current.write?.card, modelName: engine.name }, block }]);
      store.blocks.adopt(block);
      attach(store, note, id);
      return current;
    });
  });
  // Without a plan, another process retracted the note while it was encoded, and the block is sealed for that id.
  return plan ? writing.onNote(note, id, plan.outcome) : writeLatent(note, writing);
}

function requireRoom(store: Store, bytes: number): void {
  if (store.blocks.trim(store.diskBudget - bytes)) return;
  const advice = "Forget some notes, or raise the budget with `masread init --disk-budget`.";
  throw new MasreadError("LIMIT_EXCEEDED", `This latent-only store has used up its disk budget. ${advice}`);
}

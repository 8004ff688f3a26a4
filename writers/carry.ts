/** The one-way import from a store with another key. It can be repeated, and revives nothing that was retired here. */
import { codeOf, messageOf } from "../errors.ts";
import { Sketch } from "../sketch/index.ts";
import { soleDefinition, vectorOf } from "../store/index.ts";
import type { LiveNote, NoteId, Store } from "../store/index.ts";
import type { NewNote } from "./notes/note.ts";
import { contentOf } from "./notes/plan.ts";
import { writeNotes } from "./notes/write.ts";
import type { Writing } from "./notes/write.ts";
import { writeSketches } from "./sketches.ts";

export interface Carried {
  /** Those that are new here. */
  notes: number;
  streams: number;
  leftBehind: { what: string; reason: string }[];
}

/** The live notes here whose text the note replaced over there, directly or not. */
function outdatedBy(note: LiveNote, from: Store, into: Store): NoteId[] {
  const ancestors = new Set(from.notes.replaces(note.id));
  for (const id of ancestors) for (const older of from.notes.replaces(id)) ancestors.add(older);
  return [...ancestors].flatMap((id) => {
    const { card, content } = from.notes.get(id) ?? {};
    if (card?.text === undefined || from.notes.holding(content!)) return [];
    return into.notes.holding(contentOf(into, { ...card, text: card.text }))?.id ?? [];
  });
}

const wasForgotten = (store: Store, stream: string): boolean => store.streams.generations(stream).length > 1;

function carryStreams(from: Store, into: Store, carried: Carried): void {
  for (const head of from.streams.heads()) {
    const what = `The stream "${head.name}"`;
    try {
      const definition = soleDefinition(head);
      if (wasForgotten(into, head.name))
        carried.leftBehind.push({ what, reason: "It was forgotten here. Sketch its files again." });
      else if (definition)
        carried.streams += Number(
          writeSketches(into, head.name, definition, {
            ...from.streams.merged(head, "settled"),
            tails: from.streams.tails(head.name),
          }),
        );
    } catch (error) {
      if (codeOf(error) !== "INVALID_INPUT" && codeOf(error) !== "CONFLICT") throw error;
      carried.leftBehind.push({ what, reason: messageOf(error) });
    }
  }
}

export async function carryOver(from: Store, writing: Omit<Writing, "onNote">): Promise<Carried> {
  const { store: into, onProgress } = writing;
  const carried: Carried = { notes: 0, streams: 0, leftBehind: [] };
  const origin = into.keys.name("origin store", from.keys.id);
  const ids = from.notes.list({}).reverse();

  function* notes(): Generator<NewNote> {
    for (const [done, id] of ids.entries()) {
      onProgress?.({ task: "Carrying notes over", done, total: ids.length, unit: "notes" });
      const note = from.notes.live(id);
      if (!note) continue;
      const leave = (reason: string): number => carried.leftBehind.push({ what: `Note ${id}`, reason });
      if (note.card.text === undefined) {
        leave("It has no source, and its block opens only with its own store's key.");
        continue;
      }
      const copy = { ...note.card, text: note.card.text, at: note.at, origin };
      const content = contentOf(into, copy);
      const last = into.notes.holding(content) ? undefined : into.notes.latest(content);
      if (last) {
        leave(`It was ${into.notes.retraction(last) ?? "purged"} here.`);
        continue;
      }
      const sketches = from.streams.carriedBy(id).filter(({ name }) => !wasForgotten(into, name));
      yield {
        ...copy,
        meaning: vectorOf(note.card.sidecar) && note.card.sidecar.meaning,
        replaces: outdatedBy(note, from, into),
        sketches: sketches.map(({ name, groups }) => [
          name,
          Sketch.union(groups.map(([, bytes]) => Sketch.fromBytes(bytes))),
        ]),
      };
    }
  }
  await writeNotes(notes(), { ...writing, onNote: (_, __, outcome) => (carried.notes += Number(outcome === "added")) });
  carryStreams(from, into, carried);

  const variables = from.variables.current().state.values.size;
  const reason = "Their order of assignments holds only within one store. Set them again here.";
  if (variables > 0) carried.leftBehind.push({ what: `The state's variables (${variables})`, reason });
  return carried;
}

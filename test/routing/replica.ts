import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { route, Tagger } from "../../routing/index.ts";
import { openStore } from "../../store/index.ts";
import type { ContentId, Filter, NoteId } from "../../store/index.ts";

export interface TestNote {
  text: string;
  subject?: string;
  scope?: string;
  at?: number;
}

export const SECRET = new Uint8Array(32).fill(7);

/** A replica that holds the notes, which arrive in the order given. It lasts as long as the test. */
export function replicaOf(given: (string | TestNote)[]) {
  const folder = mkdtempSync(join(tmpdir(), "masread-routing-"));
  const store = openStore(folder, { secret: SECRET });
  onTestFinished(() => {
    store.close();
    rmSync(folder, { recursive: true });
  });
  const tagger = new Tagger(store.keys);
  const idOf = (text: string) => store.keys.name(text) as NoteId;
  const notes = given.map((note) => (typeof note === "string" ? { text: note } : note));
  store.write(
    notes.map(({ at = 0, ...card }: TestNote) => ({
      meta: {
        kind: "note",
        note: idOf(card.text),
        content: store.keys.name(card.text) as ContentId,
        generation: 0,
        at,
      },
      payload: { card: { ...card, sidecar: tagger.sidecar(card) } },
    })),
  );
  const texts = new Map(notes.map(({ text }) => [idOf(text), text]));
  const ask = (question: string, k = 5, filter?: Filter) => route(store.tagIndex(filter), tagger, question, k);
  return {
    store,
    idOf,
    ask,
    recall: (question: string, k?: number, filter?: Filter) =>
      ask(question, k, filter).notes.map(({ id }) => texts.get(id)),
    chain: (question: string) => ask(question).chain.map(({ id }) => texts.get(id)),
  };
}

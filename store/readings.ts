import { unlessDamaged } from "../errors.ts";
import type { Database } from "./database.ts";
import type { NoteId } from "./ids.ts";
import type { Keys } from "./keys.ts";

/** What a model restated from a note's block, sealed. It is local to the replica, and goes when the note does. */
export class Readings {
  readonly #db: Database;
  readonly #keys: Keys;

  constructor(db: Database, keys: Keys) {
    this.#db = db;
    this.#keys = keys;
  }

  /** A damaged reading counts as none, since it can be made again. */
  get(note: NoteId, model: string): string | undefined {
    const sealed = this.#db.value<Buffer>("SELECT sealed FROM readings WHERE note = ? AND model = ?", note, model);
    return sealed && unlessDamaged(() => this.#keys.unseal(sealed, `reading of note ${note}`).toString());
  }

  set(note: NoteId, model: string, text: string): void {
    const sealed = this.#keys.seal(Buffer.from(text), `reading of note ${note}`);
    this.#db.run("REPLACE INTO readings SELECT id, ?, ? FROM notes WHERE id = ? AND live", model, sealed, note);
  }
}

import type { Database } from "./database.ts";
import type { NoteId } from "./ids.ts";

/**
 * Which notes this replica took from where. An origin is a keyed name of a file, or of one record id in a file.
 * A replica retracts only what it took itself, because another's copy of the file may differ.
 */
export class Origins {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(origin: string, note: NoteId): void {
    this.#db.run("INSERT OR IGNORE INTO origins VALUES (?, ?)", origin, note);
  }

  remove(origin: string, note: NoteId): void {
    this.#db.run("DELETE FROM origins WHERE origin = ? AND note = ?", origin, note);
  }

  notesFrom(origin: string): NoteId[] {
    return this.#db.values("SELECT note FROM origins WHERE origin = ?", origin);
  }

  of(note: NoteId): string[] {
    return this.#db.values("SELECT origin FROM origins WHERE note = ?", note);
  }
}

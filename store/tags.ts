import type { Database } from "./database.ts";
import { conditionOf } from "./filter.ts";
import type { Filter } from "./filter.ts";
import { openPayload } from "./fragment.ts";
import type { NoteId } from "./ids.ts";
import type { Keys } from "./keys.ts";
import { NotePayload } from "./kinds.ts";
import type { Sidecar } from "./kinds.ts";

export interface Posting {
  /** The note's row in this replica. Rows follow the order of arrival, so no result may depend on their order. */
  note: number;
  count: number;
  length: number;
}

/** The live notes that a filter admits, by tag. Totals and frequencies are those of the whole store. */
export class TagIndex {
  readonly #db: Database;
  readonly #keys: Keys;
  readonly #admitted: { sql: string; values: number[] };

  constructor(db: Database, keys: Keys, filter: Filter) {
    this.#db = db;
    this.#keys = keys;
    this.#admitted = conditionOf(filter, keys);
  }

  /** The number of live notes, and the sum of their lengths. */
  totals(): { notes: number; length: number } {
    return this.#db.row("SELECT * FROM totals")!;
  }

  /** How many live notes carry the tag. */
  frequency(tag: number): number {
    return this.#db.value<number>("SELECT notes FROM frequencies WHERE tag = ?", tag) ?? 0;
  }

  postings(tag: number): Posting[] {
    const { sql, values } = this.#admitted;
    const join = values.length > 0 ? `JOIN notes ON notes.row = note AND ${sql}` : "";
    return this.#db.rows<Posting>(`SELECT note, count, length FROM postings ${join} WHERE tag = ?`, ...values, tag);
  }

  /** What ties are broken by. */
  identify(note: number): { id: NoteId; at: number } {
    return this.#db.row("SELECT id, at FROM notes WHERE row = ?", note)!;
  }

  sidecar(note: number): Sidecar {
    const sql = "SELECT payload FROM notes JOIN fragments ON fragments.id = card WHERE row = ?";
    return openPayload(this.#db.value<Buffer>(sql, note)!, NotePayload, this.#keys).card!.sidecar;
  }
}

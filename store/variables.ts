import { Fold } from "../state/index.ts";
import type { Batch } from "../state/index.ts";
import type { Database } from "./database.ts";
import { openPayload } from "./fragment.ts";
import type { FragmentId } from "./ids.ts";
import type { Keys } from "./keys.ts";
import { AssignmentsPayload } from "./kinds.ts";

const PAGE_ROWS = 100;

export type StoredBatch = Batch & AssignmentsPayload;

/** The assignments in the set, folded. The fold is kept in memory, and catches up with whatever has arrived since. */
export class Variables {
  readonly #db: Database;
  readonly #keys: Keys;
  readonly #fold = new Fold<StoredBatch>();
  #through = 0;

  constructor(db: Database, keys: Keys) {
    this.#db = db;
    this.#keys = keys;
  }

  current(): Fold<StoredBatch> {
    const sql = `SELECT place, fragment, payload FROM assignments JOIN fragments ON id = fragment
      WHERE place > ? AND payload IS NOT NULL ORDER BY place LIMIT ${PAGE_ROWS}`;
    for (;;) {
      const rows = this.#db.rows<{ place: number; fragment: FragmentId; payload: Buffer }>(sql, this.#through);
      for (const { place, fragment, payload } of rows) {
        this.#fold.add({ ...openPayload(payload, AssignmentsPayload, this.#keys), id: fragment });
        this.#through = place;
      }
      if (rows.length < PAGE_ROWS) return this.#fold;
    }
  }
}

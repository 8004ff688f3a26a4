import { unlessDamaged } from "../errors.ts";
import type { Database } from "./database.ts";
import { conditionOf, labelTag } from "./filter.ts";
import type { Filter } from "./filter.ts";
import type { NoteId } from "./ids.ts";
import type { Keys } from "./keys.ts";
import { openCard } from "./notes.ts";
import type { Sidecar } from "./kinds.ts";
import { WHOLE_STORE } from "./postings.ts";
import type { Similarities, Vectors } from "./vectors.ts";

export interface Posting {
  /** The note's row in this replica. Rows follow the order of arrival, so no result may depend on their order. */
  note: number;
  count: number;
  length: number;
}

/**
 * The live notes that a filter admits, by tag. Totals and frequencies are those of the filter's scope, or without one of
 * the whole store. Otherwise a score would tell how many notes of other scopes hold a word.
 */
export class TagIndex {
  readonly #db: Database;
  readonly #keys: Keys;
  readonly #scope: number;
  readonly #vectors: Vectors;
  readonly #admitted: { sql: string; join: string; values: number[] };

  constructor(db: Database, keys: Keys, vectors: Vectors, filter: Filter) {
    this.#db = db;
    this.#keys = keys;
    this.#scope = labelTag(keys, filter.scope) ?? WHOLE_STORE;
    this.#vectors = vectors;
    const { sql, values } = conditionOf(filter, keys);
    // CROSS JOIN keeps the postings in the outer loop. Only live notes have any, so no filter needs no join.
    this.#admitted = { sql, values, join: values.length > 0 ? `CROSS JOIN notes ON notes.row = note AND ${sql}` : "" };
  }

  /** Runs `work` on one state of the index, whatever other processes write meanwhile. */
  snapshot<Result>(work: () => Result): Result {
    return this.#db.read(work);
  }

  /** The number of live notes, and the sum of their lengths. */
  totals(): { notes: number; length: number } {
    return this.#db.row("SELECT notes, length FROM totals WHERE scope = ?", this.#scope) ?? { notes: 0, length: 0 };
  }

  /** For each tag, how many live notes carry it. */
  frequencies(tags: number[]): number[] {
    const sql = `SELECT coalesce((SELECT notes FROM frequencies WHERE tag = value AND scope = ?), 0)
      FROM json_each(?) ORDER BY key`;
    return this.#db.values<number>(sql, this.#scope, JSON.stringify(tags));
  }

  /** Whether an admitted note carries the tag. */
  holds(tag: number): boolean {
    const { join, values } = this.#admitted;
    return this.#db.value(`SELECT 1 FROM postings ${join} WHERE tag = ? LIMIT 1`, ...values, tag) !== undefined;
  }

  postings(tag: number): Posting[] {
    const { join, values } = this.#admitted;
    return this.#db.rows<Posting>(`SELECT note, count, length FROM postings ${join} WHERE tag = ?`, ...values, tag);
  }

  /** The tag's postings in notes that were admitted before. It takes no longer for a tag that many notes carry. */
  postingsAmong(tag: number, notes: number[]): Posting[] {
    const sql = "SELECT note, count, length FROM json_each(?) CROSS JOIN postings ON tag = ? AND note = value";
    return this.#db.rows<Posting>(sql, JSON.stringify(notes), tag);
  }

  /** Of the notes with `tag`, those that carry the most weight of `others`; then the shortest, then the newest. */
  bestHolders(tag: number, others: { tag: number; weight: number }[], limit: number): number[] {
    const { sql, values } = this.#admitted;
    const carried = others.map(() => "+ ? * EXISTS (SELECT 1 FROM postings WHERE tag = ? AND note = held.note)");
    return this.#db.values<number>(
      `SELECT note FROM postings AS held CROSS JOIN notes ON notes.row = note AND ${sql} WHERE tag = ?
       ORDER BY 0.0 ${carried.join(" ")} DESC, length, at DESC, id LIMIT ?`,
      ...values,
      tag,
      ...others.flatMap((other) => [other.weight, other.tag]),
      limit,
    );
  }

  /** The newest notes that carry all of the tags. */
  newestHolders(tags: number[], limit: number): NoteId[] {
    const { sql, values } = this.#admitted;
    const frequencies = this.frequencies(tags);
    const rarest = tags[frequencies.indexOf(Math.min(...frequencies))]!;
    return this.#db.values<NoteId>(
      `SELECT notes.id FROM postings AS held CROSS JOIN notes ON notes.row = note AND ${sql} WHERE tag = ? AND NOT EXISTS
         (SELECT 1 FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM postings WHERE tag = value AND note = held.note))
       ORDER BY at DESC, notes.id LIMIT ?`,
      ...values,
      rarest,
      JSON.stringify(tags),
      limit,
    );
  }

  similarities(question: Int8Array): Similarities {
    const { sql, values } = this.#admitted;
    const admitted = (): number[] => this.#db.values(`SELECT row FROM notes WHERE ${sql}`, ...values);
    return this.#vectors.compare(question, values.length > 0 ? admitted : undefined);
  }

  /** What ties are broken by. */
  identify(note: number): { id: NoteId; at: number } {
    return this.#db.row("SELECT id, at FROM notes WHERE row = ?", note)!;
  }

  /** Nothing, if the note is damaged. */
  sidecar(note: number): Sidecar | undefined {
    const sql = "SELECT notes.id, payload FROM notes JOIN fragments ON fragments.id = card WHERE row = ?";
    const { id, payload } = this.#db.row<{ id: NoteId; payload: Buffer }>(sql, note)!;
    return unlessDamaged(() => openCard(id, payload, this.#keys)?.sidecar);
  }
}

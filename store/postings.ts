import type { Database } from "./database.ts";
import type { Sidecar } from "./kinds.ts";

/** Stands where a scope's tag would, in the rows that count the notes of the whole store. */
export const WHOLE_STORE = 0;

/** A note counts in the whole store, and in its scope if it has one. */
const countedIn = (scope: number | null): number[] => (scope === null ? [WHOLE_STORE] : [WHOLE_STORE, scope]);

/** Keeps the tables that `TagIndex` reads. Additions wait for `flush`, because a B-tree takes sorted keys much faster. */
export class PostingsWriter {
  readonly #db: Database;
  readonly #waiting = new Map<number, Sidecar>();
  readonly #scopes = new Map<number, number | null>();

  constructor(db: Database) {
    this.#db = db;
  }

  add(note: number, sidecar: Sidecar, scope: number | null): void {
    this.#scopes.set(note, scope);
    this.#waiting.set(note, sidecar);
  }

  /** Without the sidecar, which damage may have taken, it has to scan all postings. */
  remove(note: number, sidecar: Sidecar | undefined, scope: number | null): void {
    if (this.#waiting.delete(note)) return;
    const tags = sidecar?.tags ?? this.#db.values<number>("SELECT tag FROM postings WHERE note = ?", note);
    let length = sidecar?.length ?? 0;
    for (const tag of tags) {
      length = this.#db.value<number>("DELETE FROM postings WHERE tag = ? AND note = ? RETURNING length", tag, note)!;
      for (const within of countedIn(scope)) {
        this.#db.run("UPDATE frequencies SET notes = notes - 1 WHERE tag = ? AND scope = ?", tag, within);
        this.#db.run("DELETE FROM frequencies WHERE tag = ? AND scope = ? AND notes = 0", tag, within);
      }
    }
    this.#total(scope, -1, -length);
  }

  flush(): void {
    const byTag = new Map<number, [note: number, count: number, length: number][]>();
    for (const [note, { tags, counts, length }] of this.#waiting) {
      this.#total(this.#scopes.get(note)!, 1, length);
      tags.forEach((tag, i) => {
        if (!byTag.has(tag)) byTag.set(tag, []);
        byTag.get(tag)!.push([note, counts[i]!, length]);
      });
    }
    for (const tag of Float64Array.from(byTag.keys()).sort()) {
      const postings = byTag.get(tag)!;
      for (const posting of postings) this.#db.run("INSERT INTO postings VALUES (?, ?, ?, ?)", tag, ...posting);
      const counts = new Map<number, number>();
      for (const [note] of postings)
        for (const within of countedIn(this.#scopes.get(note)!)) counts.set(within, (counts.get(within) ?? 0) + 1);
      const sql = "INSERT INTO frequencies VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET notes = notes + excluded.notes";
      for (const [within, notes] of counts) this.#db.run(sql, tag, within, notes);
    }
    this.#waiting.clear();
    this.#scopes.clear();
  }

  #total(scope: number | null, notes: number, length: number): void {
    const sql = `INSERT INTO totals VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET notes = notes + excluded.notes, length = length + excluded.length`;
    for (const within of countedIn(scope)) this.#db.run(sql, within, notes, length);
  }
}

import type { Database } from "./database.ts";
import type { Sidecar } from "./kinds.ts";

/** Keeps the tables that `TagIndex` reads. Additions wait for `flush`, because a B-tree takes sorted keys much faster. */
export class PostingsWriter {
  readonly #db: Database;
  readonly #waiting = new Map<number, Sidecar>();

  constructor(db: Database) {
    this.#db = db;
  }

  add(note: number, sidecar: Sidecar): void {
    this.#waiting.set(note, sidecar);
  }

  /** Without the sidecar, which damage may have taken, it has to scan all postings. */
  remove(note: number, sidecar: Sidecar | undefined): void {
    if (this.#waiting.delete(note)) return;
    const tags = sidecar?.tags ?? this.#db.values<number>("SELECT tag FROM postings WHERE note = ?", note);
    let length = sidecar?.length ?? 0;
    for (const tag of tags) {
      length = this.#db.value<number>("DELETE FROM postings WHERE tag = ? AND note = ? RETURNING length", tag, note)!;
      this.#db.run("UPDATE frequencies SET notes = notes - 1 WHERE tag = ?", tag);
      this.#db.run("DELETE FROM frequencies WHERE tag = ? AND notes = 0", tag);
    }
    this.#db.run("UPDATE totals SET notes = notes - 1, length = length - ?", length);
  }

  flush(): void {
    const byTag = new Map<number, [note: number, count: number, length: number][]>();
    let total = 0;
    for (const [note, { tags, counts, length }] of this.#waiting) {
      total += length;
      tags.forEach((tag, i) => {
        if (!byTag.has(tag)) byTag.set(tag, []);
        byTag.get(tag)!.push([note, counts[i]!, length]);
      });
    }
    for (const tag of Float64Array.from(byTag.keys()).sort()) {
      const postings = byTag.get(tag)!;
      for (const posting of postings) this.#db.run("INSERT INTO postings VALUES (?, ?, ?, ?)", tag, ...posting);
      this.#db.run(
        "INSERT INTO frequencies VALUES (?, ?) ON CONFLICT DO UPDATE SET notes = notes + excluded.notes",
        tag,
        postings.length,
      );
    }
    this.#db.run("UPDATE totals SET notes = notes + ?, length = length + ?", this.#waiting.size, total);
    this.#waiting.clear();
  }
}

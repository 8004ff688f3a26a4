/** The baseline for speed: SQLite's full-text index on disk, with stemming, merged into one segment, and no stop words. */
import Sqlite from "better-sqlite3";
import { ENGLISH_STOPS } from "./bm25.ts";

export function buildFts(path: string, notes: { subject?: string; text: string }[]): void {
  const db = new Sqlite(path);
  db.exec("CREATE VIRTUAL TABLE notes USING fts5(subject, text, tokenize = 'porter unicode61')");
  const insert = db.prepare("INSERT INTO notes VALUES (?, ?)");
  db.transaction(() => notes.forEach(({ subject, text }) => insert.run(subject, text)))();
  db.exec("INSERT INTO notes (notes) VALUES ('optimize')");
  db.close();
}

/** Returns a search for the five best notes by BM25 that have any word of the question. */
export function openFts(path: string): (question: string) => unknown[] {
  const db = new Sqlite(path, { readonly: true });
  db.pragma("cache_size = -48000");
  const select = db.prepare("SELECT subject, text FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 5");
  return (question) => {
    const words = [...new Set(question.toLowerCase().match(/[\p{L}\p{N}]+/gu))].filter(
      (word) => !ENGLISH_STOPS.has(word),
    );
    return select.all(words.map((word) => `"${word}"`).join(" OR "));
  };
}

/** The vectors of the live notes. A vector gives its text away, so the index holds them only in sealed pages. */
import { randomInt } from "node:crypto";
import { unlessDamaged } from "../errors.ts";
import { EMBEDDER } from "../model/index.ts";
import type { Database } from "./database.ts";
import { blobHashOf } from "./ids.ts";
import type { NoteId } from "./ids.ts";
import type { Keys } from "./keys.ts";
import type { Sidecar } from "./kinds.ts";
import { openCard } from "./notes.ts";

/** Adding a note seals its whole page anew, and a first question opens every page. */
const PAGE_NOTES = 64;

const { dimensions: DIMENSIONS, scale: SCALE } = EMBEDDER;

/** A page has a vector for each of its rows of `notes`, and then a byte for each that says whether it is there. */
const PRESENT = PAGE_NOTES * DIMENSIONS;

/** A question's cosine with each note that has a vector. */
export interface Similarities {
  of(note: number): number | undefined;
  /** The `limit` closest notes that reach `floor`, and any that tie with the last. */
  nearest(limit: number, floor: number): Map<number, number>;
}

/** A note's vector, unless another model made it. */
export function vectorOf({ meaning }: Pick<Sidecar, "meaning">): Int8Array | undefined {
  if (meaning?.model !== EMBEDDER.name || meaning.vector.length !== DIMENSIONS) return undefined;
  return signed(meaning.vector);
}

const signed = (bytes: Buffer): Int8Array => new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
const pageOf = (note: number): number => Math.floor(note / PAGE_NOTES);

function put(page: Int8Array, note: number, vector: Int8Array | undefined): void {
  const slot = note % PAGE_NOTES;
  page.set(vector ?? new Int8Array(DIMENSIONS), slot * DIMENSIONS);
  page[PRESENT + slot] = Number(vector !== undefined);
}

function cosine(question: Int8Array, page: Int8Array, slot: number): number {
  let sum = 0;
  for (let i = 0, at = slot * DIMENSIONS; i < DIMENSIONS; i += 4, at += 4) {
    const low = question[i]! * page[at]! + question[i + 1]! * page[at + 1]!;
    sum = (sum + low + question[i + 2]! * page[at + 2]! + question[i + 3]! * page[at + 3]!) | 0;
  }
  return sum / (SCALE * SCALE);
}

export function similarityOf(question: Int8Array, sidecar: Sidecar): number | undefined {
  const vector = vectorOf(sidecar);
  return vector && cosine(question, vector, 0);
}

export class Vectors {
  readonly #db: Database;
  readonly #keys: Keys;
  #opened = new Map<number, { stamp: number; vectors: Int8Array }>();

  constructor(db: Database, keys: Keys) {
    this.#db = db;
    this.#keys = keys;
  }

  get any(): boolean {
    return this.#db.value("SELECT 1 FROM vector_pages LIMIT 1") !== undefined;
  }

  /** The live notes that have no vector and a source to make one from, newest first. A negative limit is none. */
  lacking(limit = -1): NoteId[] {
    return this.#db.values("SELECT id FROM notes WHERE live AND unembedded ORDER BY at DESC, id DESC LIMIT ?", limit);
  }

  /** Sets or clears the vectors of these rows of `notes`. */
  update(changes: Map<number, Int8Array | undefined>): void {
    const pages = new Map<number, Int8Array>();
    for (const [note, vector] of changes) {
      const page = pageOf(note);
      if (!pages.has(page)) pages.set(page, this.#open(page));
      put(pages.get(page)!, note, vector);
    }
    for (const [page, vectors] of pages) {
      this.#opened.delete(page);
      if (vectors.includes(1, PRESENT)) {
        const sealed = this.#keys.seal(Buffer.from(vectors.buffer, vectors.byteOffset, vectors.length), `page ${page}`);
        this.#db.run("REPLACE INTO vector_pages VALUES (?, ?, ?)", page, randomInt(2 ** 47), sealed);
      } else this.#db.run("DELETE FROM vector_pages WHERE page = ?", page);
    }
  }

  /** `admitted` lists the rows that `nearest` may give. Without it, all. */
  compare(question: Int8Array, admitted?: () => number[]): Similarities {
    const pages = this.#current();
    const of = (note: number): number | undefined => {
      const [page, slot] = [pages[pageOf(note)], note % PAGE_NOTES];
      return page?.[PRESENT + slot] ? cosine(question, page, slot) : undefined;
    };
    const nearest = (limit: number, floor: number): Map<number, number> => {
      const close: [note: number, similarity: number][] = [];
      const rows = admitted?.();
      for (let i = 0; i < (rows?.length ?? pages.length * PAGE_NOTES); i++) {
        const note = rows ? rows[i]! : i;
        const similarity = of(note);
        if (similarity !== undefined && similarity >= floor) close.push([note, similarity]);
      }
      const cut = Float64Array.from(close, ([, similarity]) => similarity).sort()[close.length - limit] ?? floor;
      return new Map(close.filter(([, similarity]) => similarity >= cut));
    };
    return { of, nearest };
  }

  /** Each page's number and a hash of its vectors. Sealing differs every time, so this is what `verify` compares. */
  *digests(): Generator<unknown[]> {
    for (const page of this.#db.values<number>("SELECT page FROM vector_pages")) {
      const sealed = this.#db.value<Buffer>("SELECT sealed FROM vector_pages WHERE page = ?", page)!;
      yield [page, unlessDamaged(() => blobHashOf(this.#keys.unseal(sealed, `page ${page}`)))];
    }
  }

  /** Every page, by its number. Only those that have changed since the last time are opened. */
  #current(): (Int8Array | undefined)[] {
    const stamps = this.#db.rows<{ page: number; stamp: number }>("SELECT page, stamp FROM vector_pages");
    const [before, pages] = [this.#opened, [] as Int8Array[]];
    this.#opened = new Map();
    for (const { page, stamp } of stamps) {
      const known = before.get(page);
      const opened = known?.stamp === stamp ? known : { stamp, vectors: this.#open(page) };
      this.#opened.set(page, opened);
      pages[page] = opened.vectors;
    }
    return pages;
  }

  /** A damaged page is made again from the cards of its notes. */
  #open(page: number): Int8Array {
    const sealed = this.#db.value<Buffer>("SELECT sealed FROM vector_pages WHERE page = ?", page);
    const plain = sealed && unlessDamaged(() => this.#keys.unseal(sealed, `page ${page}`));
    if (plain) return signed(plain);
    const vectors = new Int8Array(PRESENT + PAGE_NOTES);
    const sql = `SELECT row, notes.id, payload FROM notes JOIN fragments ON fragments.id = card
      WHERE live AND row >= ? AND row < ?`;
    type Row = { row: number; id: NoteId; payload: Buffer };
    for (const { row, id, payload } of sealed
      ? this.#db.rows<Row>(sql, page * PAGE_NOTES, (page + 1) * PAGE_NOTES)
      : []) {
      const card = unlessDamaged(() => openCard(id, payload, this.#keys));
      put(vectors, row, card && vectorOf(card.sidecar));
    }
    return vectors;
  }
}

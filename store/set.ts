import { damaged, unlessDamaged } from "../errors.ts";
import type { Database } from "./database.ts";
import type { Fragment } from "./fragment.ts";
import { readHeader } from "./header.ts";
import type { FragmentId } from "./ids.ts";
import { Ledger } from "./ledger.ts";
import { digestOfTally, tallied } from "./tally.ts";
import type { Tally } from "./tally.ts";

const PAGE_ROWS = 200;

interface Row {
  seq: number;
  id: FragmentId;
  header: Buffer;
  payload: Buffer | null;
}

/** A member of the set. `seq` is its place in this replica's order of arrival. */
export interface StoredFragment extends Fragment {
  seq: number;
  id: FragmentId;
}

const fromRow = (row: Row): StoredFragment => ({ ...row, payload: row.payload ?? undefined });

/** The grow-only set. Headers are never deleted; a payload goes only when a purge names its fragment. */
export class FragmentSet {
  readonly ledger: Ledger;
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
    this.ledger = new Ledger(db);
  }

  get size(): number {
    return this.#tally().count;
  }

  /** The member that arrived last. */
  get last(): FragmentId | undefined {
    return this.#db.value("SELECT id FROM fragments ORDER BY seq DESC LIMIT 1");
  }

  digest(): string {
    return digestOfTally(this.#tally());
  }

  /** The digest that the relay has if the ledger is right. */
  expectedDigest(): string {
    return this.#db.read(() => digestOfTally(this.ledger.adjust(this.#tally())));
  }

  #tally(): Tally {
    return this.#db.row<Tally>("SELECT * FROM tally")!;
  }

  get(id: FragmentId): StoredFragment | undefined {
    const row = this.#db.row<Row>("SELECT * FROM fragments WHERE id = ?", id);
    return row && fromRow(row);
  }

  /** In order of arrival. No query stays open between steps, so the caller may write or wait meanwhile. */
  *all(): Generator<StoredFragment> {
    for (let after = 0; ;) {
      const ids = this.#db.values<FragmentId>(`SELECT id FROM fragments WHERE seq > ? LIMIT ${PAGE_ROWS}`, after);
      if (ids.length === 0) return;
      for (const id of ids) {
        const fragment = this.get(id);
        if (!fragment || fragment.seq <= after) throw damaged("The list of fragments is damaged.");
        after = fragment.seq;
        yield fragment;
      }
    }
  }

  /** What may travel: all but the headers whose payload is lost here. */
  *whole(): Generator<StoredFragment> {
    for (const fragment of this.all()) if (fragment.payload ?? !this.lacks(fragment.id)) yield fragment;
  }

  isPurged(id: FragmentId): boolean {
    return this.#db.value("SELECT 1 FROM purged WHERE fragment = ?", id) !== undefined;
  }

  /** Whether another replica's copy could add anything: the fragment, or a payload that is still expected. */
  lacks(id: FragmentId): boolean {
    const sql = "SELECT iif(payload IS NULL, header, NULL) AS bare FROM fragments WHERE id = ?";
    const row = this.#db.row<{ bare: Buffer | null }>(sql, id);
    if (!row?.bare) return !row;
    return !this.isPurged(id) && unlessDamaged(() => readHeader(row.bare!))?.payload !== undefined;
  }

  /** Returns whether anything was new: the fragment, or a payload that its header had come without. */
  insert(id: FragmentId, { header, payload }: Fragment): boolean {
    const kept = payload && !this.isPurged(id) ? payload : null;
    if (this.#db.run("INSERT OR IGNORE INTO fragments (id, header, payload) VALUES (?, ?, ?)", id, header, kept)) {
      this.count(id);
      this.ledger.enter(id);
      return true;
    }
    return !!kept && this.#db.run("UPDATE fragments SET payload = ? WHERE id = ? AND payload IS NULL", kept, id) > 0;
  }

  /** Adds a member to the digest. */
  count(id: FragmentId): void {
    const tally = tallied(this.#tally(), [id]);
    this.#db.run("UPDATE tally SET count = ?, mix = ?", tally.count, tally.mix);
  }

  markPurged(id: FragmentId): void {
    this.#db.run("INSERT OR IGNORE INTO purged VALUES (?)", id);
  }

  dropPayload(id: FragmentId): void {
    this.#db.run("UPDATE fragments SET payload = NULL WHERE id = ?", id);
  }
}

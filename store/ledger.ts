import type { Database } from "./database.ts";
import type { FragmentId } from "./ids.ts";
import { tallied } from "./tally.ts";
import type { Tally } from "./tally.ts";

/**
 * How this replica's set differs from its relay's, as far as it knows. A fragment is unsent until the relay says that
 * it holds it, and refused while the relay lists it but has no copy that passes the checks.
 */
export class Ledger {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  get unsentCount(): number {
    return this.#db.value<number>("SELECT count(*) FROM unsent")!;
  }

  /** The place of the latest unsent fragment in the order of arrival, or 0. */
  get lastUnsent(): number {
    return this.#db.value<number>("SELECT max(seq) FROM unsent") ?? 0;
  }

  /** Records a new member of the set. */
  enter(id: FragmentId): void {
    this.#db.run("INSERT INTO unsent SELECT seq FROM fragments WHERE id = ?", id);
    this.#db.run("DELETE FROM refused WHERE id = ?", id);
  }

  /** Records that the relay holds these members. */
  confirm(ids: FragmentId[]): void {
    this.#db.write(() => {
      for (const id of ids) this.#db.run("DELETE FROM unsent WHERE seq = (SELECT seq FROM fragments WHERE id = ?)", id);
    });
  }

  /** Does nothing for a member of the set. */
  refuse(id: FragmentId, reason: string): void {
    const sql = "REPLACE INTO refused SELECT ?, ? WHERE NOT EXISTS (SELECT 1 FROM fragments WHERE id = ?)";
    this.#db.run(sql, id, reason, id);
  }

  refused(): { id: FragmentId; reason: string }[] {
    return this.#db.rows("SELECT * FROM refused");
  }

  /** Forgets all that the relay ever said. */
  reset(): void {
    this.#db.write(() => this.#db.exec("DELETE FROM refused; INSERT OR IGNORE INTO unsent SELECT seq FROM fragments"));
  }

  /** Pages of what is unsent now, in order of arrival: the retractions and purges (`bare`), or all the rest. */
  *unsent(bare: boolean, pageSize: number): Generator<FragmentId[]> {
    for (let after = 0, last = this.lastUnsent; ;) {
      const page = this.#db.rows<{ seq: number; id: FragmentId }>(
        `SELECT seq, id FROM unsent CROSS JOIN fragments USING (seq)
         WHERE seq > ? AND seq <= ? AND (payload IS NULL AND id NOT IN purged) = ? ORDER BY seq LIMIT ?`,
        after,
        last,
        Number(bare),
        pageSize,
      );
      if (page.length === 0) return;
      after = page.at(-1)!.seq;
      yield page.map(({ id }) => id);
    }
  }

  /** From this replica's tally to the relay's: less the unsent, plus the refused. */
  adjust(own: Tally): Tally {
    const unsent = this.#db.values<FragmentId>("SELECT id FROM unsent CROSS JOIN fragments USING (seq)");
    return tallied(tallied(own, unsent, -1), this.#db.values("SELECT id FROM refused"));
  }
}

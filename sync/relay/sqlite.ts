import pLimit from "p-limit";
import { Database } from "../../store/index.ts";
import { RELAY_FORMAT, SCHEMA } from "./sql.ts";
import type { Sql, Statements, Value } from "./sql.ts";

export function openSqlite(path: string): Sql {
  const db = new Database(path, RELAY_FORMAT);
  db.write(() => db.format === 0 && db.exec(`${SCHEMA} PRAGMA user_version = ${RELAY_FORMAT}`));
  const direct: Statements = {
    async query<Row>(sql: string, ...values: (Value | string[])[]): Promise<Row[]> {
      const text = sql.replaceAll("= ANY(?)", "IN (SELECT value FROM json_each(?))");
      const bound = values.map((value) => (Array.isArray(value) ? JSON.stringify(value) : value));
      if (/^SELECT|RETURNING/.test(text)) return db.rows(text, ...bound);
      db.run(text, ...bound);
      return [];
    },
    async insert(table, rows) {
      const sql = `INSERT INTO ${table} VALUES (${rows[0]?.map(() => "?").join()}) ON CONFLICT DO NOTHING`;
      for (const row of rows) db.run(sql, ...row);
    },
  };
  // There is one connection, on which a query would see another request's open transaction.
  const inTurn = pLimit(1);
  return {
    query: (sql, ...values) => inTurn(() => direct.query(sql, ...values)),
    insert: (...row) => inTurn(() => direct.insert(...row)),
    transaction: (work) => inTurn(() => atomically(db, () => work(direct))),
    scrub: () => inTurn(() => db.scrub()),
    close: () => inTurn(() => db.close()),
  };
}

async function atomically<Result>(db: Database, work: () => Promise<Result>): Promise<Result> {
  db.exec("BEGIN IMMEDIATE");
  try {
    const result = await work();
    db.exec("COMMIT");
    return result;
  } catch (error) {
    // A full disk has ended the transaction already. A savepoint joins one that is open, or starts one to roll back.
    db.exec("SAVEPOINT failed; ROLLBACK");
    throw error;
  }
}

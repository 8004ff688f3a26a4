/** SQLite checks the structure of its tables, and not their values. So the index is derived again, and compared. */
import { createHash } from "node:crypto";
import { Database } from "./database.ts";
import { createTables } from "./open.ts";
import { DERIVED_ROWS, STORE_FORMAT } from "./schema.ts";
import { Store } from "./store.ts";

const SCHEMA_ROWS = "SELECT name, tbl_name, sql FROM sqlite_schema ORDER BY name";

function digestsOf({ db, vectors }: Store): Map<string, string> {
  const digestOf = (name: string, sql: string): string => {
    const hash = createHash("sha256");
    for (const row of name === "vector_pages" ? vectors.digests() : db.each(sql)) hash.update(JSON.stringify(row));
    return hash.digest("hex");
  };
  return new Map(
    Object.entries({ schema: SCHEMA_ROWS, ...DERIVED_ROWS }).map(([name, sql]) => [name, digestOf(name, sql)]),
  );
}

/** The tables that differ from what the fragments give. It works in a temporary database, which SQLite deletes. */
export function strayTables(store: Store): string[] {
  const { db, folder, fragments, keys } = store;
  const scratch = new Database("", STORE_FORMAT);
  try {
    createTables(scratch, keys);
    const twin = new Store(folder, scratch, keys);
    const found = db.read(() => {
      scratch.write(() => {
        const sql = "INSERT INTO fragments (id, header, payload) VALUES (?, ?, ?)";
        for (const { id, header, payload } of fragments.all()) scratch.run(sql, id, header, payload ?? null);
      });
      return digestsOf(store);
    });
    twin.reindex();
    return [...digestsOf(twin)].flatMap(([name, digest]) => (found.get(name) === digest ? [] : [name]));
  } finally {
    scratch.close();
  }
}

import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { MasreadError } from "../errors.ts";
import { Database } from "./database.ts";
import { Keys, SECRET_BYTES } from "./keys.ts";
import { KEPT_TABLES, STORE_FORMAT } from "./schema.ts";
import { findSecret, saveSecret } from "./secret.ts";
import type { Precedence } from "./secret.ts";
import { Settings } from "./settings.ts";
import type { SettingValues } from "./settings.ts";
import { Store } from "./store.ts";

const DATABASE_FILE = "store.db";

/** What a store's folder may hold before its database exists. */
const OWN_FILE = /^(store\.db.*|key|key\.new|\.gitignore|\.DS_Store|lost\+found)$/;

/** What a new store starts with. */
export type Founding = Partial<Pick<SettingValues, "latentOnly" | "meaning" | "model" | "diskBudget">> & {
  /** The secret of the store that this one is a replica of. Without it, the store is a new one. */
  secret?: Uint8Array;
};

export function storeExists(folder: string): boolean {
  return existsSync(join(folder, DATABASE_FILE));
}

/** Opens the replica in `path`. With `founding`, it makes one there if there is none. */
export function openStore(path: string, founding?: Founding, precedence?: Precedence): Store {
  const folder = resolve(path);
  const secret = findSecret(folder, precedence);
  if (!storeExists(folder)) {
    if (!founding) throw new MasreadError("NO_STORE", `There is no store at ${folder}. Add a note to start one.`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const foreign = readdirSync(folder).find((name) => !OWN_FILE.test(name));
    // Another process may have made the store meanwhile.
    if (foreign && !storeExists(folder)) {
      const advice = `Name a new or empty folder, such as ${join(folder, ".masread")}.`;
      throw new MasreadError("INVALID_INPUT", `${folder} is no store, and holds other files (${foreign}). ${advice}`);
    }
  }
  const db = new Database(join(folder, DATABASE_FILE), STORE_FORMAT);
  try {
    if (db.format === 0) db.write(() => db.format === 0 && found(db, folder, founding));
    // Backups and archives leave out empty folders.
    for (const name of ["blocks", "staging"]) mkdirSync(join(folder, name), { recursive: true, mode: 0o700 });
    return new Store(folder, db, unlock(db, folder, secret ?? findSecret(folder)));
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Runs under the write lock, so of several processes that start together, one makes the key. */
function found(db: Database, folder: string, founding: Founding | undefined): void {
  if (!founding) throw new MasreadError("NO_STORE", `The store at ${folder} is empty. Add a note to start it.`);
  const ignore = join(folder, ".gitignore");
  appendFileSync(ignore, existsSync(ignore) ? "\n*\n" : "*\n");
  const { secret: given, ...settings } = founding;
  const present = findSecret(folder);
  const secret = given ?? present ?? randomBytes(SECRET_BYTES);
  if (!present) saveSecret(folder, secret);
  else if (Buffer.compare(present, secret) !== 0) {
    throw new MasreadError("WRONG_KEY", `MASREAD_KEY, or the key file in ${folder}, belongs to another store.`);
  }
  db.exec(`${KEPT_TABLES} PRAGMA user_version = ${STORE_FORMAT}`);
  new Settings(db).update({ ...settings, keyId: new Keys(secret).id });
}

function unlock(db: Database, folder: string, secret: Uint8Array | undefined): Keys {
  if (!secret) throw new MasreadError("WRONG_KEY", `${folder} has no key file. Restore it, or set MASREAD_KEY.`);
  const keys = new Keys(secret);
  if (keys.id !== new Settings(db).get("keyId")) {
    const origin = process.env["MASREAD_KEY"] ? "MASREAD_KEY" : "The key file";
    throw new MasreadError("WRONG_KEY", `${origin} is not the key of the store at ${folder}.`);
  }
  return keys;
}

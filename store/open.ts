import { randomBytes } from "node:crypto";
import { appendFileSync, constants, copyFileSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { damaged, MasreadError, REPAIR_ADVICE, unlessRefused } from "../errors.ts";
import { Database } from "./database.ts";
import { FILES, sizeOnDisk, storeExists, wasFounded } from "./folder.ts";
import { Keys, SECRET_BYTES } from "./keys.ts";
import { extendRoll, shortfall } from "./roll.ts";
import { INDEX_VERSION, KEPT_TABLES, STORE_FORMAT } from "./schema.ts";
import { findSecret, KEY_ADVICE, saveSecret } from "./secret.ts";
import type { Precedence } from "./secret.ts";
import { Settings } from "./settings.ts";
import type { SettingValues } from "./settings.ts";
import { chosenIn, renewSpare, spareIsStale } from "./spare.ts";
import { Store } from "./store.ts";

/** What a store's folder may hold before its database exists. */
const OWN_FILE = /^(store\.db.*|key|key\.new|\.gitignore|\.DS_Store|Thumbs\.db|desktop\.ini|lost\+found)$/;

/** What a new store starts with. */
export type Founding = Partial<Pick<SettingValues, "latentOnly" | "meaning" | "model" | "diskBudget">> & {
  /** The secret of the store that this one is a replica of. Without it, the store is a new one. */
  secret?: Uint8Array;
};

/** Opens the replica in `path`. With `founding`, it makes one there if there is none. */
export function openStore(path: string, founding?: Founding, precedence?: Precedence): Store {
  const folder = resolve(path);
  const secret = findSecret(folder, precedence);
  if (!storeExists(folder)) makeFolder(folder, founding);
  const founded = wasFounded(folder);
  // SQLite would start an empty database, and delete the log.
  if (founded && sizeOnDisk(join(folder, FILES.database)) === 0) throw damaged("The database is missing or empty.");
  const db = new Database(join(folder, FILES.database), STORE_FORMAT);
  try {
    if (db.format <= 0 && founded) throw damaged("The database has lost its start.");
    if (db.format === 0) db.write(() => db.format === 0 && found(db, folder, founding));
    const lacking = shortfall(folder, db);
    if (lacking > 0) throw damaged(`The database, or its log, has lost the latest fragments (${lacking}).`);
    // Backups and archives leave out empty folders.
    for (const name of [FILES.blocks, FILES.staging]) mkdirSync(join(folder, name), { recursive: true, mode: 0o700 });
    const keys = unlock(db, folder, secret ?? findSecret(folder));
    checkSettings(db, folder, keys);
    const store = new Store(folder, db, keys);
    unlessRefused(() => catchUp(store));
    return store;
  } catch (error) {
    if (error instanceof MasreadError && error.code === "DAMAGED") unlessRefused(() => keepLog(folder));
    db.close();
    throw error;
  }
}

function makeFolder(folder: string, founding: Founding | undefined): void {
  if (!founding) throw new MasreadError("NO_STORE", `There is no store at ${folder}. Add a note to start one.`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const foreign = readdirSync(folder).find((name) => !OWN_FILE.test(name));
  // Another process may have made the store meanwhile.
  if (foreign && !storeExists(folder)) {
    const advice = `Name a new or empty folder, such as ${join(folder, ".masread")}.`;
    throw new MasreadError("INVALID_INPUT", `${folder} is no store, and holds other files (${foreign}). ${advice}`);
  }
}

function ignoreAll(folder: string): void {
  const path = join(folder, FILES.ignore);
  appendFileSync(path, existsSync(path) ? "\n*\n" : "*\n");
}

/** Runs under the write lock, so of several processes that start together, one makes the key. */
function found(db: Database, folder: string, founding: Founding | undefined): void {
  if (!founding) throw new MasreadError("NO_STORE", `The store at ${folder} is empty. Add a note to start it.`);
  ignoreAll(folder);
  const { secret: given, ...settings } = founding;
  const present = findSecret(folder);
  const secret = given ?? present ?? randomBytes(SECRET_BYTES);
  if (!present) saveSecret(folder, secret);
  else if (Buffer.compare(present, secret) !== 0) {
    throw new MasreadError("WRONG_KEY", `MASREAD_KEY, or the key file in ${folder}, belongs to another store.`);
  }
  createTables(db, new Keys(secret), settings);
}

export function createTables(db: Database, keys: Keys, settings: Partial<SettingValues> = {}): void {
  db.exec(`${KEPT_TABLES} PRAGMA user_version = ${STORE_FORMAT}`);
  new Settings(db).update({ ...settings, keyId: keys.id });
}

function unlock(db: Database, folder: string, secret: Uint8Array | undefined): Keys {
  if (!secret) throw new MasreadError("WRONG_KEY", `${folder} has no key file. ${KEY_ADVICE}`);
  const keys = new Keys(secret);
  if (keys.id === new Settings(db).get("keyId")) return keys;
  if (process.env["MASREAD_KEY"]) {
    throw new MasreadError("WRONG_KEY", `MASREAD_KEY is not the key of the store at ${folder}.`);
  }
  throw new MasreadError("WRONG_KEY", `The key file is not the key of the store at ${folder}. ${REPAIR_ADVICE}`);
}

/** A release with another index may not know of the check, and may have changed a setting without it. */
function checkSettings(db: Database, folder: string, keys: Keys): void {
  if (chosenIn(db, keys).intact !== false) return;
  if (new Settings(db).get("indexVersion") === INDEX_VERSION) throw damaged("The settings do not match their check.");
  renewSpare(folder, db, keys);
}

/** Renews what only mirrors the database, and finishes what a crash cut short. A store opens without any of it. */
function catchUp(store: Store): void {
  const { folder, db, keys, settings } = store;
  if (existsSync(join(folder, FILES.key)) && sizeOnDisk(join(folder, FILES.ignore)) === 0) ignoreAll(folder);
  if (spareIsStale(folder, db, keys)) renewSpare(folder, db, keys);
  extendRoll(folder, db, keys);
  rmSync(join(folder, FILES.keptLog), { force: true });
  if (settings.get("unerased")) store.erase();
}

/** Closing would delete the log, with the commits that follow a damaged frame. */
function keepLog(folder: string): void {
  const [log, kept] = [join(folder, FILES.log), join(folder, FILES.keptLog)];
  if (sizeOnDisk(log) <= sizeOnDisk(kept)) return;
  rmSync(kept, { force: true });
  copyFileSync(log, kept, constants.COPYFILE_FICLONE);
}

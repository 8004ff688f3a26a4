/**
 * Whatever is wrong with a database, the cure is the same: a new one, from every fragment in the old that passes its
 * checks. The old one is moved away first, so that no other process can add to it unnoticed. A rebuild that fails puts
 * it back, and one that is killed is taken up by the next.
 */
import { appendFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { unlessDamaged } from "../../errors.ts";
import { move } from "../../paths.ts";
import type { CallOptions } from "../../progress.ts";
import { Database } from "../database.ts";
import { syncFolder } from "../durable.ts";
import { bytesOnDisk, FILES } from "../folder.ts";
import { checkParts } from "../fragment.ts";
import type { Fragment } from "../fragment.ts";
import { fragmentIdOf } from "../ids.ts";
import type { Keys } from "../keys.ts";
import { createTables } from "../open.ts";
import { ENTRY_BYTES } from "../roll.ts";
import { STORE_FORMAT } from "../schema.ts";
import { Store } from "../store.ts";
import { makePending, pendingFolder, shelvePending } from "./aside.ts";
import { carve } from "./carve.ts";
import { readLocal } from "./local.ts";
import { listBlocks, restoreOrigins, restoreSettings, retractAgain } from "./restore.ts";

/** The database goes first: without it, no process opens the others. */
const DATABASE_FILES = [FILES.database, FILES.log, FILES.logIndex, FILES.keptLog];
const BATCH_BYTES = 2 ** 20;

function moveAll(names: string[], from: string, to: string): void {
  for (const name of names) if (existsSync(join(from, name))) move(join(from, name), join(to, name));
  syncFolder(to);
}

/** Returns what is lost besides fragments. Those are in the former roll, and the relay may still have them. */
export async function rebuildDatabase(folder: string, keys: Keys, options: CallOptions): Promise<string[]> {
  const path = join(folder, FILES.database);
  // Among what is set aside, the draft that a kill leaves is within reach of a purge.
  const next = join(pendingFolder(folder), `${FILES.database}.new`);
  const clearNext = (): void => ["", "-wal", "-shm"].forEach((end) => rmSync(next + end, { force: true }));
  if (existsSync(path) && existsSync(pendingFolder(folder))) shelvePending(folder);
  const aside = makePending(folder);
  let lost: string[];
  try {
    moveAll(DATABASE_FILES, folder, aside);
    clearNext();
    const db = new Database(next, STORE_FORMAT);
    try {
      createTables(db, keys);
      lost = await refill(new Store(folder, db, keys), aside, options);
      db.scrub();
    } finally {
      db.close();
    }
    if (!retireRoll(folder)) lost.push("The roll is gone too, so more may be lost than is listed here.");
  } catch (error) {
    clearNext();
    moveAll(DATABASE_FILES.toReversed(), aside, folder);
    throw error;
  }
  move(next, path);
  syncFolder(folder);
  return lost;
}

async function refill(store: Store, aside: string, { signal, onProgress }: CallOptions): Promise<string[]> {
  const batch: Fragment[] = [];
  const commit = (): void => store.db.write(() => batch.splice(0).forEach((fragment) => keep(store, fragment)));
  let bytes = 0;
  for (const fragment of carve(aside)) {
    batch.push(fragment);
    if ((bytes += fragment.header.length + (fragment.payload?.length ?? 0)) < BATCH_BYTES) continue;
    commit();
    bytes = 0;
    onProgress?.({ task: "Rebuilding", done: store.fragments.size, unit: "fragments" });
    await breathe(undefined, { signal });
  }
  commit();
  store.reindex();
  const local = readLocal(aside);
  return store.db.write(() => {
    const lost = restoreSettings(store, local);
    if (!store.readOnly) retractAgain(store, local);
    listBlocks(store, local);
    return [...lost, ...restoreOrigins(store, local)];
  });
}

/** A whole header stays even without its payload, since it may say what its note replaces. */
function keep({ fragments, keys }: Store, { header, payload }: Fragment): void {
  const id = fragmentIdOf(header);
  if (!fragments.lacks(id)) return;
  const whole = [{ header, payload }, { header }].find((parts) =>
    unlessDamaged(() => checkParts(parts, keys.publicKey)),
  );
  if (whole) fragments.insert(id, whole);
}

/** Returns whether there was one. The new database has another order, and starts its own. */
function retireRoll(folder: string): boolean {
  const [path, former] = [join(folder, FILES.roll), join(folder, FILES.formerRoll)];
  const roll = bytesOnDisk(path);
  const entries = roll.subarray(0, roll.length - (roll.length % ENTRY_BYTES));
  if (existsSync(former)) appendFileSync(former, entries, { flush: true });
  else if (entries.length > 0) move(path, former);
  rmSync(path, { force: true });
  return existsSync(former);
}

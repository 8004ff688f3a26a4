/** Finds damage, and changes nothing. */
import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { z } from "zod";
import { codeOf, REPAIR_ADVICE, toMasreadError } from "../errors.ts";
import type { CallOptions } from "../progress.ts";
import type { HeldBlock } from "./blocks.ts";
import type { Database } from "./database.ts";
import { strayTables } from "./derivable.ts";
import { FILES } from "./folder.ts";
import { checkFragment } from "./fragment.ts";
import { describeLoss, missingFragments } from "./missing.ts";
import { readRoll, shortfall } from "./roll.ts";
import type { StoredFragment } from "./set.ts";
import { chosenIn } from "./spare.ts";
import type { Store } from "./store.ts";

/** Fragments checked between turns of the event loop. */
const STRIDE = 200;

export interface Problem {
  /** A file, or a fragment's id. */
  where: string;
  message: string;
}

/** By what cures it. */
export interface Damage {
  database: Problem[];
  roll: Problem[];
  missing: Problem[];
  blocks: (Problem & { block: HeldBlock })[];
}

export function problemsOf({ database, roll, missing, blocks }: Damage): Problem[] {
  return [...database, ...roll, ...missing, ...blocks].map(({ where, message }) => ({ where, message }));
}

/**
 * What an error says of damage. It is thrown again if it has another cause. A flipped bit can turn a column's name into
 * another, or a blob into a text, and then neither SQLite nor JavaScript calls the failure damage.
 */
export function damageIn(error: unknown): string {
  const { code, message } = toMasreadError(error);
  const garbled = /^SQLITE_(ERROR|CONSTRAINT|MISMATCH)/.test(codeOf(error) ?? "");
  if (code !== "DAMAGED" && !garbled && !(error instanceof TypeError)) throw error;
  return message.replace(` ${REPAIR_ADVICE}`, "");
}

export async function findDamage(store: Store, options: CallOptions = {}): Promise<Damage> {
  const damage: Damage = { database: [], roll: [], missing: [], blocks: [] };
  const inDatabase = (message: string): number => damage.database.push({ where: FILES.database, message });
  try {
    checkStructure(store).forEach(inDatabase);
    await checkFragments(store, damage, options);
    if (damage.database.length === 0) {
      for (const table of strayTables(store)) inDatabase(`The index does not match the fragments (${table}).`);
    }
    damage.missing = missingFragments(store).map((missing) => ({
      where: `fragment ${missing.id ?? missing.prefix}`,
      message: `It is missing. ${describeLoss(store, missing) ?? "No read needs it."}`,
    }));
    damage.blocks = await checkBlocks(store, options);
  } catch (error) {
    inDatabase(damageIn(error));
  }
  return damage;
}

function checkStructure({ db, folder, keys, settings }: Store): string[] {
  const messages = db.values<string>("PRAGMA integrity_check(10)").filter((message) => message !== "ok");
  if (shortfall(folder, db) > 0) messages.push("It has lost the latest fragments.");
  if (refusesWrites(db, folder)) messages.push("Its header says that it cannot be written.");
  const cursor = z.int().nonnegative().optional().safeParse(settings.get("pulled"));
  if (chosenIn(db, keys).intact === false || !cursor.success) messages.push("The settings are damaged.");
  return messages;
}

/** One byte of the file's header makes SQLite treat it as read-only, which is no fault where the file really is. */
function refusesWrites(db: Database, folder: string): boolean {
  try {
    for (const path of [folder, join(folder, FILES.database)]) accessSync(path, constants.W_OK);
    db.run("DELETE FROM refused WHERE FALSE");
    return false;
  } catch (error) {
    return codeOf(error) === "SQLITE_READONLY";
  }
}

async function checkFragments(store: Store, damage: Damage, { signal, onProgress }: CallOptions): Promise<void> {
  const roll = readRoll(join(store.folder, FILES.roll));
  const total = store.fragments.size;
  let [done, astray] = [0, 0];
  for (const fragment of store.fragments.all()) {
    const entry = roll[fragment.seq - 1];
    const message = checkStored(store, fragment);
    const note = entry?.kind === "card" ? ` It holds note ${entry.about}.` : "";
    if (message) damage.database.push({ where: `fragment ${fragment.id}`, message: message + note });
    else if (entry && !fragment.id.startsWith(entry.prefix)) astray++;
    if (++done % STRIDE > 0) continue;
    onProgress?.({ task: "Verifying", done, total, unit: "fragments" });
    await breathe(undefined, { signal });
  }
  if (astray > 0) damage.roll.push({ where: FILES.roll, message: `It is wrong about ${astray} of the fragments.` });
}

function checkStored({ keys }: Store, stored: StoredFragment): string | undefined {
  try {
    return checkFragment(stored, keys).id === stored.id ? undefined : "The header does not match its id.";
  } catch (error) {
    return damageIn(error);
  }
}

export async function checkBlocks({ blocks }: Store, { signal, onProgress }: CallOptions): Promise<Damage["blocks"]> {
  const held = blocks.all();
  const found: Damage["blocks"] = [];
  for (const [done, block] of held.entries()) {
    signal?.throwIfAborted();
    onProgress?.({ task: "Verifying blocks", done, total: held.length, unit: "notes" });
    const fault = await blocks.check(block).catch(damageIn);
    // Another process may have dropped it since the check began.
    if (!fault || !blocks.of(block.note).some(({ hash }) => hash === block.hash)) continue;
    found.push({ where: blocks.path(block.hash), message: block.note ? fault : "No fragment here names it.", block });
  }
  return found;
}

/**
 * The settings that a user chose cannot be derived, and a flipped bit in one could send a token to another host. So the
 * database holds a keyed check of them, and a file holds a sealed spare, from which a repair finds the relay.
 */
import { join } from "node:path";
import { z } from "zod";
import { unlessDamaged } from "../errors.ts";
import type { Database } from "./database.ts";
import { replaceFile } from "./durable.ts";
import { bytesOnDisk, FILES } from "./folder.ts";
import type { Keys } from "./keys.ts";
import { pack, unpack } from "./packing.ts";

const PURPOSE = "settings";

export const CHOSEN = ["diskBudget", "latentOnly", "meaning", "model", "remote"];

/** Names, and values as JSON. */
const Rows = z.array(z.object({ name: z.string(), value: z.string() }));
type SettingRows = z.infer<typeof Rows>;

const checkOf = (rows: SettingRows, keys: Keys): string =>
  JSON.stringify(keys.name(PURPOSE, ...rows.flatMap(({ name, value }) => [name, value])));

export function readSpare(folder: string, keys: Keys): SettingRows | undefined {
  const sealed = bytesOnDisk(join(folder, FILES.spare));
  return unlessDamaged(() => unpack(keys.unseal(sealed, PURPOSE), Rows, PURPOSE));
}

/** `intact` is absent when the database has no check. */
export function chosenIn(db: Database, keys: Keys): { rows: SettingRows; intact?: boolean } {
  const all = db.rows<SettingRows[number]>("SELECT name, value FROM settings ORDER BY name");
  const rows = all.filter(({ name }) => CHOSEN.includes(name));
  const check = all.find(({ name }) => name === "check")?.value;
  return { rows, intact: check === undefined ? undefined : check === checkOf(rows, keys) };
}

/** Takes the database's settings as right. A crash before the commit leaves a stale spare, which the next opening renews. */
export function renewSpare(folder: string, db: Database, keys: Keys): void {
  db.write(() => {
    const { rows } = chosenIn(db, keys);
    db.run("REPLACE INTO settings VALUES ('check', ?)", checkOf(rows, keys));
    replaceFile(join(folder, FILES.spare), keys.seal(pack(rows), PURPOSE));
  });
}

export function spareIsStale(folder: string, db: Database, keys: Keys): boolean {
  const { rows, intact } = chosenIn(db, keys);
  return !intact || JSON.stringify(readSpare(folder, keys)) !== JSON.stringify(rows);
}

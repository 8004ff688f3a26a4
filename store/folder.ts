/** What a replica's folder holds. docs/formats.md describes each entry. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../errors.ts";

export const FILES = {
  database: "store.db",
  log: "store.db-wal",
  logIndex: "store.db-shm",
  /** A copy of the log from when the store failed to open. SQLite deletes what it cannot read of its own. */
  keptLog: "store.db-wal.kept",
  key: "key",
  spare: "settings",
  roll: "roll",
  /** The roll of a database that a repair has replaced, until all that it lists is back or given up. */
  formerRoll: "roll.former",
  blocks: "blocks",
  staging: "staging",
  /** What a repair took out of the store. */
  damaged: "damaged",
  repairLock: "repair.lock",
  ignore: ".gitignore",
} as const;

export function sizeOnDisk(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** No bytes, if there is no such file. */
export function bytesOnDisk(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
    return Buffer.alloc(0);
  }
}

/** Whether a store's first transaction has committed here, whatever became of its database since. */
export function wasFounded(folder: string): boolean {
  const has = (name: string): boolean => existsSync(join(folder, name));
  return has(FILES.blocks) && (has(FILES.key) || has(FILES.staging));
}

export function storeExists(folder: string): boolean {
  return existsSync(join(folder, FILES.database)) || wasFounded(folder);
}

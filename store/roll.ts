/**
 * The roll lists the set outside the database, one entry for each fragment in order of arrival. It is written after
 * each commit and never flushed, so it may lag but is never ahead. A database that holds less has lost acknowledged
 * writes, which SQLite cannot tell when its log is cut short, and the roll says which.
 *
 *     the start of the fragment's id (7 bytes), its kind (1), a time (8), the id of its note or stream (16)
 */
import { closeSync, constants, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { unlessDamaged } from "../errors.ts";
import type { Database } from "./database.ts";
import { bytesOnDisk, FILES, sizeOnDisk } from "./folder.ts";
import { openFragment } from "./fragment.ts";
import type { OpenFragment } from "./fragment.ts";
import type { FragmentId } from "./ids.ts";
import type { Keys } from "./keys.ts";
import type { Meta } from "./kinds.ts";

export const ENTRY_BYTES = 32;
const PAGE_ROWS = 1000;

/** A "card" holds a note's text and tags, and a "part" adds something to a note that can be made again. */
const KINDS = ["unknown", "card", "part", "retraction", "sketch", "assignments"] as const;

export interface Entry {
  /** The first digits of the fragment's id. */
  prefix: string;
  kind: (typeof KINDS)[number];
  /** The note's own time, or else when the fragment entered the roll. */
  at?: number;
  /** The note or stream. Of a retraction, the first that it names. */
  about?: string;
}

export function entryOf(id: FragmentId, meta: Meta | undefined): Entry {
  const prefix = id.slice(0, 14);
  if (meta?.kind === "note") {
    return { prefix, kind: meta.at === undefined ? "part" : "card", at: meta.at, about: meta.note };
  }
  const about = meta?.kind === "sketch" ? meta.stream : meta?.kind === "retraction" ? meta.notes[0] : undefined;
  return { prefix, kind: meta?.kind ?? "unknown", about };
}

function packEntry({ prefix, kind, at = Date.now(), about = "" }: Entry): Buffer {
  const bytes = Buffer.alloc(ENTRY_BYTES);
  bytes.write(prefix, "hex");
  bytes[7] = KINDS.indexOf(kind);
  bytes.writeDoubleBE(at, 8);
  bytes.write(about, 16, "hex");
  return bytes;
}

/** An entry is absent where a power cut left zeros. */
export function readRoll(path: string): (Entry | undefined)[] {
  const bytes = bytesOnDisk(path);
  return Array.from({ length: Math.floor(bytes.length / ENTRY_BYTES) }, (_, i) => {
    const hex = (from: number, to: number): string | undefined => {
      const digits = bytes.toString("hex", i * ENTRY_BYTES + from, i * ENTRY_BYTES + to);
      return /^0+$/.test(digits) ? undefined : digits;
    };
    const prefix = hex(0, 7);
    const [kind, at] = [KINDS[bytes[i * ENTRY_BYTES + 7]!] ?? "unknown", bytes.readDoubleBE(i * ENTRY_BYTES + 8)];
    return prefix === undefined ? undefined : { prefix, kind, at, about: hex(16, 32) };
  });
}

const lengthOf = (folder: string): number => Math.floor(sizeOnDisk(join(folder, FILES.roll)) / ENTRY_BYTES);

/** How many acknowledged fragments the database lacks. The roll is read first, since others may be writing. */
export function shortfall(folder: string, db: Database): number {
  const listed = lengthOf(folder);
  return Math.max(0, listed - (db.value<number>("SELECT max(seq) FROM fragments") ?? 0));
}

/** Each entry has a fixed place, so any number of processes may do this at once. `known` saves opening headers again. */
export function extendRoll(folder: string, db: Database, keys: Keys, known: OpenFragment[] = []): void {
  const opened = new Map(known.map((fragment) => [fragment.id, fragment]));
  const sql = `SELECT id, header FROM fragments WHERE seq > ? ORDER BY seq LIMIT ${PAGE_ROWS}`;
  for (let length = lengthOf(folder); ;) {
    const rows = db.rows<{ id: FragmentId; header: Buffer }>(sql, length);
    if (rows.length === 0) return;
    const entries = rows.map(({ id, header }) => {
      const fragment = opened.get(id) ?? unlessDamaged(() => openFragment({ header }, keys));
      return packEntry(entryOf(id, fragment?.meta));
    });
    const file = openSync(join(folder, FILES.roll), constants.O_WRONLY | constants.O_CREAT, 0o600);
    try {
      writeSync(file, Buffer.concat(entries), 0, undefined, length * ENTRY_BYTES);
    } finally {
      closeSync(file);
    }
    length += rows.length;
  }
}

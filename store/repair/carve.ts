/**
 * Finds fragments in the bytes of a database and its log, without SQLite, which gives up on a whole table when one page
 * that leads to it is damaged. Nothing here is trusted: a fragment counts only if its signature holds.
 * The layout is that of sqlite.org/fileformat2.html, sections 1.6, 2.1 and 4.1.
 */
import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { FILES } from "../folder.ts";
import type { Fragment } from "../fragment.ts";

/** SQLite's default, which no store changes. Reading it from the file would make one more byte matter. */
const PAGE_BYTES = 4096;
const LOG_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const LINK_BYTES = 4;

/** The types that a row of `fragments` starts with: NULL for the row id, and a text of 64 bytes. */
const ROW_START = Buffer.of(0x00, 0x81, 0x0d);
const ID_BYTES = 64;

interface Place {
  file: number;
  at: number;
}

/** Zeros where the file ends, or the disk cannot read it. */
function bytesAt({ file, at }: Place, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  try {
    readSync(file, bytes, 0, length, at);
  } catch (error) {
    if (codeOf(error) !== "EIO") throw error;
  }
  return bytes;
}

/** Every version of every page, and the latest by its number. */
class Pages {
  readonly all: Place[] = [];
  readonly latest = new Map<number, Place>();

  addDatabase(file: number): void {
    for (let at = 0, { size } = fstatSync(file); at < size; at += PAGE_BYTES) {
      this.all.push({ file, at });
      this.latest.set(1 + at / PAGE_BYTES, { file, at });
    }
  }

  /** Frames of an earlier round of the log have another salt. Either copy of the present one may be damaged. */
  addLog(file: number): void {
    const salts = [16, LOG_HEADER_BYTES + 8].map((at) => bytesAt({ file, at }, 8));
    for (let at = LOG_HEADER_BYTES, { size } = fstatSync(file); at < size; at += FRAME_HEADER_BYTES + PAGE_BYTES) {
      const frame = bytesAt({ file, at }, FRAME_HEADER_BYTES);
      const page = { file, at: at + FRAME_HEADER_BYTES };
      this.all.push(page);
      if (salts.some((salt) => salt.equals(frame.subarray(8, 16)))) this.latest.set(frame.readUInt32BE(), page);
    }
  }

  /** A row of `size` bytes that starts in a page, and may go on in a chain of others. It is shorter if that breaks. */
  row(start: Buffer, size: number): Buffer {
    const [most, least, linked] = [PAGE_BYTES - 35, 489, PAGE_BYTES - LINK_BYTES];
    const rest = least + ((size - least) % linked);
    const local = size <= most ? size : rest <= most ? rest : least;
    const parts = [start.subarray(0, local)];
    let place = start.length < local + LINK_BYTES ? undefined : this.latest.get(start.readUInt32BE(local));
    for (let left = size - local; left > 0 && place; left -= linked) {
      const page = bytesAt(place, PAGE_BYTES);
      parts.push(page.subarray(LINK_BYTES, LINK_BYTES + left));
      place = this.latest.get(page.readUInt32BE());
    }
    return Buffer.concat(parts);
  }
}

/** The sizes of the header and the payload, from their types. Those of blobs are even numbers from 12, and NULL is 0. */
function blobSizes(types: Buffer): number[] {
  const sizes: number[] = [];
  let type = 0;
  for (const byte of types) {
    type = type * 128 + (byte & 127);
    if (byte >= 128) continue;
    sizes.push(Math.max(0, Math.floor((type - 12) / 2)));
    type = 0;
  }
  return sizes;
}

function* fragmentsIn(page: Buffer, pages: Pages): Generator<Fragment> {
  for (let at = page.indexOf(ROW_START, 1); at > 0; at = page.indexOf(ROW_START, at + 1)) {
    const start = page.subarray(at - 1);
    const typeBytes = start[0]!;
    const [header = 0, payload = 0, ...others] = blobSizes(start.subarray(1 + ROW_START.length, typeBytes));
    if (header === 0 || header > LIMITS.headerBytes || payload > LIMITS.payloadBytes || others.length > 0) continue;
    const blobs = pages.row(start, typeBytes + ID_BYTES + header + payload).subarray(typeBytes + ID_BYTES);
    yield { header: blobs.subarray(0, header), payload: payload > 0 ? blobs.subarray(header) : undefined };
  }
}

/** Whatever looks like a fragment in the database files of `folder`. One may come several times. */
export function* carve(folder: string): Generator<Fragment> {
  const files: number[] = [];
  try {
    const pages = new Pages();
    for (const name of [FILES.database, FILES.keptLog, FILES.log]) {
      if (!existsSync(join(folder, name))) continue;
      files.push(openSync(join(folder, name), "r"));
      if (name === FILES.database) pages.addDatabase(files.at(-1)!);
      else pages.addLog(files.at(-1)!);
    }
    for (const place of pages.all) yield* fragmentsIn(bytesAt(place, PAGE_BYTES), pages);
  } finally {
    for (const file of files) closeSync(file);
  }
}

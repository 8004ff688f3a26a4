import { randomUUID } from "node:crypto";
import { readdirSync, rmSync, statSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, damaged, unlessRefused } from "../errors.ts";
import { move } from "../paths.ts";
import type { Database } from "./database.ts";
import { syncFolder } from "./durable.ts";
import { FILES } from "./folder.ts";
import { blobNameOf } from "./header.ts";
import type { BlobName } from "./header.ts";
import { blobHashOf } from "./ids.ts";
import type { BlobHash, NoteId } from "./ids.ts";
import type { Keys } from "./keys.ts";
import { REASONS } from "./kinds.ts";

/** A staged file that nobody has touched for this long belongs to a process that died. */
const ABANDONED_MS = 60 * 60 * 1000;

export interface HeldBlock extends BlobName {
  note: NoteId;
  /** The fingerprint of the model that made it. */
  model: string;
}

/** A sealed block that is durable in a temporary file, and not yet part of the store. */
export interface StagedBlock extends HeldBlock {
  path: string;
}

const ABSENT = `
  SELECT block AS hash, size, note, model FROM note_fragments AS named CROSS JOIN notes ON id = note
  WHERE block IS NOT NULL AND live AND fragment NOT IN purged
  AND NOT EXISTS (SELECT 1 FROM held_blocks WHERE note = named.note AND model = named.model)`;

/** The seal ties a block to its note and model, so nothing in the index can bring it before another model. */
const purposeOf = (note: NoteId, model: string): string => `block of note ${note} for model ${model}`;

/**
 * The block files of a replica, named by hash. Files enter and leave the folder only under the database's write lock,
 * so under that lock a file without a row is the remains of a crash.
 */
export class Blocks {
  readonly #db: Database;
  readonly #keys: Keys;
  readonly #folder: string;
  readonly #staging: string;

  constructor(db: Database, keys: Keys, storeFolder: string) {
    this.#db = db;
    this.#keys = keys;
    this.#folder = join(storeFolder, FILES.blocks);
    this.#staging = join(storeFolder, FILES.staging);
  }

  path(hash: BlobHash): string {
    return join(this.#folder, hash);
  }

  /** Where a block that is on its way in waits. The name is the same for every attempt, so that one can resume. */
  partialPath({ note, hash }: HeldBlock): string {
    return join(this.#staging, `${note}-${hash}`);
  }

  usage(): { count: number; bytes: number } {
    return this.#db.row("SELECT count(*) AS count, coalesce(sum(size), 0) AS bytes FROM held_blocks")!;
  }

  all(): HeldBlock[] {
    return this.#db.rows("SELECT hash, size, note, model FROM held_blocks");
  }

  of(note: NoteId): HeldBlock[] {
    return this.#db.rows("SELECT hash, size, note, model FROM held_blocks WHERE note = ? ORDER BY hash", note);
  }

  /** The note's block here for `model`, or for any model without it. */
  held(note: NoteId, model: string | undefined): HeldBlock | undefined {
    return this.of(note).find((block) => model === undefined || block.model === model);
  }

  /** Live notes with a source here and no block here, newest first: none for `model`, or none at all without it. */
  lacking(model?: string): NoteId[] {
    return this.#db.values(
      `SELECT id FROM notes WHERE live AND sourced
       AND NOT EXISTS (SELECT 1 FROM held_blocks WHERE note = id AND model = coalesce(?, model))
       ORDER BY at DESC, id DESC`,
      model ?? null,
    );
  }

  /** The blocks here that may travel: those that the set names, of live notes. */
  shared(): HeldBlock[] {
    return this.#db.rows(
      `SELECT DISTINCT hash, held.size, held.note, held.model FROM held_blocks AS held
       CROSS JOIN note_fragments AS named ON named.note = held.note AND block = hash
       CROSS JOIN notes ON id = held.note WHERE live ORDER BY notes.at DESC`,
    );
  }

  /** The blocks that the set names for a live note, and for a model that it has no block for here. */
  absent(note: NoteId): HeldBlock[] {
    return this.#db.rows(`${ABSENT} AND note = ?`, note);
  }

  /** The absent blocks of at most `room` bytes, newest note first. An evicted one is fetched only when it is read. */
  mirrorable(room: number): HeldBlock[] {
    return this.#db.rows(
      `${ABSENT} AND size <= ?
       AND NOT EXISTS (SELECT 1 FROM evicted WHERE note = named.note AND model = named.model)
       ORDER BY notes.at DESC, hash`,
      room,
    );
  }

  /** Seals a block into a temporary file, which `work` may `adopt`. Whatever it leaves is removed. */
  async stage<Result>(
    { note, model, bytes }: { note: NoteId; model: string; bytes: Uint8Array },
    work: (staged: StagedBlock) => Result,
  ): Promise<Result> {
    const sealed = this.#keys.seal(bytes, purposeOf(note, model));
    const path = join(this.#staging, `${note}-${randomUUID()}`);
    try {
      await writeFile(path, sealed, { mode: 0o600, flush: true });
      return work({ ...blobNameOf(sealed), note, model, path });
    } finally {
      await rm(path, { force: true });
    }
  }

  /** Makes staged blocks part of the store, except those whose note is no longer live. */
  adopt(...blocks: StagedBlock[]): void {
    this.#db.write(() => {
      for (const { path, hash, note, model, size } of blocks) {
        if (!this.#db.value("SELECT live FROM notes WHERE id = ?", note)) continue;
        move(path, this.path(hash));
        this.#db.run("REPLACE INTO held_blocks VALUES (?, ?, ?, ?, ?)", hash, note, model, size, Date.now());
      }
      syncFolder(this.#folder);
    });
  }

  /** The plain block. Throws `DAMAGED` when its file is missing or altered. */
  async read(block: HeldBlock): Promise<Buffer> {
    const plain = this.#keys.unseal(await this.#sealed(block), purposeOf(block.note, block.model));
    unlessRefused(() => this.#db.run("UPDATE held_blocks SET used = ? WHERE hash = ?", Date.now(), block.hash));
    return plain;
  }

  /** Throws `DAMAGED` unless the file is whole, and is the block of this note for this model. */
  async check(block: HeldBlock): Promise<void> {
    const sealed = await this.#sealed(block);
    if (sealed.length !== block.size || blobHashOf(sealed) !== block.hash) {
      throw damaged(`The block of note ${block.note} does not match its hash.`);
    }
    this.#keys.unseal(sealed, purposeOf(block.note, block.model));
  }

  #sealed({ hash, note }: HeldBlock): Promise<Buffer> {
    return readFile(this.path(hash)).catch((cause: unknown) => {
      if (!["ENOENT", "EIO"].includes(codeOf(cause) ?? "")) throw cause;
      throw damaged(`The block of note ${note} is missing or unreadable.`, cause);
    });
  }

  /** The file goes only after the commit: a transaction that fails or is killed must leave its block whole. */
  drop(hash: BlobHash): void {
    const db = this.#db;
    const remove = (): void => {
      if (!db.value("SELECT 1 FROM held_blocks WHERE hash = ?", hash)) rmSync(this.path(hash), { force: true });
    };
    db.write(() => {
      if (db.run("DELETE FROM held_blocks WHERE hash = ?", hash)) db.afterCommit(() => db.write(remove));
    });
  }

  /**
   * Drops blocks until the rest fit in `budget`: those of retracted notes, then the least recently read whose source
   * is here. Returns whether that was enough.
   */
  trim(budget: number): boolean {
    return this.#db.write(() => {
      let excess = this.usage().bytes - budget;
      if (excess <= 0) return true;
      const spare = this.#db.rows<HeldBlock>(
        `SELECT hash, size, note, model FROM held_blocks JOIN notes ON id = note
         WHERE sourced OR NOT live ORDER BY live, used`,
      );
      for (const { hash, size, note, model } of spare) {
        this.drop(hash);
        this.#db.run("INSERT OR IGNORE INTO evicted VALUES (?, ?)", note, model);
        if ((excess -= size) <= 0) return true;
      }
      return false;
    });
  }

  /** Removes what crashes left behind, the rows of files that are gone, and anything staged for purged notes. */
  sweep(): void {
    this.#db.write(() => {
      this.#db.refuseIfDisplaced();
      const held = new Set<string>(this.#db.values<BlobHash>("SELECT hash FROM held_blocks"));
      for (const name of readdirSync(this.#folder)) {
        if (!held.delete(name)) rmSync(join(this.#folder, name), { force: true });
      }
      for (const missing of held) this.#db.run("DELETE FROM held_blocks WHERE hash = ?", missing);
      for (const name of readdirSync(this.#staging)) {
        const path = join(this.#staging, name);
        const touched = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
        const abandoned = Date.now() - touched > ABANDONED_MS;
        const reason = this.#db.value<number>("SELECT reason FROM retractions WHERE note = ?", name.split("-")[0]!);
        if (abandoned || reason === REASONS.indexOf("purged")) rmSync(path, { force: true });
      }
    });
  }
}

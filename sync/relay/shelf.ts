/** The blocks of each store. The relay takes only a block that a signed, unpurged header names. */
import { randomUUID } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { copyFile, readdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import prettyBytes from "pretty-bytes";
import { MasreadError } from "../../errors.ts";
import { sizeOnDisk } from "../../store/index.ts";
import type { BlobHash, BlobName } from "../../store/index.ts";
import type { RelayLimits } from "../../limits.ts";
import type { ByteStream, Peer, ResponseOf } from "../protocol.ts";
import { hashOf, receiveBlock } from "../receive.ts";
import type { Blobs } from "./blobs.ts";
import { checkQuota } from "./quota.ts";
import { lockStore } from "./sql.ts";
import type { Sql } from "./sql.ts";

const BLOB_CALLS_AT_ONCE = 16;
/** About 20 MB of keys. */
const MAX_SEEN = 100_000;
/** How long a broken upload can be resumed, and how long a purged block is deleted again in case one was under way. */
const LINGER_MS = 24 * 60 * 60 * 1000;

type Row = BlobName & { held: number };

const notHere = (): MasreadError => new MasreadError("NOT_FOUND", "The relay has no such block.");

export class Shelf {
  readonly #sql: Sql;
  readonly #blobs: Blobs;
  readonly #staging: string;
  readonly #limits: RelayLimits;
  /** The blobs that this process knows to exist. After a restore, the database may list some that do not. */
  readonly #seen = new Set<string>();
  /** The file of the latest upload of each block that is under way, by the path where it would be parked. */
  readonly #uploading = new Map<string, string>();

  constructor(sql: Sql, blobs: Blobs, staging: string, limits: RelayLimits) {
    this.#sql = sql;
    this.#blobs = blobs;
    this.#staging = staging;
    this.#limits = limits;
  }

  async status(store: string, hashes: BlobHash[]): Promise<ResponseOf<"blocks">> {
    const status: ResponseOf<"blocks"> = { held: [], wanted: [] };
    await pLimit(BLOB_CALLS_AT_ONCE).map(await this.#rows(store, hashes), async ({ hash, held }) => {
      const there = held && (this.#seen.has(store + hash) || (await this.#blobs.has(store, hash)));
      if (there) this.#see(store, hash);
      else if (held) await this.#mark(store, hash, false);
      status[there ? "held" : "wanted"].push(hash);
    });
    return status;
  }

  /** Refuses now what `upload` would refuse, so that no bytes are sent in vain. */
  async offset(store: string, hash: BlobHash): Promise<number> {
    await this.#admit(store, hash);
    const parked = this.#parked(store, hash);
    // When a link breaks, the client often knows long before the relay does, and its first upload is still open here.
    const open = this.#uploading.get(parked);
    if (open) {
      const copy = `${parked}-${randomUUID()}`;
      // If that upload ends meanwhile, there is nothing to copy.
      await copyFile(open, copy).then(
        () => rename(copy, parked),
        () => undefined,
      );
    }
    return sizeOnDisk(parked);
  }

  async upload(store: string, hash: BlobHash, { offset, length, open }: Parameters<Peer["upload"]>[1]): Promise<void> {
    const block = await this.#admit(store, hash);
    if (offset + length !== block.size) throw new MasreadError("DAMAGED", "The block is not the size in its header.");
    // An upload has its file to itself, so that no other can write to it once it has been checked.
    const parked = this.#parked(store, hash);
    const path = `${parked}-${randomUUID()}`;
    if (offset > 0) {
      if (sizeOnDisk(parked) !== offset) throw new MasreadError("DAMAGED", "The upload cannot resume there.");
      renameSync(parked, path);
    }
    this.#uploading.set(parked, path);
    try {
      await receiveBlock(path, block, offset, open());
      await this.#blobs.put(store, hash, path);
    } catch (error) {
      // Unless another upload of the block has taken over, or it was purged, what arrived is kept for the next.
      if (this.#uploading.get(parked) === path && existsSync(path)) renameSync(path, parked);
      throw error;
    } finally {
      if (this.#uploading.get(parked) === path) this.#uploading.delete(parked);
      await rm(path, { force: true });
    }
    await rm(parked, { force: true });
    if (await this.#mark(store, hash, true)) return;
    await this.discard(store, [hash]);
    throw notHere();
  }

  async download(store: string, hash: BlobHash, offset: number): Promise<ByteStream> {
    const [block] = await this.#rows(store, [hash]);
    if (!block) throw notHere();
    if (offset >= block.size) throw new MasreadError("INVALID_INPUT", "The offset is past the block's end.");
    const bytes = await this.#blobs.read(store, hash, offset);
    if (bytes) return bytes;
    if (block.held) await this.#mark(store, hash, false);
    throw notHere();
  }

  async audit(store: string, hash: BlobHash): Promise<void> {
    const bytes = await this.#blobs.read(store, hash, 0);
    if (!bytes || (await hashOf(bytes)).digest("hex") === hash) return;
    await this.#blobs.remove(store, hash);
    await this.#mark(store, hash, false);
  }

  async discard(store: string, hashes: BlobHash[]): Promise<void> {
    await pLimit(BLOB_CALLS_AT_ONCE).map(hashes, async (hash) => {
      this.#uploading.delete(this.#parked(store, hash));
      await this.#blobs.remove(store, hash);
      await rm(this.#parked(store, hash), { force: true });
    });
  }

  /** Finishes the purges that a crash cut short, and removes the uploads that nobody resumed. */
  async sweep(): Promise<void> {
    const expired = Date.now() - LINGER_MS;
    const doomed = await this.#sql.query<{ store: string; hash: BlobHash }>("SELECT store, hash FROM doomed");
    await pLimit(BLOB_CALLS_AT_ONCE).map(doomed, ({ store, hash }) => this.discard(store, [hash]));
    await this.#sql.query("DELETE FROM doomed WHERE at < ?", expired);
    await this.#sql.scrub();
    for (const name of await readdir(this.#staging)) {
      const path = join(this.#staging, name);
      const stats = await stat(path).catch(() => undefined);
      if (stats && stats.mtimeMs < expired) await rm(path, { force: true });
    }
  }

  #rows(store: string, hashes: BlobHash[]): Promise<Row[]> {
    return this.#sql.query("SELECT hash, size, held FROM blocks WHERE store = ? AND hash = ANY(?)", store, hashes);
  }

  #parked(store: string, hash: BlobHash): string {
    return join(this.#staging, `${store}-${hash}`);
  }

  #see(store: string, hash: BlobHash): void {
    if (this.#seen.size >= MAX_SEEN) this.#seen.clear();
    this.#seen.add(store + hash);
  }

  async #admit(store: string, hash: BlobHash): Promise<Row> {
    const { blockBytes, quotaBytes } = this.#limits;
    const [block] = await this.#rows(store, [hash]);
    if (!block) throw notHere();
    if (block.size > blockBytes) {
      const advice = "Ask its operator for more, or sync with --no-blocks.";
      throw new MasreadError("LIMIT_EXCEEDED", `The relay takes blocks of up to ${prettyBytes(blockBytes)}. ${advice}`);
    }
    const [used] = await this.#sql.query<{ bytes: number }>("SELECT bytes FROM stores WHERE id = ?", store);
    if (!block.held) checkQuota(used!.bytes + block.size, quotaBytes);
    return block;
  }

  /** Records whether the blob is there. Returns false when the block has been purged. */
  #mark(store: string, hash: BlobHash, held: boolean): Promise<boolean> {
    if (!held) this.#seen.delete(store + hash);
    return this.#sql.transaction(async (sql) => {
      await lockStore(sql, store);
      const [block] = await sql.query<Row>("SELECT size, held FROM blocks WHERE store = ? AND hash = ?", store, hash);
      if (!block) return false;
      const growth = (Number(held) - block.held) * block.size;
      await sql.query("UPDATE blocks SET held = ? WHERE store = ? AND hash = ?", Number(held), store, hash);
      await sql.query("UPDATE stores SET bytes = bytes + ?, uploads = uploads + 1 WHERE id = ?", growth, store);
      return true;
    });
  }
}

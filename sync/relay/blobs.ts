import { mkdir, open, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { codeOf } from "../../errors.ts";
import { move } from "../../paths.ts";
import { sizeOnDisk, syncFolder } from "../../store/index.ts";
import type { BlobHash } from "../../store/index.ts";
import type { ByteStream } from "../protocol.ts";
import { CHUNK_BYTES } from "../receive.ts";

/** Where a relay keeps blocks. Each is written once, under its store and its hash. */
export interface Blobs {
  /** Takes a checked, flushed file, which it may move. The blob is durable when it returns. */
  put(store: string, hash: BlobHash, path: string): Promise<void>;
  has(store: string, hash: BlobHash): Promise<boolean>;
  read(store: string, hash: BlobHash, offset: number): Promise<ByteStream | undefined>;
  remove(store: string, hash: BlobHash): Promise<void>;
}

/** Blobs as files, in 256 folders a store. Files given to `put` must be on the same file system. */
export function fileBlobs(root: string): Blobs {
  const pathOf = (store: string, hash: BlobHash): string => join(root, store, hash.slice(0, 2), hash);
  return {
    async put(store, hash, path) {
      const folder = dirname(pathOf(store, hash));
      const made = await mkdir(folder, { recursive: true, mode: 0o700 });
      move(path, pathOf(store, hash));
      for (const changed of made ? [folder, dirname(folder), root] : [folder]) syncFolder(changed);
    },
    has: async (store, hash) => sizeOnDisk(pathOf(store, hash)) > 0,
    async read(store, hash, start) {
      try {
        return (await open(pathOf(store, hash))).createReadStream({ start, highWaterMark: CHUNK_BYTES });
      } catch (error) {
        if (codeOf(error) !== "ENOENT") throw error;
        return undefined;
      }
    },
    remove: (store, hash) => rm(pathOf(store, hash), { force: true }),
  };
}

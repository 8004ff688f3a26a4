import { createHash } from "node:crypto";
import type { Hash } from "node:crypto";
import { constants, createReadStream, createWriteStream, openSync } from "node:fs";
import { rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { MasreadError } from "../errors.ts";
import type { BlobName } from "../store/index.ts";
import type { ByteStream } from "./protocol.ts";

/** What a block's streams read or buffer at a time. Node's 64 kB would spend more on calls than on bytes. */
export const CHUNK_BYTES = 2 ** 20;

export function readFrom(path: string, start = 0): ByteStream {
  return createReadStream(path, { start, highWaterMark: CHUNK_BYTES });
}

export async function hashOf(bytes: ByteStream | Uint8Array[]): Promise<Hash> {
  const hash = createHash("sha256");
  for await (const chunk of bytes) hash.update(chunk);
  return hash;
}

/**
 * Completes the file at `path`, whose first `offset` bytes are there, and makes it durable. A break leaves what has
 * arrived. A wrong hash removes the file, and throws `DAMAGED`.
 *
 * Writes go to fixed positions, so two processes that receive one block into one file do not disturb each other.
 */
export async function receiveBlock(path: string, name: BlobName, offset: number, rest: ByteStream): Promise<void> {
  const hash = await hashOf(offset > 0 ? createReadStream(path, { end: offset - 1, highWaterMark: CHUNK_BYTES }) : []);
  let size = offset;
  let broken: { cause: unknown } | undefined;
  // A source that threw into the pipeline would take the buffered bytes with it.
  async function* untilBroken(): ByteStream {
    try {
      for await (const chunk of rest) {
        if ((size += chunk.length) > name.size) return;
        hash.update(chunk);
        yield chunk;
      }
    } catch (cause) {
      broken = { cause };
    }
  }
  const fd = openSync(path, constants.O_WRONLY | (offset === 0 ? constants.O_CREAT : 0), 0o600);
  await pipeline(untilBroken, createWriteStream(path, { fd, start: offset, flush: true, highWaterMark: CHUNK_BYTES }));
  if (broken) throw broken.cause;
  if (size === name.size && hash.digest("hex") === name.hash) return;
  await rm(path, { force: true });
  throw new MasreadError("DAMAGED", "The block does not match its hash.");
}

import { createReadStream, type Stats } from "node:fs";
import { stat } from "node:fs/promises";
import { addAbortSignal, pipeline, Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { createGunzip } from "node:zlib";
import { toMasreadError } from "../../errors.ts";
import type { CallOptions } from "../../progress.ts";
import { unreadable } from "./faults.ts";

type Stream = AsyncIterable<Uint8Array | string>;

/** A path, a stream such as stdin, or a stream and what to call it. Any of them may be gzipped. */
export type Input = string | Stream | { name: string; stream: Stream };

/** An input, or the text of one that was read whole. */
export type Source = Input | { name: string; text: string };

export interface ByteOptions extends CallOptions {
  /** Sees all of the content, unpacked. */
  onBytes?: (chunk: Uint8Array) => void;
}

/** What is made of one chunk is held at once, so a larger one is cut up. */
const CHUNK_BYTES = 2 ** 16;
/** No text starts with this control character. */
const GZIP_LEAD = 0x1f;
/** A file that has not changed for this long is taken to be at rest. */
const REST_MS = 1000;

export function nameOf(source: Source): string {
  if (typeof source === "string") return source;
  return Symbol.asyncIterator in source ? "stdin" : source.name;
}

export function statOf(path: string): Promise<Stats> {
  return stat(path).catch((error: unknown) => Promise.reject(unreadable(path, error)));
}

/** Only what can be read again has a size. A stream or a named pipe has none, and may never end. */
export async function sizeOf(source: Source): Promise<number | undefined> {
  if (typeof source !== "string") return "text" in source ? Buffer.byteLength(source.text) : undefined;
  const stats = await statOf(source);
  return stats.isFile() ? stats.size : undefined;
}

/** Whether a file has grown from `size`, its size at the start, or does so before it is at rest. */
export async function isBeingWritten(source: Source, size: number | undefined): Promise<boolean> {
  if (typeof source !== "string" || size === undefined) return false;
  // The file may have been rotated away since.
  const now = (): Promise<Stats | undefined> => stat(source).catch(() => undefined);
  const stats = await now();
  const wait = stats?.size === size ? stats.mtimeMs + REST_MS - Date.now() : 0;
  if (wait > 0) await sleep(Math.min(wait, REST_MS));
  return ((await now())?.size ?? size) > size;
}

export async function* bytesOf(source: Source, options: ByteOptions = {}): AsyncGenerator<Uint8Array> {
  const { signal, onBytes } = options;
  const stored = storedBytes(source, options);
  try {
    const first = await stored.next();
    if (first.done) return;
    const all = (async function* () {
      yield first.value;
      yield* stored;
    })();
    // An error of either stream also ends the loop over the last one.
    const chunks: AsyncIterable<Uint8Array> =
      first.value[0] === GZIP_LEAD ? pipeline(all, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : all;
    for await (const chunk of chunks) {
      signal?.throwIfAborted();
      onBytes?.(chunk);
      yield chunk;
    }
  } catch (error) {
    throw signal?.aborted ? toMasreadError(new DOMException("", "AbortError")) : unreadable(nameOf(source), error);
  } finally {
    // Not awaited: gzip reads ahead, and may be waiting on a silent stream.
    stored.return(undefined).catch(() => {});
  }
}

async function* storedBytes(source: Source, { signal, onProgress }: CallOptions): AsyncGenerator<Uint8Array> {
  const progress = { task: `Reading ${nameOf(source)}`, done: 0, total: await sizeOf(source), unit: "bytes" as const };
  const stream = open(source);
  // A stream that is silent must stop too.
  if (signal && stream instanceof Readable) addAbortSignal(signal, stream);
  for await (const chunk of stream) {
    const bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
    onProgress?.({ ...progress, done: (progress.done += bytes.length) });
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
  }
}

function open(source: Source): Stream {
  if (typeof source === "string") return createReadStream(source);
  if (Symbol.asyncIterator in source) return source;
  return "text" in source ? Readable.from([source.text]) : source.stream;
}

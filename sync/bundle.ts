/**
 * A bundle is a replica in one file: a clear preamble, then sealed records that each open only at their own place in
 * their own bundle. A block's record is followed by the block, which is sealed already.
 */
import { randomBytes } from "node:crypto";
import { open } from "node:fs/promises";
import type { FileHandle } from "node:fs/promises";
import { z } from "zod";
import { codeOf, MasreadError, newerFormat, unlessDamaged } from "../errors.ts";
import { RELAY_LIMITS } from "../limits.ts";
import { BlobHash, NoteId, pack, replaceWithStream, unpack } from "../store/index.ts";
import type { Store } from "../store/index.ts";
import { absorbParcels } from "./absorb.ts";
import { copyBlock } from "./merge.ts";
import { batchesOf, bytesOf, Parcel } from "./protocol.ts";
import type { ByteStream } from "./protocol.ts";
import { CHUNK_BYTES } from "./receive.ts";
import { guarded, Transfer } from "./transfer.ts";
import type { Intake, Moved, TransferOptions } from "./transfer.ts";

const MAGIC = Buffer.from("masread bundle\n");
const BUNDLE_FORMAT = 1;
/** The size of the store's id, and of the bundle's. */
const ID_BYTES = 16;
const PREAMBLE_BYTES = MAGIC.length + 1 + 2 * ID_BYTES;
const LENGTH_BYTES = 4;

const BundleRecord = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("fragments"), parcels: z.array(Parcel) }),
  z.object({ kind: z.literal("block"), note: NoteId, hash: BlobHash, size: z.int().nonnegative() }),
  z.object({ kind: z.literal("end") }),
]);
type BundleRecord = z.infer<typeof BundleRecord>;

const purposeOf = (preamble: Buffer, index: number): string => `bundle ${preamble.toString("hex")} record ${index}`;

/** Writes the whole set, and the blocks here that it names. The file appears whole or not at all. */
export function exportBundle(
  store: Store,
  path: string,
  options: Omit<TransferOptions, "models"> = {},
): Promise<Moved> {
  return guarded(options.signal, async () => {
    const transfer = new Transfer(store, options);
    const bytes = await replaceWithStream(path, contentsOf(transfer), options.signal);
    return { ...transfer.sent, bytes };
  });
}

async function* contentsOf(transfer: Transfer): ByteStream {
  const { store, sent, options } = transfer;
  const ids = [Buffer.from(store.keys.id, "hex"), randomBytes(ID_BYTES)];
  const preamble = Buffer.concat([MAGIC, Buffer.of(BUNDLE_FORMAT), ...ids]);
  let index = 0;
  const framed = (record: BundleRecord): Buffer => {
    const sealed = store.keys.seal(pack(record), purposeOf(preamble, index++));
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32BE(sealed.length);
    return Buffer.concat([length, sealed]);
  };
  yield preamble;
  const total = store.fragments.size;
  for (const batch of batchesOf(store.fragments.whole(), bytesOf)) {
    yield framed({ kind: "fragments", parcels: batch.map(({ id, header, payload }) => ({ id, header, payload })) });
    transfer.advance({ task: "Exporting", done: (sent.fragments += batch.length), total, unit: "fragments" });
  }
  const blocks = options.blocks === false ? [] : store.blocks.shared();
  const bytes = blocks.reduce((sum, { size }) => sum + size, 0);
  for (const { note, hash } of blocks) {
    // Another process may evict a block at any time, but not from under an open file.
    const file = await open(store.blocks.path(hash)).catch((error: unknown) => {
      if (codeOf(error) !== "ENOENT") throw error;
    });
    if (!file) continue;
    try {
      const { size } = await file.stat();
      yield framed({ kind: "block", note, hash, size });
      yield* file.createReadStream({ highWaterMark: CHUNK_BYTES });
      sent.blocks++;
      transfer.advance({ task: "Exporting blocks", done: (sent.bytes += size), total: bytes, unit: "bytes" });
    } finally {
      await file.close();
    }
  }
  yield framed({ kind: "end" });
}

/** Merges a bundle of this store. When the file is damaged part way, what came before the damage is kept. */
export function importBundle(store: Store, path: string, options: TransferOptions = {}): Promise<Intake> {
  return guarded(options.signal, async () => {
    const transfer = new Transfer(store, options);
    const file = await open(path).catch((cause: unknown) => {
      if (codeOf(cause) !== "ENOENT") throw cause;
      throw new MasreadError("INVALID_INPUT", `There is no file ${path}.`, { cause });
    });
    try {
      const stats = await file.stat();
      const preamble = stats.isFile() ? await readAt(file, 0, PREAMBLE_BYTES) : Buffer.alloc(0);
      checkPreamble(preamble, store, path);
      for (let index = 0, at = PREAMBLE_BYTES; ; index++) {
        const sealed = await readFrame(file, at);
        const plain = sealed && unlessDamaged(() => store.keys.unseal(sealed, purposeOf(preamble, index)));
        const record = plain && unpack(plain, BundleRecord, "bundle");
        const start = at + LENGTH_BYTES + (sealed?.length ?? 0);
        const end = start + (record?.kind === "block" ? record.size : 0);
        if (!record || end > stats.size) {
          const advice = "What came before is imported. Copy or export it again for the rest.";
          throw new MasreadError("DAMAGED", `${path} is damaged or cut short after byte ${at}. ${advice}`);
        }
        if (record.kind === "fragments") absorbParcels(transfer, record.parcels);
        if (record.kind === "block") await copyBlock(transfer, record, () => readRange(file, start, end));
        transfer.advance({ task: "Importing", done: (at = end), total: stats.size, unit: "bytes" });
        if (record.kind === "end") return transfer.intake();
      }
    } finally {
      await file.close();
    }
  });
}

function checkPreamble(preamble: Buffer, store: Store, path: string): void {
  if (preamble.length < PREAMBLE_BYTES || !preamble.subarray(0, MAGIC.length).equals(MAGIC)) {
    throw new MasreadError("INVALID_INPUT", `${path} is no bundle. To read notes from a file, use \`add --file\`.`);
  }
  const format = preamble[MAGIC.length]!;
  if (format > BUNDLE_FORMAT) throw newerFormat(path, format);
  if (preamble.subarray(MAGIC.length + 1, -ID_BYTES).toString("hex") !== store.keys.id) {
    const advice = "Run `masread invite` where it was exported, and `masread join` here first.";
    throw new MasreadError("WRONG_KEY", `${path} is a bundle of another store. ${advice}`);
  }
}

async function readAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.allocUnsafe(length), position });
  return buffer.subarray(0, bytesRead);
}

async function readFrame(file: FileHandle, at: number): Promise<Buffer | undefined> {
  const prefix = await readAt(file, at, LENGTH_BYTES);
  const length = prefix.length === LENGTH_BYTES ? prefix.readUInt32BE() : Infinity;
  return length <= RELAY_LIMITS.messageBytes ? readAt(file, at + LENGTH_BYTES, length) : undefined;
}

async function* readRange(file: FileHandle, start: number, end: number): ByteStream {
  for (let at = start; at < end; at += CHUNK_BYTES) yield await readAt(file, at, Math.min(CHUNK_BYTES, end - at));
}

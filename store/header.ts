/**
 * A header is one version byte, a MessagePack body, and an Ed25519 signature of both. Checking one takes only the
 * public key, so a relay uses this file too.
 */
import { verify } from "node:crypto";
import type { KeyObject } from "node:crypto";
import { z } from "zod";
import { MasreadError, newerFormat } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { blobHashOf } from "./ids.ts";
import type { BlobHash, FragmentId } from "./ids.ts";
import type { Keys } from "./keys.ts";
import { pack, unpack } from "./packing.ts";

const FRAGMENT_FORMAT = 1;
const SIGNATURE_BYTES = 64;

export interface BlobName {
  hash: BlobHash;
  size: number;
}

export interface Header {
  /** The small blob, which travels with the header and holds all words. */
  payload?: BlobName;
  /** The large blob, which may be fetched later or never. */
  block?: BlobName;
  /** Fragments whose blobs everyone deletes, refuses and no longer expects. */
  purges: FragmentId[];
  /** The sealed meta: kind, ids and numbers. */
  sealed: Uint8Array;
}

const Hash = z
  .instanceof(Buffer)
  .refine((bytes) => bytes.length === 32)
  .transform((bytes) => bytes.toString("hex"));
const blobName = (limit: number): z.ZodType<BlobName | undefined> =>
  z
    .tuple([Hash, z.int().min(1).max(limit)])
    .nullable()
    .transform((name) => (name ? { hash: name[0] as BlobHash, size: name[1] } : undefined));
const Body = z.tuple([blobName(LIMITS.payloadBytes), blobName(LIMITS.blockBytes), z.array(Hash), z.instanceof(Buffer)]);

export function blobNameOf(sealed: Uint8Array): BlobName {
  return { hash: blobHashOf(sealed), size: sealed.length };
}

export function writeHeader({ payload, block, purges, sealed }: Header, keys: Keys): Buffer {
  const bytes = (hex: string): Buffer => Buffer.from(hex, "hex");
  const names = [payload, block].map((name) => (name ? [bytes(name.hash), name.size] : null));
  const signed = Buffer.concat([Buffer.of(FRAGMENT_FORMAT), pack([...names, purges.map(bytes), sealed])]);
  const tooLarge =
    signed.length + SIGNATURE_BYTES > LIMITS.headerBytes ||
    (payload?.size ?? 0) > LIMITS.payloadBytes ||
    (block?.size ?? 0) > LIMITS.blockBytes;
  if (tooLarge) throw new MasreadError("LIMIT_EXCEEDED", "This is too much for one fragment. Write it in parts.");
  return Buffer.concat([signed, keys.sign(signed)]);
}

/** Reads a header that was checked when it arrived. */
export function readHeader(bytes: Uint8Array): Header {
  const format = bytes[0] ?? 0;
  if (format > FRAGMENT_FORMAT) throw newerFormat("A fragment", format);
  const body = Buffer.from(bytes.subarray(1, -SIGNATURE_BYTES));
  const [payload, block, purges, sealed] = unpack(body, Body, "header");
  return { payload, block, purges: purges as FragmentId[], sealed };
}

/** Reads a header from outside. The signature comes first, so the parser never sees a stranger's bytes. */
export function checkHeader(bytes: Uint8Array, publicKey: KeyObject): Header {
  const genuine =
    bytes.length > SIGNATURE_BYTES &&
    bytes.length <= LIMITS.headerBytes &&
    verify(null, bytes.subarray(0, -SIGNATURE_BYTES), publicKey, bytes.subarray(-SIGNATURE_BYTES));
  if (!genuine) throw new MasreadError("DAMAGED", "The header is not signed with this store's key.");
  return readHeader(bytes);
}

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { createHash } from "node:crypto";
import { z } from "zod";

const hex = (bytes: number): z.ZodString => z.string().regex(new RegExp(`^[0-9a-f]{${2 * bytes}}$`));

/** SHA-256 of a header's bytes. */
export const FragmentId = hex(32).brand("FragmentId");
export type FragmentId = z.infer<typeof FragmentId>;

/** SHA-256 of a sealed payload or block. */
export const BlobHash = hex(32).brand("BlobHash");
export type BlobHash = z.infer<typeof BlobHash>;

/** A keyed hash of a note's text, subject, scope and ref. All generations of a note share it. */
export const ContentId = hex(16).brand("ContentId");
export type ContentId = z.infer<typeof ContentId>;

/** The id that users see: a keyed hash of the content id and a generation. */
export const NoteId = hex(16).brand("NoteId");
export type NoteId = z.infer<typeof NoteId>;

/** A keyed hash of a stream's name and a generation. */
export const StreamId = hex(16).brand("StreamId");
export type StreamId = z.infer<typeof StreamId>;

/** What a retraction can name: a note, a stream, or the sketch of an input's unfinished last line. */
export const Retractable = hex(16);

export function fragmentIdOf(header: Uint8Array): FragmentId {
  return bytesToHex(sha256(header)) as FragmentId;
}

/** Blobs run to megabytes, where OpenSSL is seven times faster than JavaScript. */
export function blobHashOf(sealed: Uint8Array): BlobHash {
  return createHash("sha256").update(sealed).digest("hex") as BlobHash;
}

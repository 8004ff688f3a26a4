/**
 * What a replica and a relay say to each other, without the transport. The relay keeps one append-only log of fragment
 * ids for each store. A replica reads the log from where it stopped, gets what it lacks, puts what the relay lacks,
 * and compares digests. docs/protocol.md has the wire format.
 */
import { z } from "zod";
import { BlobHash, FragmentId } from "../store/index.ts";

/** The most ids in one message. */
export const PAGE_IDS = 2000;
/** The most block hashes in one message. The relay may have to ask its blob store about each. */
export const PAGE_BLOCKS = 500;
/** Fragments travel, and are indexed, in batches of at most this size, or alone when they are larger. */
export const BATCH_BYTES = 4 * 2 ** 20;

export const Bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array);
const Count = z.int().nonnegative();
const Ids = z.array(FragmentId).max(PAGE_IDS);
const Hashes = z.array(BlobHash).max(PAGE_BLOCKS);
const Nothing = z.null();

/** A fragment under the id that its sender knows it by, so that a damaged one can be named. */
export const Parcel = z.object({ id: FragmentId, header: Bytes, payload: Bytes.optional() });
export type Parcel = z.infer<typeof Parcel>;

/** An owner registered the store, and manages all its tokens. A writer manages those that descend from its own. */
export const Role = z.enum(["owner", "write", "read"]);
export type Role = z.infer<typeof Role>;

/** The SHA-256 of a token. Clients make their own tokens, so a relay stores none, and a repeated call is harmless. */
const TokenHash = z.string().regex(/^[0-9a-f]{64}$/);
/** The start of its hash, by which people name a token. */
const TokenId = z.string().max(64);

export const Registration = z.object({ publicKey: Bytes, tokenHash: TokenHash });
export type Registration = z.infer<typeof Registration>;

export const CALLS = {
  /** The ids after a place in the log. `digest` comes with the last page, and covers the log up to `last`. */
  log: { request: Count, response: z.object({ ids: Ids, last: Count, digest: z.string().optional() }) },
  /** One batch, which answers the first `served` ids. A purged fragment comes with the purge that names it. */
  get: { request: Ids.min(1), response: z.object({ parcels: z.array(Parcel), served: Count.min(1) }) },
  lacking: { request: Ids, response: Ids },
  /** Answers, with those that it refused, only once the rest are durable. */
  put: {
    request: z.array(Parcel).max(PAGE_IDS),
    response: z.array(z.object({ id: FragmentId, reason: z.string() })),
  },
  /** Of these blocks, those that the relay holds, and those that it would take. */
  blocks: { request: Hashes, response: z.object({ held: Hashes, wanted: Hashes }) },
  /** Where an upload should start. */
  offset: { request: BlobHash, response: Count },
  /** Has the relay hash its copy of a block, and want it again if that copy is damaged. */
  audit: { request: BlobHash, response: Nothing },
  invite: {
    request: z.object({
      tokenHash: TokenHash,
      role: Role.exclude(["owner"]),
      sealedName: Bytes.refine((bytes) => bytes.length <= 2048),
    }),
    response: TokenId,
  },
  tokens: { request: Nothing, response: z.array(z.object({ id: TokenId, role: Role, sealedName: Bytes, at: Count })) },
  /** Returns how many tokens went: this one, and all that descend from it. */
  revoke: { request: TokenId, response: Count },
};

export type Call = keyof typeof CALLS;
export type RequestOf<Name extends Call> = z.infer<(typeof CALLS)[Name]["request"]>;
export type ResponseOf<Name extends Call> = z.infer<(typeof CALLS)[Name]["response"]>;

export type ByteStream = AsyncIterable<Uint8Array>;

/**
 * One store on a relay, as one token may use it. Every call is safe to repeat. An error with the code `FAILED` may
 * pass, and any other is final.
 */
export interface Peer {
  call<Name extends Call>(name: Name, request: RequestOf<Name>): Promise<ResponseOf<Name>>;
  /** The `length` bytes from `offset` to the block's end. Returns once the block is durable. */
  upload(hash: BlobHash, part: { offset: number; length: number; open: () => ByteStream }): Promise<void>;
  /** Throws `NOT_FOUND` when the relay does not hold the block. */
  download(hash: BlobHash, offset: number): Promise<ByteStream>;
}

export function bytesOf({ header, payload }: Parcel): number {
  return header.length + (payload?.length ?? 0);
}

/** Groups items into what one message may carry. */
export function* batchesOf<Item>(items: Iterable<Item>, sizeOf: (item: Item) => number): Generator<Item[]> {
  let batch: Item[] = [];
  let bytes = 0;
  for (const item of items) {
    bytes += sizeOf(item);
    if (batch.length === PAGE_IDS || (batch.length > 0 && bytes > BATCH_BYTES)) {
      yield batch;
      batch = [];
      bytes = sizeOf(item);
    }
    batch.push(item);
  }
  if (batch.length > 0) yield batch;
}

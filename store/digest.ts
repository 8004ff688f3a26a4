/**
 * The digest of a set of fragment ids. Ids fall into buckets by their first 12 bits, and a bucket keeps their count
 * and XOR. Adding an id touches one bucket, and two sets that differ can compare buckets to find where.
 */
import { createHash } from "node:crypto";
import type { FragmentId } from "./ids.ts";

export interface Bucket {
  bucket: number;
  count: number;
  mix: Uint8Array;
}

export function bucketOf(id: FragmentId): number {
  return Number.parseInt(id.slice(0, 3), 16);
}

export function addToBucket(before: Bucket | undefined, id: FragmentId): Bucket {
  const mix = Buffer.from(id, "hex").map((byte, i) => byte ^ (before?.mix[i] ?? 0));
  return { bucket: bucketOf(id), count: (before?.count ?? 0) + 1, mix };
}

/** `buckets` are the ones that hold an id, in order. */
export function digestOf(buckets: Bucket[]): string {
  const hash = createHash("sha256");
  for (const { bucket, count, mix } of buckets) hash.update(`${bucket}:${count}:`).update(mix);
  return hash.digest("hex");
}

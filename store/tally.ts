import { createHash } from "node:crypto";
import type { FragmentId } from "./ids.ts";

/** A set of fragment ids, as their number and their XOR. It takes the same time to update and compare at any size. */
export interface Tally {
  count: number;
  mix: Uint8Array;
}

export const EMPTY_TALLY: Tally = { count: 0, mix: Buffer.alloc(32) };

/** XOR undoes itself, so taking ids out (`sign` -1) differs from adding them only in the count. */
export function tallied(before: Tally, ids: FragmentId[], sign: 1 | -1 = 1): Tally {
  const mix = Buffer.from(before.mix);
  for (const id of ids) Buffer.from(id, "hex").forEach((byte, i) => (mix[i]! ^= byte));
  return { count: before.count + sign * ids.length, mix };
}

export function digestOfTally({ count, mix }: Tally): string {
  return createHash("sha256").update(`${count}:`).update(mix).digest("hex");
}

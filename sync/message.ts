/**
 * Reads MessagePack that no seal vouches for. One byte can stand for an object, and msgpackr has no limits and no way to
 * turn off its own extensions. So a first pass, which allocates nothing, bounds what the decoder will see.
 */
import type { z } from "zod";
import { MasreadError } from "../errors.ts";
import { MESSAGE_LIMITS } from "../limits.ts";
import { unpack } from "../store/index.ts";

/** What follows the type bytes from 0xc0: a fixed number of bytes, or a length of that width. Extensions have no entry. */
const FORMS: ([width: number, counts?: "bytes" | "items" | "pairs"] | undefined)[] = [];
for (const type of [0xc0, 0xc2, 0xc3]) FORMS[type] = [0];
[4, 8, 1, 2, 4, 8, 1, 2, 4, 8].forEach((width, i) => (FORMS[0xca + i] = [width]));
[1, 2, 4].forEach((width, i) => (FORMS[0xc4 + i] = FORMS[0xd9 + i] = [width, "bytes"]));
[2, 4].forEach(
  (width, i) =>
    ([FORMS[0xdc + i], FORMS[0xde + i]] = [
      [width, "items"],
      [width, "pairs"],
    ]),
);

/** The bytes that the value at `at` takes by itself, and how many values it holds. */
function measure(bytes: Buffer, at: number): [size: number, values: number] | undefined {
  const type = bytes[at]!;
  if (type < 0x80 || type >= 0xe0) return [1, 0];
  if (type < 0xa0) return [1, (type & 15) * (type < 0x90 ? 2 : 1)];
  if (type < 0xc0) return [1 + (type & 31), 0];
  const [width, counts] = FORMS[type] ?? [];
  if (width === undefined || at + width >= bytes.length) return undefined;
  const length = counts ? bytes.readUIntBE(at + 1, width) : 0;
  return counts === "bytes" ? [1 + width + length, 0] : [1 + width, counts === "pairs" ? 2 * length : length];
}

function isModest(bytes: Buffer): boolean {
  /** For each open array or map, the values still to come. */
  const open = [1];
  let [at, total] = [0, 1];
  while (open.length > 0) {
    if (open[open.length - 1]!-- === 0) {
      open.pop();
      continue;
    }
    const [size, values = 0] = (at < bytes.length && measure(bytes, at)) || [];
    if (size === undefined || (total += values) > MESSAGE_LIMITS.values) return false;
    if (values > 0 && open.push(values) > MESSAGE_LIMITS.depth + 1) return false;
    at += size;
  }
  return at === bytes.length;
}

/** Throws `DAMAGED`. */
export function unpackMessage<Schema extends z.ZodType>(bytes: Buffer, schema: Schema, what: string): z.infer<Schema> {
  if (isModest(bytes)) return unpack(bytes, schema, what);
  throw new MasreadError("DAMAGED", `The ${what} is malformed, or holds too much.`);
}

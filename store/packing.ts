// This entry leaves out msgpackr's native decoder of strings, which would see bytes before anything has checked them.
import { Packr } from "msgpackr/pack";
import type { z } from "zod";
import { MasreadError } from "../errors.ts";

/** Plain MessagePack that any implementation reads: none of msgpackr's own extensions. */
const OPTIONS = { useRecords: false, structuredClone: false, skipValues: [undefined], variableMapSize: true };
const packr = new Packr(OPTIONS);

export function pack(value: unknown): Buffer {
  return packr.pack(value);
}

/** For bytes that have passed a seal or a signature. */
export function unpack<Schema extends z.ZodType>(bytes: Uint8Array, schema: Schema, what: string): z.infer<Schema> {
  try {
    return schema.parse(packr.unpack(bytes));
  } catch (cause) {
    throw new MasreadError("DAMAGED", `The ${what} is malformed.`, { cause });
  }
}
